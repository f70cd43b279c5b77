package statuspage

import (
	_ "embed"
	"encoding/json"

	"ajar/fleet/customer"
	"ajar/internal/xslices"
	"ajar/web/respcache"
	"ajar/web/view"
)

//go:embed assets/banner.js
var bannerSource string

func (r *customerRenderer) bannerScript() (respcache.Content, error) {
	return embeddable("text/javascript; charset=utf-8", []byte(minify(bannerSource))), nil
}

// bannerData is all that banner.js reads.
type bannerData struct {
	Language  string           `json:"language"`
	Details   string           `json:"details"`
	Dismiss   string           `json:"dismiss"`
	Incidents []bannerIncident `json:"incidents"`
}

type bannerIncident struct {
	// Path is from the page's root.
	Path   string `json:"path"`
	Title  string `json:"title"`
	Status string `json:"status"`
	Down   bool   `json:"down"`
	// Components is empty if it concerns all.
	Components []string `json:"components"`
}

func (r *customerRenderer) bannerJSON() (respcache.Content, error) {
	data := bannerData{
		Language: r.lang.Tag, Details: r.text("embed.details"), Dismiss: r.text("embed.dismiss"),
		Incidents: []bannerIncident{},
	}
	for _, i := range xslices.Filter(r.Incidents, customer.Incident.Ongoing) {
		tone, status := r.standing(i)
		if r.Stale {
			status = r.text("page.last_known", "state", status)
		}
		data.Incidents = append(data.Incidents, bannerIncident{
			Path: incidentPath(i), Title: r.lang.IncidentTitle(i), Status: status,
			Down: tone == view.Down, Components: view.ComponentNames(i.Affected),
		})
	}
	body, err := json.Marshal(data)
	return embeddable(jsonType, body), err
}
