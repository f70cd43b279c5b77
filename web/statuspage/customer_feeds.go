package statuspage

import (
	"fmt"
	"html"
	"slices"
	"strings"

	"github.com/gorilla/feeds"

	"ajar/fleet"
	"ajar/fleet/customer"
	"ajar/internal/markdown"
	"ajar/web/atlassian"
	"ajar/web/ical"
	"ajar/web/respcache"
	"ajar/web/statusjson"
	"ajar/web/view"
)

// customerFeedRoutes are those that programs follow.
func customerFeedRoutes() []route {
	all := []route{
		{path: "status.json", forCustomers: (*customerRenderer).statusJSON, data: true},
		{path: "feed.atom", forCustomers: (*customerRenderer).feed, data: true, absolute: true},
		{path: "maintenance.ics", forCustomers: (*customerRenderer).maintenanceCalendar, data: true, absolute: true},
	}
	for _, endpoint := range atlassian.Endpoints {
		render := func(r *customerRenderer) (respcache.Content, error) {
			body, err := endpoint.CustomersJSON(r.Page, r.base)
			return embeddable(jsonType, body), err
		}
		all = append(all, route{path: "api/v2/" + endpoint.Path, forCustomers: render, data: true, absolute: true})
	}
	return all
}

func (r *customerRenderer) statusJSON() (respcache.Content, error) {
	return embeddable(jsonType, statusjson.Customers(r.Page)), nil
}

func (r *customerRenderer) maintenanceCalendar() (respcache.Content, error) {
	site := r.lang.SiteTitle(r.Site)
	calendar := ical.Calendar{Name: r.labelled(site, r.lang.State(customer.Maintenance)), Base: r.base, At: r.At}
	for _, w := range view.WindowsForCustomers(r.Page) {
		event := ical.Event{Window: w.Window, Summary: r.labelled(site, w.Name), Description: w.Affects}
		calendar.Events = append(calendar.Events, event)
	}
	return embeddable(ical.MediaType, calendar.Bytes()), nil
}

func (r *customerRenderer) feed() (respcache.Content, error) {
	subtitle := r.lang.Sentences(r.text("feed.subtitle"), r.Notice, r.staleText())
	feed := newFeed(r.lang.SiteTitle(r.Site), subtitle, r.base)
	for _, incident := range view.LatestForCustomers(r.Page, maxFeedEntries) {
		feed.Add(r.incidentEntry(incident))
	}
	windows, _ := splitAt(view.WindowsForCustomers(r.Page), maxFeedEntries)
	for _, w := range windows {
		title := r.labelled(r.lang.State(customer.Maintenance), w.Name)
		feed.Add(windowItem(w.Window, r.base, title, paragraph(r.fromTo(w.Start, w.End))+paragraph(w.Affects)))
	}
	body, err := writeFeed(feed, r.At)
	return embeddable(atomType, body), err
}

func (r *customerRenderer) incidentEntry(i customer.Incident) *feeds.Item {
	title := r.lang.IncidentTitle(i)
	// The downtime of an open incident grows, and would change the feed with each round.
	outcome := r.lang.IncidentRemarks(i)
	if !i.Ongoing() {
		title = r.labelled(r.lang.Status(fleet.Resolved), title)
		outcome = r.lang.IncidentOutcome(i)
	}
	var body strings.Builder
	body.WriteString(paragraph(r.incidentSpan(i)))
	body.WriteString(paragraph(view.Affected(r.lang, i.Affected)))
	if outcome != "" {
		body.WriteString(paragraph(outcome))
	}
	if i.Retitled != 0 {
		body.WriteString(paragraph(r.labelled(r.text("incident.retitled"), r.inZone(i.Retitled))))
	}
	for _, update := range slices.Backward(i.Updates) {
		heading := r.labelled(r.lang.Status(update.Status), r.inZone(update.At))
		if update.Edited != 0 {
			heading += " (" + r.labelled(r.text("incident.edited"), r.inZone(update.Edited)) + ")"
		}
		fmt.Fprintf(&body, "<h2>%s</h2>%s", html.EscapeString(heading), markdown.HTML(update.Body))
	}
	return incidentItem(view.Incident{Incident: i.Incident}, r.base, title, body.String())
}

// labelled is like "Resolved: API outage".
func (r *customerRenderer) labelled(label, text string) string {
	return r.text("feed.labelled", "label", label, "text", text)
}

// inZone is a date and time that stays in the page's zone.
func (r *customerRenderer) inZone(at fleet.Instant) string { return r.lang.DateTime(r.local(at)) }

func (r *customerRenderer) fromTo(start, end fleet.Instant) string {
	return r.text("feed.from_to", "start", r.inZone(start), "end", r.inZone(end))
}

func (r *customerRenderer) incidentSpan(i customer.Incident) string {
	if i.Ongoing() {
		return r.labelled(r.text("incident.began"), r.inZone(i.Start))
	}
	return r.fromTo(i.Start, i.End)
}

// staleText is empty unless the page is stale.
func (r *customerRenderer) staleText() string {
	if !r.Stale {
		return ""
	}
	return r.text("page.stale", "time", r.inZone(r.At))
}
