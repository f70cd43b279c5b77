package check

import (
	"cmp"
	"fmt"
	"slices"

	"ajar/fleet"
	"ajar/prober"
)

func warnings(v *fleet.Verdict) []item {
	var items []item
	for _, w := range slices.Concat(v.AgreeWarnings(), v.Warnings) {
		items = append(items, item{tone: caution, text: w.Detail})
	}
	return truncate(items, "warning")
}

func agreements(v *fleet.Verdict) (items []item) {
	for _, c := range v.Compare(nil) {
		if !c.Differs() && c.Holdings[0].Value != fleet.NoValue {
			items = append(items, item{tone: good, text: c.String() + "."})
		}
	}
	return truncate(items, "value")
}

// answers quotes the first few of the failing servers.
func answers(c prober.Check) (items []item) {
	const maxQuoted = 3
	for _, answer := range c.Answers[:min(len(c.Answers), maxQuoted)] {
		i := slices.IndexFunc(c.Verdict.Doors, func(d fleet.DoorVerdict) bool { return d.Door.ID() == answer.Door })
		if said := answer.Excerpt(); i >= 0 && said != "" {
			items = append(items, item{tone: neutral, text: c.Verdict.Doors[i].Describe().Title() + " said: " + said})
		}
	}
	return items
}

func certificates(f *fleet.Fleet, v *fleet.Verdict, now fleet.Instant) []item {
	var items []item
	byDayAndName := func(a, b fleet.Sighting) int {
		return cmp.Or(cmp.Compare(a.DaysLeft(now), b.DaysLeft(now)), cmp.Compare(a.Subject(), b.Subject()))
	}
	for _, c := range slices.SortedStableFunc(slices.Values(v.Certificates), byDayAndName) {
		it := item{tone: good, text: fmt.Sprintf("The %s %s.", c.Title(), c.Condition(now))}
		if f.CertWarning.Expiring(c.Certificate, now) {
			it.tone = caution
		}
		if c.Left(now) < 0 || c.Revoked != 0 {
			it.tone = bad
		}
		facts := "Valid until " + c.NotAfter.Time().Format("2 Jan 2006 15:04 MST")
		if c.Issuer != "" {
			facts += "; from " + c.Issuer
		}
		if len(v.Hosts) > 1 && len(c.Hosts) > 0 {
			facts += "; on " + fleet.List(c.Hosts)
		}
		it.footnote = facts + "."
		items = append(items, it)
	}
	return truncate(items, "certificate")
}

// maxItems keeps a list within a screen or two.
const maxItems = 12

func truncate(items []item, noun string) []item {
	if len(items) <= maxItems {
		return items
	}
	rest := fleet.Count(len(items)-maxItems, "more "+noun)
	return append(items[:maxItems], item{tone: neutral, text: "And " + rest + "; --json has them all."})
}
