package statuspage

import (
	"cmp"
	"math"
	"slices"

	"ajar/fleet"
	"ajar/fleet/snapshot"
	"ajar/web/respcache"
	"ajar/web/view"
)

// Past either of these, the front page gives each fleet a row instead of a card.
const (
	maxCards     = 6
	maxCardDoors = 600
)

// How much of each list the front page shows.
const (
	maxNotes         = 5
	maxOpenIncidents = 5
	maxWindows       = 3
	maxWindowsFolded = 30
	maxPastIncidents = 5
	// maxDoorsDrawn is how many doors the verdict can draw in two or three lines.
	maxDoorsDrawn = 96
)

// overview is the first screen, for a whole page or for one fleet.
type overview struct {
	view.Headline
	fleets     []*figures
	open, past []view.Incident
	windows    []view.Window
}

func (r *rendering) overview(fleets []*snapshot.Fleet) overview {
	o := overview{Headline: view.NewHeadline(r.Page, fleets), windows: view.Windows(r.Page, fleets)}
	for _, f := range fleets {
		o.fleets = append(o.fleets, r.figures(f))
	}
	o.open = view.Incidents(r.Page, math.MaxInt, func(i fleet.Incident) bool { return i.Ongoing() && view.Concerns(i, fleets) })
	slices.SortStableFunc(o.open, func(a, b view.Incident) int { return cmp.Compare(a.Tone().Urgency(), b.Tone().Urgency()) })
	o.past = view.Incidents(r.Page, maxPastIncidents, func(i fleet.Incident) bool { return !i.Ongoing() && view.Concerns(i, fleets) })
	return o
}

func (r *rendering) home() (respcache.Content, error) {
	o := r.overview(r.Fleets)
	return r.html(frame{title: o.Text, tone: o.Tone, live: true}, homePage(r, o))
}

func (r *rendering) fleetPage() (respcache.Content, error) {
	f, err := r.fleet()
	if err != nil {
		return respcache.Content{}, err
	}
	o := r.overview([]*snapshot.Fleet{f})
	return r.html(frame{title: view.Title(f), tone: o.Tone, section: "fleets", live: true}, fleetPage(r, o))
}

func (o overview) compact() bool {
	doors := 0
	for _, f := range o.fleets {
		doors += len(f.Verdict.Doors)
	}
	return len(o.fleets) > maxCards || doors > maxCardDoors
}

// byUrgency keeps the file's order among fleets in the same state.
func (r *rendering) byUrgency(fleets []*figures) (troubled, well []*figures) {
	byTone := map[view.Tone][]*figures{}
	for _, f := range fleets {
		tone := view.FleetTone(r.Page, f.Fleet)
		byTone[tone] = append(byTone[tone], f)
	}
	for _, tone := range view.Tones {
		if tone != view.Up {
			troubled = append(troubled, byTone[tone]...)
		}
	}
	return troubled, byTone[view.Up]
}

// first splits a list into what is shown and what is folded away.
func first[Item any](items []Item, most int) (shown, rest []Item) {
	cut := min(most, len(items))
	return items[:cut], items[cut:]
}
