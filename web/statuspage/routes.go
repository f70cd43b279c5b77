package statuspage

import (
	"net/http"

	"ajar/web/atlassian"
	"ajar/web/feed"
	"ajar/web/respcache"
	"ajar/web/statusjson"
)

// route is one address under a page.
type route struct {
	path   string
	render func(*rendering) (respcache.Content, error)
	// data routes are read by programs, so they refuse in JSON.
	data bool
	// windowed routes read ?window=.
	windowed bool
	// absolute routes hold the page's own address.
	absolute bool
}

func routes() []route {
	all := []route{
		{path: "", render: (*rendering).home},
		{path: "fleets/:fleet", render: (*rendering).fleetPage},
		{path: "fleets/:fleet/:date", render: (*rendering).dayPage},
		{path: "incidents", render: (*rendering).history},
		{path: "incidents/:id", render: (*rendering).incidentPage},
		{path: "reports", render: (*rendering).reports},
		{path: "reports/:month", render: (*rendering).report},
		{path: "embed", render: (*rendering).embedIndex, absolute: true},
		{path: "embed/:fleet", render: (*rendering).embedFleet, absolute: true},
		{path: "feed.atom", render: (*rendering).feed, data: true, absolute: true},
		{path: "logo", render: (*rendering).logo, data: true},
		{path: "status.json", render: (*rendering).statusJSON, data: true},
	}
	for _, endpoint := range atlassian.Endpoints {
		all = append(all, route{path: "api/v2/" + endpoint.Path, data: true, absolute: true, render: func(r *rendering) (respcache.Content, error) {
			body, err := endpoint.JSON(r.Page, r.base)
			return openContent(jsonType, body), err
		}})
	}
	return append(all, badgeRoutes()...)
}

const jsonType = "application/json"

// openContent is for other sites to read or embed. The policy leaves it inert if it is
// opened as a document, which matters most for a logo: an SVG may hold script.
func openContent(mediaType string, body []byte) respcache.Content {
	return respcache.Content{Body: body, Header: http.Header{
		"Content-Type":                {mediaType},
		"Content-Security-Policy":     {"default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox"},
		"X-Content-Type-Options":      {"nosniff"},
		"Access-Control-Allow-Origin": {"*"},
	}}
}

func (r *rendering) statusJSON() (respcache.Content, error) {
	return openContent(jsonType, statusjson.Public(r.Page)), nil
}

func (r *rendering) feed() (respcache.Content, error) {
	body, err := feed.Atom(r.Page, r.base)
	return openContent("application/atom+xml; charset=utf-8", body), err
}

func (r *rendering) logo() (respcache.Content, error) {
	if r.Site.Logo == nil {
		return respcache.Content{}, notFound("This page has no logo.")
	}
	return openContent(r.Site.Logo.MediaType, r.Site.Logo.Data), nil
}
