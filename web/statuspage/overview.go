package statuspage

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"ajar/aggregator/snapshot"
	"ajar/aggregator/timeline"
	"ajar/fleet"
	"ajar/web/respcache"
	"ajar/web/view"
)

// Past either of these, the front page gives each fleet a row instead of a card.
const (
	mostCards     = 6
	mostCardDoors = 600
)

// How much of each list the front page shows.
const (
	mostNotes         = 5
	mostOpenIncidents = 5
	mostWindows       = 3
	mostWindowsFolded = 30
	mostPastIncidents = 5
	// mostDoorsDrawn is how many doors the verdict can draw in two or three lines.
	mostDoorsDrawn = 96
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
	o.past = view.Incidents(r.Page, mostPastIncidents, func(i fleet.Incident) bool { return !i.Ongoing() && view.Concerns(i, fleets) })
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
	return len(o.fleets) > mostCards || doors > mostCardDoors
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

const doorMeaning = "A door is one way in: a host, reached over one protocol, DNS provider and IP version."

// subline goes under the verdict, and says what it leaves unsaid.
func (r *rendering) subline(o overview) string {
	available := 0
	for _, f := range o.fleets {
		if f.State.Available() {
			available++
		}
	}
	switch {
	case o.LastKnown != "":
		return "Last known: “" + o.LastKnown + "”"
	case len(o.fleets) > 1 && available < len(o.fleets):
		return fmt.Sprintf("Known to be available: %d of %d services.", available, len(o.fleets))
	case len(o.fleets) == 1 && o.fleets[0].State == fleet.Unknown:
		return "This says nothing about the service itself. Unknown time counts as neither up nor down."
	case len(o.fleets) > 0:
		return doorMeaning
	}
	return ""
}

// fact is a figure of the first screen, and a line that qualifies it.
type fact struct{ value, note string }

func (r *rendering) lastChecked(o overview) fact {
	var checked fleet.Instant
	regions := map[string]bool{}
	for _, f := range o.fleets {
		checked = max(checked, f.Checked)
		for _, region := range f.Verdict.Regions {
			regions[region.Name] = true
		}
	}
	if checked == 0 {
		return fact{value: "Not yet"}
	}
	note := checked.Time().In(r.zone).Format(dateLayout)
	if len(regions) > 0 {
		note += ", from " + fleet.List(slices.Sorted(maps.Keys(regions)))
	}
	return fact{value: r.clock(checked, secondLayout), note: note}
}

// margin speaks of the fleet that has the fewest hosts to spare.
func (r *rendering) margin(o overview) fact {
	known := slices.DeleteFunc(slices.Clone(o.fleets), func(f *figures) bool { return f.State == fleet.Unknown })
	if r.Stale || len(known) == 0 {
		return fact{value: "Unknown"}
	}
	if i := slices.IndexFunc(known, func(f *figures) bool { return f.State == fleet.Down }); i >= 0 {
		return fact{value: "No more hosts", note: o.naming(known[i], "too few are open already")}
	}
	weakest := slices.MinFunc(known, func(a, b *figures) int { return cmp.Compare(a.Verdict.Spare, b.Verdict.Spare) })
	margin := fact{value: fleet.Count(weakest.Verdict.Spare, "more host"), note: "and still be available"}
	if weakest.Verdict.Spare == 0 {
		margin = fact{value: "No host", note: "without going down"}
	}
	if len(o.fleets) > 1 {
		margin.note = "in " + view.Title(weakest.Fleet) + ", which has fewest to spare"
	}
	return margin
}

func (r *rendering) lastOutage(o overview) fact {
	var began fleet.Instant
	for _, f := range o.fleets {
		if start := f.Timeline.Start(); start != 0 {
			began = min(start, cmp.Or(began, start))
		}
		if !r.Stale && view.FleetTone(r.Page, f.Fleet) == view.Down {
			return fact{value: "Now", note: o.naming(f, "since "+r.clock(downSince(f), dateMinuteLayout))}
		}
	}
	switch latest := slices.MaxFunc(o.fleets, func(a, b *figures) int { return cmp.Compare(a.lastDown, b.lastDown) }); {
	case began == 0:
		return fact{value: "No history yet"}
	case latest.lastDown == 0:
		return fact{value: "None recorded", note: "since monitoring began on " + began.Time().In(r.zone).Format(dateLayout)}
	default:
		// A round's end may lie ahead of the page's moment.
		ended := min(latest.lastDown, r.At)
		return fact{value: view.Capital(roughly(r.At.Sub(ended))) + " ago", note: o.naming(latest, "ended "+r.clock(ended, dateMinuteLayout))}
	}
}

// downSince is the start of the unbroken downtime that ends the timeline.
func downSince(f *figures) fleet.Instant {
	since := f.Checked
	for _, span := range slices.Backward(f.Timeline) {
		if span.End < since || !timeline.Fleet(span.Outcome).Down() {
			break
		}
		since = span.Start
	}
	return since
}

// naming says which fleet is meant, where there is a choice.
func (o overview) naming(f *figures, text string) string {
	if len(o.fleets) == 1 {
		return text
	}
	return view.Title(f.Fleet) + ": " + text
}

// first splits a list into what is shown and what is folded away.
func first[Item any](items []Item, most int) (shown, rest []Item) {
	cut := min(most, len(items))
	return items[:cut], items[cut:]
}
