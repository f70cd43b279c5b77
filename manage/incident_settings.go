package manage

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"ajar/client"
	"ajar/fleet"
	"ajar/internal/markdown"
	"ajar/internal/refusal"
	"ajar/store"
)

var (
	impacts  = []fleet.Impact{fleet.Minor, fleet.Major, fleet.Critical}
	showings = []fleet.Showing{"", fleet.ShowDegraded, fleet.ShowDown, fleet.ShowMeasured}
)

// maxIncidentFleets bounds the work of showing an incident. One that names no fleet concerns them all.
const maxIncidentFleets = 100

// applyEdit gives an incident the settings that the edit has, and checks the result.
func applyEdit(incident *fleet.Incident, edit client.IncidentEdit, known subjects) error {
	if edit.Title != nil {
		incident.Title = strings.TrimSpace(*edit.Title)
	}
	incident.Impact = cmp.Or(edit.Impact, incident.Impact)
	incident.Shows = cmp.Or(edit.State, incident.Shows)
	if incident.Shows == client.ByImpact {
		incident.Shows = ""
	}
	if edit.Fleets != nil {
		if err := nameFleets(incident, *edit.Fleets, known.fleets); err != nil {
			return err
		}
	}
	if edit.Components != nil {
		if err := nameComponents(incident, *edit.Components, known.pages); err != nil {
			return err
		}
	}
	switch {
	case incident.Manual && incident.Title == "":
		return refusal.Invalid("The incident has no title.")
	case !slices.Contains(impacts, incident.Impact):
		return refusal.Invalid("An impact is minor, major or critical.")
	case !slices.Contains(showings, incident.Shows):
		return refusal.Invalid("A state is auto, degraded, down or measured.")
	}
	return checkTitle(incident.Title)
}

func nameFleets(incident *fleet.Incident, names []string, fleets []store.FleetRecord) error {
	if len(names) > maxIncidentFleets {
		return refusal.Invalid("An incident names at most %d fleets. With none, it concerns them all.",
			maxIncidentFleets)
	}
	had := incident.Fleets()
	incident.Fleet = 0
	incident.Others = nil
	for _, name := range names {
		f, err := findFleetOrKept(fleets, name, had)
		switch {
		case err != nil:
			return err
		case incident.Fleet == 0:
			incident.Fleet = f.ID
		case !incident.Concerns(f.ID):
			incident.Others = append(incident.Others, f.ID)
		}
	}
	return nil
}

// findFleetOrKept also finds a removed fleet that an incident has already.
func findFleetOrKept(fleets []store.FleetRecord, name string, kept []fleet.ID) (store.FleetRecord, error) {
	for _, f := range fleets {
		if f.Fleet.Name == name && slices.Contains(kept, f.ID) {
			return f, nil
		}
	}
	return findFleet(fleets, name)
}

// checkMarkdown returns the text of an update or a note as it is to be stored.
func checkMarkdown(noun, body string, maxBytes int) (string, error) {
	body = strings.TrimSpace(body)
	switch {
	case body == "":
		return "", refusal.Invalid("The %s has no text.", noun)
	case len(body) > maxBytes:
		return "", refusal.Invalid("The %s is too long. It may hold at most %d bytes.", noun, maxBytes)
	case !utf8.ValidString(body) || strings.ContainsRune(body, 0):
		return "", refusal.Invalid("The %s is not UTF-8 text.", noun)
	}
	if err := markdown.Check(body); err != nil {
		return "", refusal.Invalid("The %s cannot be shown as Markdown, since %v.", noun, err)
	}
	return body, nil
}

// Preview returns the HTML that a page would show for an update, or why it would be refused. It stores nothing.
func (c Caller) Preview(body string) (string, error) {
	if err := c.allowEdit(store.Editor); err != nil {
		return "", err
	}
	body, err := checkMarkdown("update", body, MaxBodyBytes)
	return markdown.HTML(body), err
}
