package client

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
)

func incidentPath(id string) string { return "/incidents/" + url.PathEscape(id) }

// Incident reads one.
func (c *Client) Incident(ctx context.Context, id string) (Incident, error) {
	return call[Incident](ctx, c, http.MethodGet, incidentPath(id), nil, "")
}

// OpenIncident opens one by hand.
func (c *Client) OpenIncident(ctx context.Context, incident NewIncident) (Incident, error) {
	return send[Incident](ctx, c, http.MethodPost, "/incidents", incident)
}

// EditIncident changes those of an incident's settings that are given.
func (c *Client) EditIncident(ctx context.Context, id string, edit IncidentEdit) (Incident, error) {
	return send[Incident](ctx, c, http.MethodPatch, incidentPath(id), edit)
}

// DeleteIncident erases one that was opened by hand.
func (c *Client) DeleteIncident(ctx context.Context, id string) error {
	return c.delete(ctx, incidentPath(id))
}

// PostUpdate adds an update, which is mailed to subscribers.
func (c *Client) PostUpdate(ctx context.Context, id string, update NewUpdate) (Incident, error) {
	return send[Incident](ctx, c, http.MethodPost, incidentPath(id)+"/updates", update)
}

// Publish lets an incident that waits for a person onto its pages.
func (c *Client) Publish(ctx context.Context, id string) (Incident, error) {
	return call[Incident](ctx, c, http.MethodPost, incidentPath(id)+"/publish", nil, "")
}

// EditUpdate replaces the text of the update with that number.
func (c *Client) EditUpdate(ctx context.Context, id string, number int, body string) (Incident, error) {
	return send[Incident](ctx, c, http.MethodPatch, incidentPath(id)+"/updates/"+strconv.Itoa(number), Text{Body: body})
}

// Preview renders an update as a page would.
func (c *Client) Preview(ctx context.Context, body string) (Preview, error) {
	return send[Preview](ctx, c, http.MethodPost, "/incidents/preview", Text{Body: body})
}

// Discount makes an incident's downtime unknown time.
func (c *Client) Discount(ctx context.Context, id, reason string) (Incident, error) {
	return send[Incident](ctx, c, http.MethodPut, incidentPath(id)+"/discount", NewDiscount{Reason: reason})
}

// UndoDiscount lets an incident's downtime count again.
func (c *Client) UndoDiscount(ctx context.Context, id string) (Incident, error) {
	return call[Incident](ctx, c, http.MethodDelete, incidentPath(id)+"/discount", nil, "")
}

// Notes lists all of an incident's private notes, oldest first.
func (c *Client) Notes(ctx context.Context, id string) ([]Note, error) {
	return listAll[Note](ctx, c, incidentPath(id)+"/notes")
}

// AddNote adds a private note.
func (c *Client) AddNote(ctx context.Context, id, body string) (Note, error) {
	return send[Note](ctx, c, http.MethodPost, incidentPath(id)+"/notes", Text{Body: body})
}

// DeleteNote erases a private note.
func (c *Client) DeleteNote(ctx context.Context, id, note string) error {
	return c.delete(ctx, incidentPath(id)+"/notes/"+url.PathEscape(note))
}
