package check

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"ajar/fleet"
	"ajar/fleet/explain"
	"ajar/prober"
)

// Options say how to print.
type Options struct {
	Colour bool
	// Width is the terminal's, in columns. Zero means 80.
	Width int
	Now   fleet.Instant
	// Explain adds what has to fail.
	Explain bool
}

// Print writes each fleet's verdict, its doors, and why any of them is not open.
func Print(w io.Writer, checks []prober.Check, o Options) {
	p := newPrinter(o)
	for i, c := range checks {
		if i > 0 {
			p.blank()
		}
		if c.Fleet.Paused {
			text := titleOf(c.Fleet) + " is paused: it was not probed"
			p.paragraph(0, neutral.mark, neutral.colour, text, bold)
			continue
		}
		p.verdict(c.Fleet, c.Verdict)
		p.maintenance(c, o.Now)
		p.grid(c)
		p.section(slices.Concat(doorProblems(c.Fleet, c.Verdict), answers(c), coverageNotes(c.Verdict),
			warnings(c.Verdict), agreements(c.Verdict)))
		p.section(certificates(c.Fleet, c.Verdict, o.Now))
		if o.Explain {
			p.analysis(explain.Analyse(c.Fleet, c.Verdict))
		}
	}
	p.summary(checks, o.Now)
	_, _ = io.WriteString(w, p.text.String()) // with nowhere to print, the exit code still tells
}

// summary repeats what needs attention, once there are enough fleets for it to have scrolled away.
func (p *printer) summary(checks []prober.Check, now fleet.Instant) {
	const fewest = 4
	checks = fleet.Without(checks, func(c prober.Check) bool { return c.Fleet.Paused })
	if len(checks) < fewest {
		return
	}
	up := 0
	var items []item
	for _, c := range checks {
		name := titleOf(c.Fleet)
		state := c.Verdict.State
		if state != fleet.Up {
			items = append(items, item{tone: stateTones[state], text: fmt.Sprintf("%s is %s.", name, state)})
			continue
		}
		up++
		if n := len(c.Verdict.WarningsAt(c.Fleet.CertWarning, now)); n > 0 {
			items = append(items, item{tone: caution, text: name + " is up, with " + fleet.Count(n, "warning") + "."})
		}
	}
	p.blank()
	p.paragraph(0, "", plain, fmt.Sprintf("Fleets up: %d of %d", up, len(checks)), bold)
	for _, it := range items {
		p.item(it)
	}
}

func titleOf(f *fleet.Fleet) string { return cmp.Or(f.Title, f.Name) }

var stateTones = map[fleet.State]tone{
	fleet.Up:       good,
	fleet.Degraded: caution,
	fleet.Down:     bad,
	fleet.Unknown:  unsure,
}

func (p *printer) verdict(f *fleet.Fleet, v *fleet.Verdict) {
	name := titleOf(f)
	doors := fleet.Count(len(v.Doors), "door")
	text := fmt.Sprintf("%s is %s: %d of %s open", name, v.State, v.CountDoors(fleet.Open), doors)
	switch untested := v.CountDoors(fleet.Untested); {
	case v.State == fleet.Unknown:
		text = name + " is unknown: no door could be tested from this machine"
	case untested > 0:
		text += fmt.Sprintf(", %d not tested", untested)
	}
	t := stateTones[v.State]
	p.paragraph(0, t.mark, t.colour, text, bold)
	if margin := margin(f, v); margin != "" {
		p.paragraph(0, " ", plain, margin, plain)
	}
}

// maintenance names the file's windows behind what is closed.
func (p *printer) maintenance(c prober.Check, now fleet.Instant) {
	for _, w := range c.Verdict.Concerned(c.Fleet.Windows(now, now+1)) {
		p.paragraph(0, " ", plain, w.Describe(fleet.FormatTime(w.End.Time())), plain)
	}
}

// margin says how near the fleet is to going down, where the count of doors does not.
func margin(f *fleet.Fleet, v *fleet.Verdict) string {
	switch {
	case v.State == fleet.Down && v.CountDoors(fleet.Open) > 0:
		return fmt.Sprintf("It needs %s with an open door.", fleet.Count(f.Need, "host"))
	case !v.State.Available() || len(v.Hosts) < 2:
		return ""
	case v.Spare == 0:
		return "Clients can get in, but losing one more host would take it down."
	}
	return fmt.Sprintf("Clients can get in, and it could lose %s.", fleet.Count(v.Spare, "more host"))
}

func (p *printer) analysis(a explain.Analysis) {
	p.blank()
	p.paragraph(indent, "", plain, "What has to fail", bold)
	p.paragraph(indent, "", plain, a.Summary(), plain)
	for _, point := range a.SinglePoints {
		p.item(item{tone: caution, text: point.String()})
	}
	if len(a.Cuts) > 0 {
		p.paragraph(indent, "", plain, "Each line below is a set of failures that would take it down:", plain)
	}
	for _, cut := range a.Cuts {
		p.item(item{tone: neutral, text: cut.String()})
	}
	if a.More {
		p.paragraph(indent, "", plain, "There may be more such sets than are listed.", faint)
	}
	for _, note := range a.Notes {
		p.paragraph(indent, "", plain, note, faint)
	}
}
