package terminal

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"ajar/fleet"
)

// cause is what doors in the same trouble share.
type cause struct {
	tone tone
	// what completes "3 doors ...".
	what string
	// gist is the detail less whatever is particular to one door.
	gist string
}

var address = regexp.MustCompile(`(\d+\.\d+\.\d+\.\d+|\[?[[:xdigit:]]*:[[:xdigit:]:]*:[[:xdigit:]]*]?)(:\d+)?`)

func causeOf(f *fleet.Fleet, d *fleet.DoorVerdict) (cause, bool) {
	switch {
	case d.State == fleet.Closed:
		return cause{bad, "closed at " + string(d.Stage), gistOf(d)}, true
	case d.State == fleet.Untested:
		return cause{unsure, "not tested, as this machine " + d.Blindness.Reason(), ""}, true
	case d.DeadAddress:
		return cause{caution, "open with a dead address", gistOf(d)}, true
	case d.Slow:
		return cause{caution, "open but slower than " + f.SlowAfter.String(), ""}, true
	}
	return cause{}, false
}

func gistOf(d *fleet.DoorVerdict) string {
	return strings.NewReplacer(d.Door.Name, "", fleet.IPv4.String(), "", fleet.IPv6.String(), "").Replace(address.ReplaceAllString(d.Detail, ""))
}

// doorTroubles has one item for each cause: closed doors first, and the widest cause first.
func doorTroubles(f *fleet.Fleet, v *fleet.Verdict) []item {
	var causes []cause
	doors := map[cause][]*fleet.DoorVerdict{}
	for i := range v.Doors {
		if c, troubled := causeOf(f, &v.Doors[i]); troubled {
			doors[c] = append(doors[c], &v.Doors[i])
			if len(doors[c]) == 1 {
				causes = append(causes, c)
			}
		}
	}
	slices.SortStableFunc(causes, func(a, b cause) int { return cmp.Compare(len(doors[b]), len(doors[a])) })
	var items []item
	for _, t := range []tone{bad, caution, unsure} {
		var section []item
		for _, c := range causes {
			if c.tone != t {
				continue
			}
			section = append(section, item{})
			if len(section) <= maxItems {
				section[len(section)-1] = troubleItem(v, c, doors[c])
			}
		}
		items = append(items, shortened(section, "reason")...)
	}
	return items
}

func troubleItem(v *fleet.Verdict, c cause, doors []*fleet.DoorVerdict) item {
	it := item{tone: c.tone, text: fmt.Sprintf("%s %s: %s", fleet.Count(len(doors), "door"), c.what, describe(v, doors))}
	first := doors[0]
	if first.Detail != "" && (c.tone != unsure || !strings.Contains(first.Detail, first.Blindness.Reason())) {
		it.evidence = []string{first.Detail}
		if slices.ContainsFunc(doors, func(d *fleet.DoorVerdict) bool { return d.Detail != first.Detail }) {
			it.evidence[0] = "for example, " + first.Detail
		}
	}
	if first.Remembered {
		it.aside = "Silence on port 25 counts because a mail server has greeted this machine before."
	}
	return it
}

// blindSpots says what the untested doors do not: that a whole path went unseen, or DNS did.
func blindSpots(v *fleet.Verdict) []item {
	var items []item
	if slices.Contains(v.UntestedPaths(), fleet.Path{Kind: fleet.ByProtocol, Name: string(fleet.SMTP)}) {
		items = append(items, item{tone: unsure, text: "The mail path could not be tested from here, so this says nothing about mail."})
	}
	if v.HalfOpen() {
		items = append(items, item{tone: caution, text: fleet.HalfOpenNote})
	}
	if slices.ContainsFunc(v.Regions, func(r fleet.RegionVerdict) bool { return slices.Contains(r.Blindness, fleet.NoDirectDNS) }) {
		items = append(items, item{tone: unsure, text: "This machine " + fleet.NoDirectDNS.Reason() + ", so it used its own resolver and would not notice one provider failing, or broken DNSSEC that it lets through."})
	}
	return items
}
