// Package feed writes a page's incidents and maintenance as an Atom feed.
package feed

import (
	"fmt"
	"html"
	"slices"
	"strings"
	"time"

	"github.com/gorilla/feeds"

	"ajar/fleet"
	"ajar/fleet/snapshot"
	"ajar/web/view"
)

// maxEntries bounds the incidents, and the maintenance windows.
const maxEntries = 50

// Atom writes the feed of the page whose address, with a final slash, is base.
func Atom(page *snapshot.Page, base string) ([]byte, error) {
	title := view.SiteTitle(page)
	feed := &feeds.Feed{Title: title, Link: &feeds.Link{Href: base}, Author: &feeds.Author{Name: title}, Description: subtitle(page)}
	for _, incident := range view.Latest(page, maxEntries) {
		feed.Add(incidentItem(page, incident, base))
	}
	windows := view.Windows(page, page.Fleets)
	for _, window := range windows[:min(len(windows), maxEntries)] {
		feed.Add(windowItem(page, window, base))
	}
	slices.SortStableFunc(feed.Items, func(a, b *feeds.Item) int { return b.Updated.Compare(a.Updated) })
	// The feed changes only when an entry does, so that readers get a 304 until then.
	feed.Updated = view.Day(view.DateOf(page.At, time.UTC), time.UTC).Start.Time()
	if len(feed.Items) > 0 {
		feed.Updated = feed.Items[0].Updated
	}
	atom, err := feed.ToAtom()
	if err != nil {
		return nil, fmt.Errorf("writing the feed: %w", err)
	}
	return []byte(atom), nil
}

func subtitle(page *snapshot.Page) string {
	text := "Incidents and maintenance. " + page.Notice
	if page.Stale {
		text += " Stale: nothing is known after " + when(page, page.At) + "."
	}
	return strings.TrimSpace(text)
}

func incidentItem(page *snapshot.Page, i view.Incident, base string) *feeds.Item {
	title := i.Title
	opening := "Began " + when(page, i.Start) + ". " + i.Cause
	if !i.Ongoing() {
		title = "Resolved: " + title
		opening = fmt.Sprintf("From %s to %s. %s", when(page, i.Start), when(page, i.End), i.Summary())
	}
	var body strings.Builder
	body.WriteString(paragraph(opening))
	for _, update := range slices.Backward(i.Updates) {
		fmt.Fprintf(&body, "<h2>%s, %s</h2>%s", html.EscapeString(view.StatusWord(update.Status)), when(page, update.At), view.Markdown(update.Body))
	}
	return &feeds.Item{
		Id: base + i.Path(), Title: title, Link: &feeds.Link{Href: base + i.Path()},
		Updated: i.Changed().Time(), Content: body.String(),
	}
}

func windowItem(page *snapshot.Page, w view.Window, base string) *feeds.Item {
	return &feeds.Item{
		Id: base + "#maintenance-" + w.ID(), Title: "Maintenance: " + w.Title, Link: &feeds.Link{Href: base + "#maintenance"},
		Updated: w.Changed().Time(),
		Content: paragraph(fmt.Sprintf("%s, from %s to %s.", w.Scope(), when(page, w.Start), when(page, w.End))),
	}
}

func paragraph(text string) string {
	return "<p>" + html.EscapeString(strings.TrimSpace(text)) + "</p>"
}

func when(page *snapshot.Page, at fleet.Instant) string {
	return view.Clock(at, page.Site.Location(), "2 Jan 2006, 15:04")
}
