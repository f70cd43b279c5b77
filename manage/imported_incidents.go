package manage

import (
	"cmp"
	"slices"
	"strings"

	"ajar/client"
	"ajar/config"
	"ajar/fleet"
	"ajar/internal/refusal"
	"ajar/internal/xslices"
)

// addIncident holds an incident to the limits of one that is opened by hand.
func (in *intake) addIncident(from config.ImportedIncident) error {
	incident := fleet.Incident{
		ID: fleet.NewIncidentID(), Manual: true, Impact: fleet.Minor, Start: fleet.At(from.Start),
		Imported: &fleet.Import{From: in.from, At: in.now},
	}
	switch {
	case incident.Start > in.now:
		return refusal.Invalid("It has not begun yet.")
	case !from.End.IsZero():
		incident.End = max(min(fleet.At(from.End), in.now), incident.Start+1)
		incident.Shows = fleet.ShowMeasured
	case in.usage.OpenByHand >= maxOpenByHand:
		return refusal.Conflict("At most %d incidents may be open.", maxOpenByHand)
	}
	title := strings.Join(strings.Fields(from.Title), " ")
	if err := applyEdit(&incident, client.IncidentEdit{Title: &title, Impact: from.Impact}, subjects{}); err != nil {
		return err
	}
	if err := cmp.Or(in.nameSubjects(&incident, from), in.addUpdates(&incident, from.Updates)); err != nil {
		return err
	}
	in.Incidents = append(in.Incidents, incident)
	if in.limited {
		in.usage.TextBytes += incident.TextBytes() + len(title)
		in.usage.Updates += max(1, len(incident.Updates))
	}
	if incident.Ongoing() {
		in.usage.OpenByHand++
	}
	return nil
}

// nameSubjects passes over those that are gone, but never leaves an incident about the whole page for that.
func (in *intake) nameSubjects(incident *fleet.Incident, from config.ImportedIncident) error {
	var ids []fleet.ID
	for _, name := range from.Fleets {
		if id := in.fleets[name]; id != 0 && len(ids) < maxIncidentFleets {
			ids = fleet.AppendNew(ids, id)
		}
	}
	if len(ids) > 0 {
		incident.Fleet = ids[0]
		incident.Others = ids[1:]
	}
	if len(from.Fleets)+len(from.Components) == 0 && in.audience > 0 {
		// It was about all of a page that is not the main one here, and may be private.
		for _, component := range in.setup.Pages[in.audience].Site.Components {
			from.Components = append(from.Components, component.Name)
		}
	}
	incident.Components = xslices.Set(xslices.Filter(from.Components, in.hasComponent))
	if incident.ConcernsAll() && len(from.Fleets)+len(from.Components) > 0 {
		return errNoSubject
	}
	return nil
}

func (in *intake) addUpdates(incident *fleet.Incident, updates []config.ImportedUpdate) error {
	if err := checkRoom(in.usage, *incident, fleet.Update{}); err != nil {
		return err
	}
	byTime := func(a, b config.ImportedUpdate) int { return a.At.Compare(b.At) }
	for _, u := range slices.SortedStableFunc(slices.Values(updates), byTime) {
		if strings.TrimSpace(u.Body) == "" {
			continue
		}
		if u.Status == "" || !slices.Contains(statuses, u.Status) {
			return errUpdateStatus
		}
		body, err := checkMarkdown("update", u.Body, MaxBodyBytes)
		update := fleet.Update{At: min(fleet.At(u.At), in.now), Status: u.Status, Body: body}
		if err := cmp.Or(err, checkRoom(in.usage, *incident, update)); err != nil {
			return err
		}
		incident.Updates = append(incident.Updates, update)
	}
	return nil
}
