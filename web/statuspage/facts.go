package statuspage

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"ajar/fleet"
	"ajar/fleet/timeline"
	"ajar/web/view"
)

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
	case o.probed():
		return doorMeaning
	}
	return ""
}

// probed reports whether any of the fleets has hosts and doors, as a timer does not.
func (o overview) probed() bool {
	return slices.ContainsFunc(o.fleets, func(f *figures) bool { return f.Config.Timer == nil })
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
	known := slices.DeleteFunc(slices.Clone(o.fleets), func(f *figures) bool { return f.State == fleet.Unknown || f.Config.Timer != nil })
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
	case !latest.State.Available() && latest.Timeline.Uptime(timeline.Fleet, latest.lastDown, latest.Until).Available() == 0:
		return fact{value: "Not known to be over", note: o.naming(latest, "last seen down "+r.clock(min(latest.lastDown, r.At), dateMinuteLayout))}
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
