package statuspage

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"ajar/aggregator/snapshot"
	"ajar/fleet"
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
		for _, n := range r.fleetNotes(f.Fleet) {
			all = append(all, note{tone: n.tone, text: o.naming(f, n.text)})
		}
	}
	slices.SortStableFunc(all, func(a, b note) int { return cmp.Compare(a.tone.Urgency(), b.tone.Urgency()) })
	return all
}

func (r *rendering) fleetNotes(f *snapshot.Fleet) []note {
	if !f.State.Available() {
		if f.State == fleet.Down {
			return untestedNotes(f)
		}
		return nil
	}
	notes := slices.Concat(closedNotes(f), untestedNotes(f), r.hostNotes(f))
	if len(f.Verdict.Certificates) > 0 {
		c := f.Verdict.Certificates[0].Certificate
		if tone := view.CertificateTone(r.Page, f, c); tone != view.Up && !f.Config.CertWarning.ShortLived(c) || tone == view.Down {
			notes = append(notes, note{tone, "A certificate " + c.Expiry(r.At) + "."})
		}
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
	limits := map[string][]string{}
	add := func(region, words string) {
		if !slices.Contains(limits[region], words) {
			limits[region] = append(limits[region], words)
		}
	}
	for _, f := range o.fleets {
		for _, region := range f.Regions {
			if !region.Reporting {
				add(region.Name, o.silence(region.Name))
			}
		}
		for _, region := range f.Verdict.Regions {
			for _, kind := range region.Blindness {
				if !f.Lapsed {
					add(region.Name, kind.Reason())
				}
			}
		}
	}
	var sentences []string
	for _, region := range slices.Sorted(maps.Keys(limits)) {
		sentences = append(sentences, region+" "+fleet.List(limits[region]))
	}
	return strings.Join(sentences, "; ")
}

func (o overview) silence(region string) string {
	if slices.ContainsFunc(o.fleets, func(f *figures) bool {
		return slices.Contains(f.Regions, snapshot.Region{Name: region, Reporting: true})
	}) {
		return "is not reporting on every service"
	}
	return "is not reporting"
}

// stateWords never gives a stale state as the present one.
func (r *rendering) stateWords(tone view.Tone) string {
	if r.Stale {
		return "Last known: " + strings.ToLower(tone.Word())
	}
	return tone.Word()
}
