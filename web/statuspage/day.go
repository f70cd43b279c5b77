package statuspage

import (
	"math"
	"slices"
	"time"

	"ajar/fleet"
	"ajar/fleet/snapshot"
	"ajar/fleet/timeline"
	"ajar/web/respcache"
	"ajar/web/view"
)

// dayAccount is one day of one fleet.
type dayAccount struct {
	view.Period
	of *snapshot.Fleet
	// tracks has the whole fleet first, then its protocols and hosts.
	tracks    []track
	incidents []view.Incident
}

// track is what one subject did during a day.
type track struct {
	view.Part
	uptime    timeline.Uptime
	stretches []timeline.Stretch
}

func (r *rendering) dayPage() (respcache.Content, error) {
	f, err := r.fleet()
	if err != nil {
		return respcache.Content{}, err
	}
	d, err := r.dayAccount(f, r.params[1])
	if err != nil {
		return respcache.Content{}, err
	}
	return r.html(frame{title: view.Title(f) + " on " + d.Date.Format(dateLayout), section: "fleets", live: true}, dayPage(r, d))
}

func (r *rendering) dayAccount(f *snapshot.Fleet, text string) (dayAccount, error) {
	date, err := time.Parse(time.DateOnly, text)
	if err != nil || !r.hasDay(f, date) {
		return dayAccount{}, notFound("This fleet has no record of that day. Dates are written like 2027-01-31.")
	}
	d := dayAccount{Period: view.Day(date, r.zone), of: f}
	for _, part := range append([]view.Part{{Name: "Overall", Subject: timeline.Fleet}}, d.Parts(f)...) {
		d.tracks = append(d.tracks, track{Part: part, uptime: d.Uptime(f, part.Subject), stretches: view.Stretches(f, part.Subject, d.Start, d.End)})
	}
	d.incidents = view.Incidents(r.Page, math.MaxInt, func(i fleet.Incident) bool { return d.Holds(i) && view.Concerns(i, []*snapshot.Fleet{f}) })
	return d, nil
}

func (r *rendering) hasDay(f *snapshot.Fleet, date time.Time) bool {
	return len(f.Timeline) > 0 && !date.After(r.today) && !date.Before(view.DateOf(f.Timeline.Start(), r.zone))
}

// dips are the stretches in which the subject was not plainly up.
func (t track) dips() []timeline.Stretch {
	return slices.DeleteFunc(slices.Clone(t.stretches), func(s timeline.Stretch) bool { return view.PartTone(s.Part) == view.Up })
}

func (t track) downtime() []timeline.Stretch {
	return slices.DeleteFunc(slices.Clone(t.stretches), func(s timeline.Stretch) bool { return !s.Part.Down() })
}

// block is a stretch as the day's chart draws it.
type block struct {
	tone     view.Tone
	x, width string
}

// blocks paints the graver tones last and never thinner than can be seen.
func (t track) blocks(day view.Period) []block {
	const thinnest = 0.4
	var blocks []block
	for _, s := range t.stretches {
		x := min(percentOf(day, s.Start), 100-thinnest)
		blocks = append(blocks, block{tone: view.PartTone(s.Part), x: percentText(x), width: percentText(max(percentOf(day, s.End)-x, thinnest))})
	}
	slices.SortStableFunc(blocks, func(a, b block) int { return b.tone.Urgency() - a.tone.Urgency() })
	return blocks
}

// stretchWords names a stretch's state, and says why where the timeline knows.
func stretchWords(s timeline.Stretch, ofWholeFleet bool) (state, why string) {
	tone := view.PartTone(s.Part)
	switch {
	case tone == view.Unknown:
		why = "Nothing was measured. This lowers coverage, not uptime."
	case tone == view.Maintenance:
		why = "Planned, and set apart from uptime."
	case ofWholeFleet:
		why = s.Cause
	}
	return tone.Word() + " for " + fleet.Lasting(s.End.Sub(s.Start)), why
}

func partName(part view.Part) string {
	if part.Kind == "host" {
		return "host " + part.Name
	}
	return part.Name
}
