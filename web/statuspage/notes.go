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
	// ahead marks trouble to come, which must not be taken for the cause of the present.
	ahead bool
}

func (n note) urgency() int {
	if n.ahead {
		return view.Up.Urgency()
	}
	return n.tone.Urgency()
}

// notes gathers every fleet's notes, the gravest first and new timers' last.
func (r *renderer) notes(o overview) []note {
	var all, waiting []note
	for _, f := range o.fleets {
		tone := view.FleetTone(r.Page, f.FleetStatus)
		if len(o.fleets) > 1 && tone == view.Unknown && f.AwaitsFirstCheckIn() {
			waiting = append(waiting, note{tone: tone, text: o.withFleetName(f, view.Doors(f.FleetStatus)+".")})
			continue
		}
		needsWords := tone == view.Unknown || tone == view.Down && len(r.doorNotes(f.FleetStatus)) == 0
		if len(o.fleets) > 1 && !view.Declared(f.FleetStatus) && needsWords {
			all = append(all, note{tone: tone, text: o.withFleetName(f, view.Doors(f.FleetStatus)+".")})
		}
		for _, n := range r.fleetNotes(f.FleetStatus) {
			n.text = o.withFleetName(f, n.text)
			all = append(all, n)
		}
	}
	slices.SortStableFunc(all, func(a, b note) int { return cmp.Compare(a.urgency(), b.urgency()) })
	return append(all, waiting...)
}

func (r *renderer) fleetNotes(f *snapshot.FleetStatus) []note {
	notes := append(r.windowNotes(f), r.troubleNotes(f)...)
	if f.Paused != 0 {
		text := "Monitoring has been paused since " + r.clock(f.Paused, dateMinuteLayout) + "."
		notes = append(notes, note{tone: view.Paused, text: text})
	}
	if view.Declared(f) {
		notes = slices.Insert(notes, 0, note{tone: view.Tone(f.ShownState().String()), text: view.DeclaredNote(f)})
	}
	return notes
}

func (r *renderer) troubleNotes(f *snapshot.FleetStatus) []note {
	if f.State.Available() {
		return slices.Concat(closedNotes(f), r.hostNotes(f), r.doorNotes(f), r.brownoutNotes(f),
			untestedNotes(f), r.expiryNotes(f))
	}
	if f.State != fleet.Down {
		return nil
	}
	notes := append(r.doorNotes(f), untestedNotes(f)...)
	if f.Verdict.HalfOpen() {
		notes = append(notes, note{tone: view.Down, text: fleet.HalfOpenNote})
	}
	return notes
}

func (r *renderer) expiryNotes(f *snapshot.FleetStatus) (notes []note) {
	if certificates := f.Verdict.PublicCertificates(); len(certificates) > 0 {
		c := certificates[0]
		tone := view.CertificateTone(r.Page, f, c.Certificate)
		if tone == view.Down || tone == view.Degraded && !f.Config.CertWarning.ShortLived(c.Certificate) {
			text := "A certificate " + c.Condition(r.At) + ", on " + hostList(f, c.Hosts) + "."
			notes = append(notes, note{tone: tone, text: text, ahead: tone != view.Down})
		}
	}
	if slices.ContainsFunc(f.Domains, func(d fleet.Registration) bool { return d.Expiring(r.At) }) {
		notes = append(notes, note{tone: view.Degraded, text: "A domain's registration needs renewing.", ahead: true})
	}
	return notes
}

func closedNotes(f *snapshot.FleetStatus) []note {
	var notes []note
	for _, p := range f.Verdict.Paths {
		if p.State == fleet.Down {
			text := "There is no way in through " + pathName(f, p.Path) + "."
			notes = append(notes, note{tone: view.Down, text: text})
		}
	}
	if lockedOut := f.Verdict.RegionsWith(fleet.Closed); len(lockedOut) > 0 {
		notes = append(notes, note{tone: view.Down, text: "There is no way in from " + fleet.List(lockedOut) + "."})
	}
	return notes
}

func untestedNotes(f *snapshot.FleetStatus) []note {
	var notes []note
	for _, path := range f.Verdict.UntestedPaths() {
		text := "No region can test " + pathName(f, path) + ", so the verdict leaves it out."
		notes = append(notes, note{tone: view.Unknown, text: text})
	}
	return notes
}

func pathName(f *snapshot.FleetStatus, path fleet.Path) string {
	if path.Kind == fleet.ByProtocol && path.Name == string(fleet.SMTP) {
		return "the mail path (SMTP)"
	}
	if path.Kind == fleet.ByProvider {
		path.Name = f.PublicProvider(path.Name)
	}
	return path.String()
}

func (r *renderer) hostNotes(f *snapshot.FleetStatus) []note {
	var down []string
	for _, host := range f.Verdict.Hosts {
		if host.State == fleet.Down && !host.Standby && view.HostTone(r.Page, f, host) == view.Down {
			down = append(down, f.PublicName(host.Name))
		}
	}
	var notes []note
	if len(down) == 1 {
		notes = append(notes, note{tone: view.Degraded, text: "Host " + down[0] + " is down."})
	} else if len(down) > 1 {
		notes = append(notes, note{tone: view.Degraded, text: "Hosts " + fleet.List(down) + " are down."})
	}
	return notes
}

// brownoutNotes are about trouble that leaves doors open.
func (r *renderer) brownoutNotes(f *snapshot.FleetStatus) []note {
	var notes []note
	add := func(holds bool, text string) {
		if holds {
			notes = append(notes, note{tone: view.Degraded, text: text})
		}
	}
	add(f.Flaky, "Some requests are failing at the first attempt.")
	for _, host := range f.Lagging {
		add(r.forDashboard, "Host "+host+" is far slower than the others.")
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
	regionsByText := map[string][]string{}
	for _, region := range slices.Sorted(maps.Keys(blind)) {
		slices.Sort(blind[region])
		text := blindText(slices.Compact(blind[region]))
		regionsByText[text] = append(regionsByText[text], region)
	}
	var clauses []string
	for _, text := range slices.Sorted(maps.Keys(regionsByText)) {
		subject := fleet.List(regionsByText[text])
		if len(regionsByText[text]) > 1 {
			subject = "each of " + subject
		}
		clauses = append(clauses, subject+" "+text)
	}
	return clauses
}

// silentRegions report on none of the fleets. Each fleet's grid names those silent on it alone.
func (o overview) silentRegions() []string {
	heard := map[string]bool{}
	for _, f := range o.fleets {
		for _, region := range f.Regions {
			if !region.Excused {
				heard[region.Name] = heard[region.Name] || region.Reporting
			}
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(heard)), func(region string) bool { return heard[region] })
}

// stateText never gives a stale state as the present one.
func (r *renderer) stateText(tone view.Tone) string {
	if r.Stale {
		return "Last known: " + strings.ToLower(tone.Word())
	}
	return tone.Word()
}
