package statuspage

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"ajar/fleet"
	"ajar/fleet/snapshot"
	"ajar/web/view"
)

// note is something that the verdict alone would hide.
type note struct {
	tone view.Tone
	text string
}

// notes gathers every fleet's notes, the gravest first.
func (r *rendering) notes(o overview) []note {
	var all []note
	for _, f := range o.fleets {
		if tone := view.FleetTone(r.Page, f.Fleet); len(o.fleets) > 1 && (tone == view.Down || tone == view.Unknown) {
			all = append(all, note{tone: tone, text: o.naming(f, view.Doors(f.Fleet)+".")})
		}
		for _, n := range r.fleetNotes(f.Fleet) {
			all = append(all, note{tone: n.tone, text: o.naming(f, n.text)})
		}
	}
	slices.SortStableFunc(all, func(a, b note) int { return cmp.Compare(a.tone.Urgency(), b.tone.Urgency()) })
	return all
}

func (r *rendering) fleetNotes(f *snapshot.Fleet) []note {
	if !f.State.Available() {
		if f.State == fleet.Down && f.Verdict.HalfOpen() {
			return append(untestedNotes(f), note{view.Down, fleet.HalfOpenNote})
		}
		if f.State == fleet.Down {
			return untestedNotes(f)
		}
		return nil
	}
	notes := slices.Concat(closedNotes(f), untestedNotes(f), r.hostNotes(f))
	if len(f.Verdict.Certificates) > 0 {
		c := f.Verdict.Certificates[0].Certificate
		if tone := view.CertificateTone(r.Page, f, c); tone != view.Up && !f.Config.CertWarning.ShortLived(c) || tone == view.Down {
			notes = append(notes, note{tone, "A certificate " + c.Condition(r.At) + "."})
		}
	}
	if slices.ContainsFunc(f.Domains, func(d fleet.Registration) bool { return d.Expiring(r.At) }) {
		notes = append(notes, note{view.Degraded, "A domain's registration needs renewing."})
	}
	return notes
}

func closedNotes(f *snapshot.Fleet) []note {
	var notes []note
	for _, p := range f.Verdict.Paths {
		if p.State == fleet.Down {
			notes = append(notes, note{view.Down, "There is no way in through " + pathName(f, p.Path) + "."})
		}
	}
	if lockedOut := f.Verdict.RegionsWith(fleet.Closed); len(lockedOut) > 0 {
		notes = append(notes, note{view.Down, "There is no way in from " + fleet.List(lockedOut) + "."})
	}
	return notes
}

func untestedNotes(f *snapshot.Fleet) []note {
	var notes []note
	for _, path := range f.Verdict.UntestedPaths() {
		notes = append(notes, note{view.Unknown, "No region can test " + pathName(f, path) + ", so the verdict leaves it out."})
	}
	return notes
}

func pathName(f *snapshot.Fleet, path fleet.Path) string {
	if path.Kind == fleet.ByProtocol && path.Name == string(fleet.SMTP) {
		return "the mail path (SMTP)"
	}
	path.Name = f.PublicName(path.Name)
	return path.String()
}

func (r *rendering) hostNotes(f *snapshot.Fleet) []note {
	var down []string
	for _, host := range f.Verdict.Hosts {
		if host.State == fleet.Down && !host.Standby && view.HostTone(r.Page, f, host) == view.Down {
			down = append(down, f.PublicName(host.Name))
		}
	}
	var notes []note
	if len(down) == 1 {
		notes = append(notes, note{view.Degraded, "Host " + down[0] + " is down."})
	} else if len(down) > 1 {
		notes = append(notes, note{view.Degraded, "Hosts " + fleet.List(down) + " are down."})
	}
	if f.State == fleet.Degraded && slices.ContainsFunc(f.Verdict.Doors, func(d fleet.DoorVerdict) bool { return d.Slow }) {
		notes = append(notes, note{view.Degraded, "Some doors are answering slowly."})
	}
	return notes
}

// blindSpots says which regions are silent and what the others cannot see.
func (o overview) blindSpots() string {
	var clauses []string
	if silent := o.silentRegions(); len(silent) > 0 {
		clauses = append(clauses, "no reports are arriving from "+fleet.List(silent))
	}
	blind := map[string][]fleet.Blindness{}
	for _, f := range o.fleets {
		for _, region := range f.Verdict.Regions {
			if !f.Lapsed && len(region.Blindness) > 0 {
				blind[region.Name] = append(blind[region.Name], region.Blindness...)
			}
		}
	}
	return strings.Join(append(clauses, blindClauses(blind)...), "; ")
}

// blindClauses has one clause for the regions that lack the same things.
func blindClauses(blind map[string][]fleet.Blindness) []string {
	alike := map[string][]string{}
	for _, region := range slices.Sorted(maps.Keys(blind)) {
		slices.Sort(blind[region])
		words := blindWords(slices.Compact(blind[region]))
		alike[words] = append(alike[words], region)
	}
	var clauses []string
	for _, words := range slices.Sorted(maps.Keys(alike)) {
		subject := fleet.List(alike[words])
		if len(alike[words]) > 1 {
			subject = "each of " + subject
		}
		clauses = append(clauses, subject+" "+words)
	}
	return clauses
}

// silentRegions report on none of the fleets. Each fleet's grid names those silent on it alone.
func (o overview) silentRegions() []string {
	heard := map[string]bool{}
	for _, f := range o.fleets {
		for _, region := range f.Regions {
			heard[region.Name] = heard[region.Name] || region.Reporting
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(heard)), func(region string) bool { return heard[region] })
}

// stateWords never gives a stale state as the present one.
func (r *rendering) stateWords(tone view.Tone) string {
	if r.Stale {
		return "Last known: " + strings.ToLower(tone.Word())
	}
	return tone.Word()
}
