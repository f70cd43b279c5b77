package kuma

import (
	"cmp"
	"time"

	"ajar/config"
	"ajar/config/importer"
	"ajar/fleet"
	"ajar/internal/xslices"
)

// incident is a message at the top of a page.
type incident struct {
	ID, StatusPageID             number
	Title, Content, Style        string
	CreatedDate, LastUpdatedDate moment
	Pin, Active                  flag
}

func (i *incident) isShown() bool { return bool(i.Pin && i.Active) }

// isNotice tells news from trouble. As an open incident, it would make the page say that all is degraded.
func (i *incident) isNotice() bool { return i.isShown() && i.Style != "warning" && i.Style != "danger" }

func (c *converter) noticesOf(page *statusPage) (notices []string) {
	for _, i := range c.incidents {
		if i.StatusPageID == page.ID && i.isNotice() {
			notices = append(notices, "**"+importer.OneLine(i.Title, config.MaxTitle)+"**\n\n"+i.Content)
			c.at(i.Title).Remark("a pinned message that is neither a warning nor a danger is in the page's `intro`")
		}
	}
	return notices
}

func (c *converter) convertIncidents(page *statusPage, components []config.ComponentSpec) {
	names := xslices.Map(components, func(component config.ComponentSpec) string { return component.Name })
	for _, i := range c.incidents {
		switch {
		case i.StatusPageID != page.ID || i.isNotice():
		case !page.isPublic():
			c.at(i.Title).Drop("An incident of a private page, which a public one with the same component would show.")
		case i.CreatedDate.Year() < 2000:
			c.at(i.Title).Drop("An incident with no date.")
		default:
			c.Imported.Incidents = append(c.Imported.Incidents, i.imported(names))
			if i.isShown() {
				c.at(i.Title).Remark("a pinned incident is open, on all of its page, until you resolve it")
			}
		}
	}
}

func (i *incident) imported(components []string) config.ImportedIncident {
	start := i.CreatedDate.Time
	update := config.ImportedUpdate{At: start, Status: fleet.Investigating, Body: i.Content}
	imported := config.ImportedIncident{
		ID: i.ID.String() + " " + start.Format(time.DateTime), Title: importer.OneLine(i.Title, config.MaxTitle),
		Impact: fleet.Minor, Components: components, Start: start,
	}
	if i.Style == "danger" {
		imported.Impact = fleet.Major
	}
	if !i.isShown() {
		// Version 1 did not record when it was unpinned.
		imported.End = cmp.Or(i.LastUpdatedDate.Time, start)
		update.Status = fleet.Resolved
		update.At = imported.End
	}
	imported.Updates = []config.ImportedUpdate{update}
	return imported
}
