package statuspage

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"ajar/fleet"
	"ajar/fleet/snapshot"
	"ajar/internal/xslices"
	"ajar/web/view"
)

// A chart is drawn in a box one unit wide for each step, and stretched to fit.
const (
	chartSteps  = int(fleet.Day / snapshot.LatencyStep)
	chartHeight = 200
	// lineStyles is how many pairs of colour and dash the style sheet has.
	lineStyles = 6
)

var chartBox = fmt.Sprintf("0 0 %d %d", chartSteps, chartHeight)

type latencyChart struct {
	top   time.Duration
	lines []latencyLine
	ticks []tick
	zone  string
}

type latencyLine struct {
	region, style, path   string
	latest, median, worst time.Duration
}

// tick is a label on the time axis.
type tick struct{ x, label string }

func newLatencyChart(f *snapshot.FleetStatus, zone *time.Location) latencyChart {
	var chart latencyChart
	day := f.DayOfLatency()
	end := f.Until
	for _, series := range day {
		for _, point := range series.Points {
			chart.top = max(chart.top, point.Mean)
			end = max(end, point.Start)
		}
	}
	span := view.Period{Start: end.Add(-fleet.Day), End: end}
	chart.top = roundUp(chart.top)
	chart.ticks = hourTicks(span, zone)
	chart.zone = view.ZoneName(end, zone)
	for _, series := range day {
		points := xslices.Filter(series.Points, func(p snapshot.LatencyPoint) bool { return p.Start >= span.Start })
		if len(points) > 0 {
			line := newLatencyLine(points, span.Start, chart.top)
			line.region = series.Region
			line.style = "line" + strconv.Itoa(len(chart.lines)%lineStyles)
			chart.lines = append(chart.lines, line)
		}
	}
	return chart
}

// newLatencyLine lifts the pen over steps with no point, so that an outage is a gap.
func newLatencyLine(points []snapshot.LatencyPoint, from fleet.Instant, top time.Duration) latencyLine {
	var path strings.Builder
	means := make([]time.Duration, len(points))
	for i, p := range points {
		means[i] = p.Mean
		x := int(p.Start.Sub(from)/snapshot.LatencyStep) + 1
		y := chartHeight - int(chartHeight*p.Mean/top)
		if i > 0 && p.Start.Sub(points[i-1].Start) <= snapshot.LatencyStep {
			fmt.Fprintf(&path, " %d %d", x, y)
		} else {
			fmt.Fprintf(&path, "M%d %d %[1]d %[2]d", x, y)
		}
	}
	slices.Sort(means)
	return latencyLine{
		path:   path.String(),
		latest: points[len(points)-1].Mean,
		median: means[len(means)/2],
		worst:  means[len(means)-1],
	}
}

// roundUp picks a top for the axis whose half is a round number too.
func roundUp(d time.Duration) time.Duration {
	for unit := time.Millisecond; ; unit *= 10 {
		for _, times := range []time.Duration{1, 2, 3, 4, 6, 8} {
			if times*unit > d {
				return times * unit
			}
		}
	}
}

// hourTicks marks every sixth hour of the wall clock, except where a label would be cut off.
func hourTicks(span view.Period, zone *time.Location) []tick {
	const quarter = 15 * time.Minute // every zone's offset is a multiple
	var ticks []tick
	for at := span.Start.Time().Truncate(quarter).In(zone); fleet.At(at) < span.End; at = at.Add(quarter) {
		x := percentOf(span, fleet.At(at))
		if at.Hour()%6 == 0 && at.Minute() == 0 && x > 6 && x < 94 {
			ticks = append(ticks, tick{x: percentText(x), label: at.Format(minuteLayout)})
		}
	}
	return ticks
}

func percentOf(span view.Period, at fleet.Instant) float64 {
	return 100 * float64(at-span.Start) / float64(span.End-span.Start)
}

func percentText(percent float64) string { return strconv.FormatFloat(percent, 'f', 2, 64) + "%" }

// scale labels the chart's three lines, from the top.
func (c latencyChart) scale(line int) string { return view.Millis(c.top * time.Duration(2-line) / 2) }
