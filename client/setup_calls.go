package client

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"

	"ajar/config"
)

func fleetPath(name string) string     { return "/fleets/" + url.PathEscape(name) }
func destinationPath(id string) string { return "/destinations/" + url.PathEscape(id) }
func pagePath(slug string) string      { return "/pages/" + url.PathEscape(slug) }

// Fleet reads the fleet or the timer that has that name or had it, with its secrets hidden.
func (c *Client) Fleet(ctx context.Context, name string) (Versioned[config.Spec], error) {
	return callVersioned[config.Spec](ctx, c, http.MethodGet, fleetPath(name), nil, "")
}

// PutFleet adds or replaces a fleet or a timer, and returns it as Fleet does.
func (c *Client) PutFleet(
	ctx context.Context, name string, spec config.Spec, version string,
) (Versioned[config.Spec], error) {
	return callVersioned[config.Spec](ctx, c, http.MethodPut, fleetPath(name), config.RevealJSON(spec), version)
}

// DeleteFleet removes a fleet or a timer. Its history stays.
func (c *Client) DeleteFleet(ctx context.Context, name string) error {
	return c.delete(ctx, fleetPath(name))
}

// Destinations lists where alerts go.
func (c *Client) Destinations(ctx context.Context) ([]Destination, error) {
	return listAll[Destination](ctx, c, "/destinations")
}

// Destination reads a destination, with its secrets hidden.
func (c *Client) Destination(ctx context.Context, id string) (Versioned[config.DestinationSpec], error) {
	return callVersioned[config.DestinationSpec](ctx, c, http.MethodGet, destinationPath(id), nil, "")
}

// AddDestination adds a destination, unless there is one at its address.
func (c *Client) AddDestination(ctx context.Context, spec config.DestinationSpec) (Destination, error) {
	return call[Destination](ctx, c, http.MethodPost, "/destinations", config.RevealJSON(spec), Absent)
}

// PutDestination replaces a destination, and returns it as Destination does.
func (c *Client) PutDestination(
	ctx context.Context, id string, spec config.DestinationSpec, version string,
) (Versioned[config.DestinationSpec], error) {
	body := config.RevealJSON(spec)
	return callVersioned[config.DestinationSpec](ctx, c, http.MethodPut, destinationPath(id), body, version)
}

// DeleteDestination removes a destination.
func (c *Client) DeleteDestination(ctx context.Context, id string) error {
	return c.delete(ctx, destinationPath(id))
}

// Page reads a status page's settings.
func (c *Client) Page(ctx context.Context, slug string) (Page, error) {
	return call[Page](ctx, c, http.MethodGet, pagePath(slug), nil, "")
}

// PutPage adds or replaces a status page.
func (c *Client) PutPage(ctx context.Context, slug string, page Page, version string) (Page, error) {
	body, err := json.Marshal(page)
	if err != nil {
		return Page{}, err
	}
	return call[Page](ctx, c, http.MethodPut, pagePath(slug), body, version)
}

// MovePage gives a status page another slug. The main page's is the organisation's.
func (c *Client) MovePage(ctx context.Context, from, to string) (Page, error) {
	return send[Page](ctx, c, http.MethodPost, pagePath(from)+"/move", NewSlug{Slug: to})
}

// DeletePage removes a status page and its subscribers.
func (c *Client) DeletePage(ctx context.Context, slug string) error {
	return c.delete(ctx, pagePath(slug))
}

// Regions lists those that the organisation's fleets can use.
func (c *Client) Regions(ctx context.Context) ([]Region, error) {
	return listAll[Region](ctx, c, "/regions")
}

// AddRegion makes a region.
func (c *Client) AddRegion(ctx context.Context, region NewRegion) (MadeRegion, error) {
	return send[MadeRegion](ctx, c, http.MethodPost, "/regions", region)
}

// RevokeRegion ends a region's token.
func (c *Client) RevokeRegion(ctx context.Context, name string) error {
	return c.delete(ctx, "/regions/"+url.PathEscape(name))
}
