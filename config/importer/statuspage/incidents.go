package statuspage

import (
	"cmp"
	"html"
	"regexp"
	"slices"
	"strings"
	"time"

	"ajar/config"
	"ajar/config/importer"
	"ajar/fleet"
)

// incident is also a scheduled maintenance.
type incident struct {
	ID, Name, Status, Impact string
	CreatedAt                time.Time `json:"created_at"`
	StartedAt                time.Time `json:"started_at"`
	ResolvedAt               time.Time `json:"resolved_at"`
	ScheduledFor             time.Time `json:"scheduled_for"`
	Updates                  []update  `json:"incident_updates"`
	Components               []component
}

type update struct {
	Status, Body string
	CreatedAt    time.Time `json:"created_at"`
	DisplayAt    time.Time `json:"display_at"`
	Affected     []struct {
		Code      string
		NewStatus string `json:"new_status"`
	} `json:"affected_components"`
}

// at is the time that the page showed, which may have been set back.
func (u update) at() time.Time { return firstSet(u.DisplayAt, u.CreatedAt) }

func firstSet(times ...time.Time) time.Time {
	for _, t := range times {
		if !t.IsZero() {
			return t.UTC()
		}
	}
	return time.Time{}
}

func (i incident) updates() []update {
	updates := slices.Clone(i.Updates)
	slices.Reverse(updates) // Statuspage lists the latest first, and several may have one time
	slices.SortStableFunc(updates, func(a, b update) int { return a.at().Compare(b.at()) })
	return updates
}

func (i incident) start() time.Time {
	start := firstSet(i.StartedAt, i.CreatedAt)
	for _, u := range i.Updates {
		if !u.at().IsZero() && u.at().Before(start) {
			start = u.at()
		}
	}
	return start
}

func (i incident) isOver() bool {
	return slices.Contains([]string{"resolved", "postmortem", "completed"}, fold(i.Status))
}

// end is zero for one that is open.
func (i incident) end() time.Time {
	if !i.isOver() {
		return time.Time{}
	}
	var lastWord time.Time
	for _, u := range i.updates() {
		if u.Status != "postmortem" {
			lastWord = u.at()
		}
	}
	return firstSet(i.ResolvedAt, lastWord, i.start())
}

// merge keeps the latest copy of each.
func (c *converter) merge(of func(document) []incident) (all []incident) {
	listed := map[string]bool{}
	for _, d := range c.documents {
		for _, i := range of(d) {
			if !listed[i.ID] || i.ID == "" {
				all = append(all, i)
			}
			listed[i.ID] = true
		}
	}
	return all
}

func (c *converter) incidents() []incident {
	return c.merge(func(d document) []incident { return d.Incidents })
}

func (c *converter) maintenances() []incident {
	return c.merge(func(d document) []incident { return d.Maintenances })
}

func (c *converter) convertIncidents() {
	for _, i := range c.incidents() {
		c.convertIncident(i)
	}
	for _, m := range c.maintenances() {
		if !m.isOver() {
			c.At("", m.Name).Drop("Maintenance that is not over; plan it again once its components have fleets.")
		}
	}
	c.convertHistory()
}

var impacts = map[string]fleet.Impact{"major": fleet.Major, "critical": fleet.Critical}

func (c *converter) convertIncident(i incident) {
	at := c.At("", i.Name)
	imported := config.ImportedIncident{
		ID: cmp.Or(i.ID, i.start().String()), Title: importer.OneLine(i.Name, config.MaxTitle),
		Impact: cmp.Or(impacts[fold(i.Impact)], fleet.Minor), Start: i.start(), End: i.end(),
		Updates: i.importedUpdates(),
	}
	for _, named := range i.Components {
		if name := c.shown[named.ID]; name != "" {
			imported.Components = fleet.AppendNew(imported.Components, name)
		}
	}
	switch {
	case i.start().Year() < 2000:
		at.Drop("An incident with no date.")
		return
	case len(i.Components) > 0 && imported.Components == nil:
		at.Drop("An incident about no component that is on the page.")
		return
	case !i.isOver():
		at.Remark("the incident is open, and stays so until you resolve it in Ajar")
	}
	c.Imported.Incidents = append(c.Imported.Incidents, imported)
}

var statuses = map[string]fleet.UpdateStatus{
	"identified": fleet.Identified, "monitoring": fleet.Monitoring, "resolved": fleet.Resolved,
	"postmortem": fleet.Postmortem,
}

func (i incident) importedUpdates() (updates []config.ImportedUpdate) {
	for _, u := range i.updates() {
		status := cmp.Or(statuses[fold(u.Status)], fleet.Investigating)
		updates = append(updates, config.ImportedUpdate{
			At: firstSet(u.at(), i.start()), Status: status, Body: markdownOf(u.Body),
		})
	}
	return updates
}

var (
	htmlLink = regexp.MustCompile(`(?is)<a\s[^>]*?href=["'](https?://[^"'\s<>]*)["'][^>]*>(.*?)</a>`)
	htmlTag  = regexp.MustCompile(`(?i)<(/?(?:br|p|div|ul|ol|li|b|strong|i|em|u|span|a))(\s[^<>]*)?/?>`)
	markup   = map[string]string{
		"br": "\n", "/br": "\n", "/p": "\n\n", "/div": "\n", "li": "\n- ", "/ul": "\n\n", "/ol": "\n\n",
		"b": "**", "/b": "**", "strong": "**", "/strong": "**", "i": "*", "/i": "*", "em": "*", "/em": "*",
	}
)

// markdownOf rewrites the HTML that Statuspage lets an update have, which Ajar would show as typed.
func markdownOf(body string) string {
	body = htmlLink.ReplaceAllStringFunc(body, func(link string) string {
		match := htmlLink.FindStringSubmatch(link)
		return "[" + match[2] + "](<" + html.UnescapeString(match[1]) + ">)"
	})
	return strings.TrimSpace(htmlTag.ReplaceAllStringFunc(body, func(tag string) string {
		return markup[strings.ToLower(htmlTag.FindStringSubmatch(tag)[1])]
	}))
}
