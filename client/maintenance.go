package client

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"ajar/fleet"
	"ajar/internal/xslices"
)

// Window is one stretch of maintenance in one fleet.
type Window struct {
	ID    string `json:"id,omitempty" doc:"One from the fleet's settings has none, and is changed there."`
	Fleet string `json:"fleet"`
	Stretch
}

// Stretch is a window's time, and what it takes in.
type Stretch struct {
	Title   string    `json:"title,omitempty"`
	Start   time.Time `json:"start"`
	End     time.Time `json:"end"`
	Hosts   []string  `json:"hosts" doc:"It is empty when the window takes in the whole fleet."`
	Routine bool      `json:"routine,omitempty" doc:"It comes from a schedule that recurs within a week."`
}

// NewStretch describes a window.
func NewStretch(w fleet.Window) Stretch {
	return Stretch{
		Title: w.Title, Start: w.Start.Time(), End: w.End.Time(), Hosts: xslices.NonNil(w.Hosts), Routine: w.Turn > 0,
	}
}

// Scope picks what maintenance is for.
type Scope struct {
	Fleet  string   `json:"fleet,omitempty" doc:"With no fleet, every one that has one of the hosts."`
	Fleets []string `json:"fleets,omitempty" doc:"Further fleets."`
	Hosts  []string `json:"hosts,omitempty" maxItems:"100" doc:"With none, the whole fleet."`
}

// Beginning is when maintenance starts.
type Beginning struct {
	Start string `json:"start,omitempty" example:"2027-03-14T04:00:00+01:00" doc:"In RFC 3339, or like 2027-03-14 04:00."`
	Zone  string `json:"zone,omitempty" example:"Europe/Berlin" doc:"That of a start with no offset. The default is the main page's."`
}

// NewWindow schedules maintenance or, with no start, starts it now.
type NewWindow struct {
	Scope
	Beginning
	Title    string `json:"title,omitempty"`
	Duration string `json:"duration" example:"30m"`
}

// WindowChange edits maintenance. What is left out stays as it is.
type WindowChange struct {
	Fleets []string `json:"fleets,omitempty"`
	Hosts  []string `json:"hosts,omitzero" required:"false" maxItems:"100" doc:"An empty list takes in the whole of each fleet."`
	Beginning
	Title    *string `json:"title,omitempty"`
	Duration string  `json:"duration,omitempty" example:"30m" doc:"It counts from the start."`
}

// Touched names the fleets whose maintenance changed.
type Touched struct {
	Fleets []string `json:"fleets"`
}

// ScheduledWindow is maintenance that was started or scheduled by hand.
type ScheduledWindow struct {
	ID string `json:"id"`
	Touched
	Stretch
}

// ScheduleMaintenance starts a window, or schedules one.
func (c *Client) ScheduleMaintenance(ctx context.Context, window NewWindow) (ScheduledWindow, error) {
	return send[ScheduledWindow](ctx, c, http.MethodPost, "/maintenance", window)
}

// ChangeMaintenance edits a window.
func (c *Client) ChangeMaintenance(ctx context.Context, id string, change WindowChange) (ScheduledWindow, error) {
	return send[ScheduledWindow](ctx, c, http.MethodPatch, "/maintenance/"+url.PathEscape(id), change)
}

// CancelMaintenance removes a window that has yet to begin, or ends one that has.
func (c *Client) CancelMaintenance(ctx context.Context, id string) error {
	return c.delete(ctx, "/maintenance/"+url.PathEscape(id))
}
