package statuspage

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"ajar/fleet"
	"ajar/fleet/snapshot"
	"ajar/fleet/timeline"
	"ajar/web/view"
)

// day is one bar.
type day struct {
	date time.Time
	timeline.Uptime
}

func daysOf(f *snapshot.Fleet, subject timeline.Subject, periods []view.Period) []day {
	days := make([]day, len(periods))
	for i, period := range periods {
		days[i] = day{date: period.Date, Uptime: period.Uptime(f, subject)}
	}
	return days
}

func (d day) length() time.Duration { return d.Known() + d.Unknown + d.Maintenance }

// watched reports whether monitoring had begun.
func (d day) watched() bool { return d.length() > 0 }

// share is the time that a day spent in one tone.
type share struct {
	tone view.Tone
	time time.Duration
	// least is the smallest part of a bar, in percent, that any such time takes.
	least int
}

// shares lists the tones that the day had, from the top of its bar.
func (d day) shares() []share {
	return slices.DeleteFunc([]share{
		{view.Down, d.Down, 45}, {view.Degraded, d.Degraded, 12}, {view.Maintenance, d.Maintenance, 12},
		{view.Unknown, d.Unknown, 12}, {view.Up, d.Up, 12},
	}, func(s share) bool { return s.time == 0 })
}

// band is a slice of a bar, in percent of its height.
type band struct {
	tone        view.Tone
	top, height int
}

// bands give each tone its least height, so that one second down still shows,
// and divide the rest by time.
func (d day) bands() []band {
	shares := d.shares()
	spare := 100
	for _, s := range shares {
		spare -= s.least
	}
	bands := make([]band, len(shares))
	top := 0
	for i, s := range shares {
		bands[i] = band{tone: s.tone, top: top, height: s.least + int(time.Duration(spare)*s.time/d.length())}
		top += bands[i].height
	}
	bands[len(bands)-1].height += 100 - top
	return bands
}

// tone is the one tone of a bar too small for bands: any downtime, or else the longest other.
func (d day) tone() view.Tone {
	var longest share
	for _, s := range d.shares() {
		if s.tone == view.Down {
			return view.Down
		}
		if s.time > longest.time {
			longest = s
		}
	}
	return longest.tone
}

func (d day) String() string {
	clauses := []string{d.date.Format(dateLayout) + ": " + d.Uptime.String()}
	for _, s := range d.shares() {
		if s.tone != view.Up {
			clauses = append(clauses, fleet.Lasting(s.time)+" "+string(s.tone))
		}
	}
	return strings.Join(clauses, ", ")
}

// lastWatched is the bar that takes the row's one tab stop.
func lastWatched(days []day) int {
	for i, d := range slices.Backward(days) {
		if d.watched() {
			return i
		}
	}
	return -1
}

// stroke is all of a small strip's days of one tone, as an SVG path that a dash pattern cuts
// into bars. A quiet fleet's 90 days take a few bytes.
type stroke struct {
	// tone is empty for the days before monitoring began.
	tone view.Tone
	path string
}

func stripOf(days []day) []stroke {
	var strokes []stroke
	for start, end := 0, 0; start < len(days); start = end {
		tone := days[start].tone()
		for end < len(days) && days[end].tone() == tone {
			end++
		}
		i := slices.IndexFunc(strokes, func(s stroke) bool { return s.tone == tone })
		if i < 0 {
			i = len(strokes)
			strokes = append(strokes, stroke{tone: tone})
		}
		strokes[i].path += fmt.Sprintf("M%d 5h%d", start, end-start)
	}
	return strokes
}

func coverage(u timeline.Uptime) string { return timeline.FormatPercent(u.Coverage()) }

// lasting is a table's cell for a length of time.
func lasting(d time.Duration) string {
	if d == 0 {
		return "none"
	}
	return fleet.Lasting(d)
}
