package statuspage

import (
	"math"
	"math/big"
	"slices"

	"ajar/fleet"
	"ajar/fleet/explain"
	"ajar/fleet/snapshot"
	"ajar/fleet/timeline"
	"ajar/web/view"
)

// analysis is what has to fail, beside what independent hosts would have given.
type analysis struct {
	explain.Analysis
	// independent is empty unless two or more hosts have a figure.
	independent string
}

func newAnalysis(f *snapshot.FleetStatus) analysis {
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
		certain := flawless >= min(f.Config.Need, len(availabilities))
		a.independent = probabilityText(explain.Independent(availabilities, f.Config.Need), certain)
	}
	return a
}

func (a analysis) hint() string {
	if len(a.SinglePoints) == 0 {
		return ""
	}
	return fleet.Count(len(a.SinglePoints), "single point")
}

// probabilityText rounds down. Floats reach 1 long before certainty does, so the caller says which it is.
func probabilityText(p float64, certain bool) string {
	const steps = 1e5 // for each percent: hosts together reach more nines than a fleet is measured to
	if certain {
		return timeline.FormatPercent(100)
	}
	return timeline.FormatPercent(min(math.Floor(p*100*steps), 100*steps-1) / steps)
}

// dependencies are the fleets that one relies on, directly or through others.
type dependencies struct {
	fleets []*figures
	// elsewhere counts those that are not on this page, and so are neither named nor counted.
	elsewhere int
	// product is the fleet's availability times theirs.
	product string
}

func (r *renderer) dependencies(f *figures) dependencies {
	var d dependencies
	uptimes := []timeline.Uptime{f.recent}
	names := slices.Clone(f.Config.DependsOn)
	seen := map[string]bool{f.Config.Name: true}
	for i := 0; i < len(names); i++ { // names grows as dependencies are found
		name := names[i]
		if seen[name] {
			continue
		}
		seen[name] = true
		other := view.FleetNamed(r.Page, name)
		if other == nil {
			d.elsewhere++
			continue
		}
		figures := r.figures(other)
		d.fleets = append(d.fleets, figures)
		uptimes = append(uptimes, figures.recent)
		names = append(names, other.Config.DependsOn...)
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
