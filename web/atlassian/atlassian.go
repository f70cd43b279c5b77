// Package atlassian speaks the read side of Atlassian Statuspage's /api/v2/, so that
// its clients work unchanged. Each fleet is a component.
package atlassian

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"ajar/fleet"
	"ajar/fleet/snapshot"
	"ajar/web/view"
)

// Endpoint is one of the API's documents.
type Endpoint struct {
	// Path is under api/v2/.
	Path string
	fill func(source) document
}

// Endpoints lists the whole API.
var Endpoints = []Endpoint{
	{"summary.json", func(s source) document {
		return document{Status: s.status(), Components: s.components(), Incidents: s.incidents(0), Maintenance: s.maintenance(inProgress, scheduled)}
	}},
	{"status.json", func(s source) document { return document{Status: s.status()} }},
	{"components.json", func(s source) document { return document{Components: s.components()} }},
	{"incidents.json", func(s source) document { return document{Incidents: s.incidents(maxIncidents)} }},
	{"incidents/unresolved.json", func(s source) document { return document{Incidents: s.incidents(0)} }},
	{"scheduled-maintenances.json", func(s source) document { return document{Maintenance: s.maintenance(inProgress, scheduled)} }},
	{"scheduled-maintenances/active.json", func(s source) document { return document{Maintenance: s.maintenance(inProgress)} }},
	{"scheduled-maintenances/upcoming.json", func(s source) document { return document{Maintenance: s.maintenance(scheduled)} }},
}

// JSON writes the document for the page whose address, with a final slash, is base.
func (e Endpoint) JSON(page *snapshot.Page, base string) ([]byte, error) {
	s := source{page: page, base: base, pageID: cmp.Or(page.Slug, "status")}
	d := e.fill(s)
	d.Page = pageInfo{
		ID: s.pageID, Name: view.SiteTitle(page), URL: strings.TrimSuffix(base, "/"),
		TimeZone: page.Site.Location().String(), UpdatedAt: page.At.Time(),
	}
	body, err := json.Marshal(d)
	if err != nil {
		return nil, fmt.Errorf("writing %s: %w", e.Path, err)
	}
	return body, nil
}

type source struct {
	page         *snapshot.Page
	base, pageID string
}

// status has no word for unknown, and "none" would say that all is well, so it says "minor".
func (s source) status() status {
	headline := view.NewHeadline(s.page, s.page.Fleets)
	indicator := "minor"
	switch {
	case headline.Tone == view.Up:
		return status{Indicator: "none", Description: "All Systems Operational"}
	case headline.Tone == view.Down && !slices.ContainsFunc(s.page.Fleets, func(f *snapshot.Fleet) bool { return f.State != fleet.Down }):
		indicator = "critical"
	case headline.Tone == view.Down:
		indicator = "major"
	case headline.Tone == view.Maintenance:
		indicator = "maintenance"
	}
	for _, i := range s.page.Incidents {
		if i.Manual && i.Ongoing() && slices.Index(gravity, string(i.Impact)) > slices.Index(gravity, indicator) {
			indicator = string(i.Impact)
		}
	}
	return status{Indicator: indicator, Description: headline.Text}
}

var gravity = []string{"maintenance", "minor", "major", "critical"}

func (s source) components() []component {
	components := make([]component, len(s.page.Fleets))
	// Each component's description looks through the incidents, of which only the open ones matter.
	current := *s.page
	current.Incidents = slices.DeleteFunc(slices.Clone(current.Incidents), func(i fleet.Incident) bool { return !i.Ongoing() })
	s.page = &current
	for i, f := range s.page.Fleets {
		components[i] = s.component(f)
	}
	return components
}

func (s source) component(f *snapshot.Fleet) component {
	created := cmp.Or(f.Timeline.Start(), s.page.At).Time()
	return component{
		ID: f.Config.Name, Name: view.Title(f), Status: s.componentStatus(f), Position: slices.Index(s.page.Fleets, f) + 1,
		Description: view.NewHeadline(s.page, []*snapshot.Fleet{f}).Text, Showcase: true, PageID: s.pageID,
		StartDate: created.Format(time.DateOnly), CreatedAt: created, UpdatedAt: cmp.Or(f.Checked, s.page.At).Time(),
	}
}

// componentStatus gives unknown and stale fleets the mildest status that is not "operational".
func (s source) componentStatus(f *snapshot.Fleet) string {
	pathDown := slices.ContainsFunc(f.Verdict.Paths, func(p fleet.PathVerdict) bool { return p.State == fleet.Down })
	switch tone := view.FleetTone(s.page, f); {
	case s.page.Stale:
	case tone == view.Up:
		return "operational"
	case tone == view.Down:
		return "major_outage"
	case tone == view.Maintenance:
		return "under_maintenance"
	case tone == view.Degraded && (pathDown || len(f.Verdict.RegionsWith(fleet.Closed)) > 0):
		return "partial_outage"
	}
	return "degraded_performance"
}
