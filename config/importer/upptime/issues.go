package upptime

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"ajar/config"
	"ajar/config/importer"
	"ajar/fleet"
)

// issue is one of `gh issue list --json number,title,body,labels,createdAt,closedAt,comments`.
type issue struct {
	Number              int
	Title, Body         string
	Labels              []label
	CreatedAt, ClosedAt time.Time
	Comments            []comment
}

type label struct{ Name string }

type comment struct {
	Body      string
	CreatedAt time.Time
}

func (i issue) has(name string) bool { return slices.Contains(i.Labels, label{name}) }

func (i issue) isDegraded() bool { return strings.HasSuffix(i.Title, "has degraded performance") }

func (c *converter) readIssues() error {
	for _, file := range c.input.Find(c.file, "issues.json") {
		if err := file.DecodeJSON(&c.issues); err != nil {
			return err
		}
		if slices.ContainsFunc(c.issues, func(i issue) bool { return i.CreatedAt.Year() < 2000 || i.Labels == nil }) {
			return fmt.Errorf("%s lacks dates or labels; save it with `gh issue list --state all --limit 100000 "+
				"--json number,title,body,labels,createdAt,closedAt,comments`", file.Name)
		}
	}
	return nil
}

func (p past) troublesOf(slug string, last time.Time) (troubles []config.ImportedSpan) {
	for _, i := range p.issues {
		if window, isPlanned := i.maintenanceOf(slug); isPlanned {
			troubles = append(troubles, window)
		} else if i.has("status") && i.has(slug) {
			// Upptime's uptime counts a degraded site as down.
			outage := config.ImportedSpan{Start: i.CreatedAt, End: cmp.Or(i.ClosedAt, last), State: config.WasDown}
			troubles = append(troubles, outage)
		}
	}
	return troubles
}

var planLine = regexp.MustCompile(`(?m)^\s*(?:<!--)?\s*(start|end|expectedDown): *(.*?)\s*(?:-->)?\s*$`)

// maintenanceOf reads the plan in an issue's comment, if it expects that site to be down.
func (i issue) maintenanceOf(slug string) (window config.ImportedSpan, isPlanned bool) {
	if !i.has("maintenance") {
		return window, false
	}
	window.State = config.WasInMaintenance
	for _, line := range planLine.FindAllStringSubmatch(i.Body, -1) {
		at, err := config.ParseStart(line[2], time.UTC)
		switch {
		case line[1] == "expectedDown":
			isPlanned = slices.Contains(strings.Fields(strings.ReplaceAll(line[2], ",", " ")), slug)
		case err == nil && line[1] == "start":
			window.Start = at.Time()
		case err == nil:
			window.End = at.Time()
		}
	}
	if !i.ClosedAt.IsZero() && i.ClosedAt.Before(window.End) {
		window.End = i.ClosedAt
	}
	return window, isPlanned && !window.Start.IsZero() && window.Start.Before(window.End)
}

func (p past) windowsOf(slug string) (windows []config.WindowSpec) {
	for _, i := range p.issues {
		planned, isPlanned := i.maintenanceOf(slug)
		if isPlanned && planned.End.After(time.Now()) {
			windows = append(windows, config.WindowSpec{
				Title:    importer.Literal(importer.OneLine(i.Title, config.MaxTitle)),
				Start:    planned.Start.UTC().Format(time.RFC3339),
				Duration: config.Duration(config.FormatDuration(planned.End.Sub(planned.Start))),
			})
		}
	}
	return windows
}

func (c *converter) convertIncidents() {
	fleets := map[string]string{}
	for _, s := range c.services {
		fleets[s.slug] = s.fleet
	}
	for _, i := range c.issues {
		incident := i.incident()
		for _, l := range i.Labels {
			if name := fleets[l.Name]; name != "" && l.Name != "status" {
				incident.Components = append(incident.Components, name)
			}
		}
		switch at := c.At("", "#"+strconv.Itoa(i.Number)); {
		case !i.has("status"):
		case incident.Components == nil:
			at.Drop("An issue about no site that came along.")
		case i.ClosedAt.IsZero():
			at.Drop("An issue that is still open; if the site is down, Ajar opens an incident of its own.")
		default:
			c.Imported.Incidents = append(c.Imported.Incidents, incident)
		}
	}
}

func (i issue) incident() config.ImportedIncident {
	incident := config.ImportedIncident{
		ID:     fmt.Sprint(i.Number, " ", i.CreatedAt.Unix()),
		Title:  importer.OneLine(strings.TrimLeft(i.Title, "🛑⚠\ufe0f"), config.MaxTitle),
		Impact: fleet.Critical, Start: i.CreatedAt, End: i.ClosedAt,
	}
	if i.isDegraded() {
		incident.Impact = fleet.Minor
	}
	for _, c := range append([]comment{{i.Body, i.CreatedAt}}, i.Comments...) {
		update := config.ImportedUpdate{At: cmp.Or(c.CreatedAt, i.CreatedAt), Status: fleet.Investigating}
		if strings.HasPrefix(c.Body, "**Resolved:**") || !update.At.Before(i.ClosedAt) {
			update.Status = fleet.Resolved
		}
		update.Body = strings.TrimPrefix(c.Body, "**Resolved:** ")
		incident.Updates = append(incident.Updates, update)
	}
	return incident
}
