package statuspage

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"time"

	"ajar/fleet"
	"ajar/fleet/explain"
	"ajar/fleet/snapshot"
	"ajar/fleet/timeline"
	"ajar/web/statusjson"
	"ajar/web/view"
)

// analysis is what has to fail, beside what independent hosts would have given.
type analysis struct {
	explain.Analysis
	// independent is empty unless two or more hosts have a figure.
	independent string
}

func newAnalysis(f *snapshot.Fleet) analysis {
	a := analysis{Analysis: explain.Analysis{Notes: []string{"With no recent checks, there is nothing to go on."}}}
	if !f.Lapsed {
		a.Analysis = explain.Analyse(f.Config, f.Verdict, f.Domains...)
	}
	var availabilities []float64
	flawless := 0
	for _, host := range f.Verdict.Hosts {
		if u := f.Uptime(timeline.Host(host.Name), figureWindow); u.Known() > 0 {
			availabilities = append(availabilities, float64(u.Available())/float64(u.Known()))
			if u.Down == 0 {
				flawless++
			}
		}
	}
	if len(availabilities) > 1 {
		a.independent = chance(explain.Independent(availabilities, f.Config.Need), flawless >= min(f.Config.Need, len(availabilities)))
	}
	return a
}

func (a analysis) hint() string {
	if len(a.SinglePoints) == 0 {
		return ""
	}
	return fleet.Count(len(a.SinglePoints), "single point")
}

// chance rounds down. Floats reach 1 long before certainty does, so the caller says which it is.
func chance(p float64, certain bool) string {
	const steps = 1e5 // for each percent: hosts together reach more nines than a fleet is measured to
	if certain {
		return timeline.FormatPercent(100)
	}
	return timeline.FormatPercent(min(math.Floor(p*100*steps), 100*steps-1) / steps)
}

// nines rounds down to a tenth: 99.9 is "3 nines" and 99.95 is "3.3 nines".
func nines(percent float64) string {
	const slack = 1e-6 // 100 - 99.9 is not quite 0.1
	count := math.Floor(-math.Log10((100-percent)/100)*10+slack) / 10
	if count == 1 {
		return "1 nine"
	}
	return strconv.FormatFloat(math.Abs(count), 'f', -1, 64) + " nines"
}

// budgetWords gives a budget in minutes, rounded against the fleet.
func budgetWords(b timeline.Budget) string {
	if left := b.Left(); left < 0 {
		return minutes((-left + minuteTenth - 1).Truncate(minuteTenth)) + " over budget"
	}
	return minutes(b.Left()) + " of " + minutes(b.Allowed) + " left"
}

const minuteTenth = 6 * time.Second

func minutes(d time.Duration) string {
	return strconv.FormatFloat(float64(d/minuteTenth)/10, 'f', -1, 64) + "\u00a0min"
}

// budgetLeft is the share that remains, in percent.
func budgetLeft(b timeline.Budget) float64 {
	if b.Left() <= 0 {
		return 0
	}
	return 100 * float64(b.Left()) / float64(b.Allowed)
}

func budgetTone(b timeline.Budget) view.Tone {
	switch {
	case b.Left() < 0:
		return view.Down
	case b.Left() < b.Allowed/4:
		return view.Degraded
	}
	return view.Up
}

// dependencies are the fleets that one relies on, directly or through others.
type dependencies struct {
	fleets []*figures
	// elsewhere counts those that are not on this page, and so are neither named nor counted.
	elsewhere int
	// product is the fleet's availability times theirs.
	product string
}

func (r *rendering) dependencies(f *figures) dependencies {
	var d dependencies
	uptimes := []timeline.Uptime{f.recent}
	names := slices.Clone(f.Config.DependsOn)
	for seen := map[string]bool{f.Config.Name: true}; len(names) > 0; names = names[1:] {
		if seen[names[0]] {
			continue
		}
		seen[names[0]] = true
		if other := view.FleetNamed(r.Page, names[0]); other != nil {
			figures := r.figures(other)
			d.fleets = append(d.fleets, figures)
			uptimes = append(uptimes, figures.recent)
			names = append(names, other.Config.DependsOn...)
		} else {
			d.elsewhere++
		}
	}
	d.product = product(uptimes)
	return d
}

// product multiplies exactly, and rounds down as Uptime.Percent does.
func product(uptimes []timeline.Uptime) string {
	const steps = 1000
	available := big.NewInt(100 * steps)
	known := big.NewInt(1)
	for _, u := range uptimes {
		if u.Known() == 0 {
			return u.String()
		}
		available.Mul(available, big.NewInt(int64(u.Available())))
		known.Mul(known, big.NewInt(int64(u.Known())))
	}
	return timeline.FormatPercent(float64(available.Quo(available, known).Int64()) / steps)
}

func days(d time.Duration) string { return fleet.Count(int(d/fleet.Day), "day") }

// ninesWords sets the nines promised beside those measured. 100% has no number of nines.
func ninesWords(slo float64, u timeline.Uptime) string {
	if slo >= 100 {
		return ""
	}
	if u.Down == 0 {
		return " (" + nines(slo) + ")"
	}
	percent, _ := u.Percent()
	return " (" + nines(slo) + "; " + nines(percent) + " measured)"
}

func windowWords(w statusjson.Window) string {
	switch w.Length {
	case 0:
		return "All time"
	case fleet.Day:
		return "24 hours"
	}
	return days(w.Length)
}
