package watch

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"ajar/fleet"
)

func hasPrivateAddress(d *fleet.DoorVerdict) bool {
	return slices.ContainsFunc(d.Addresses, func(text string) bool {
		address, err := netip.ParseAddr(text)
		return err == nil && fleet.IsPrivate(address)
	})
}

// maxReached is more regions than a fleet can have at once. Past it, the earliest are forgotten.
const maxReached = 200

// trackPrivate adds to State.ReachedPrivate.
func (w *Watch) trackPrivate(v *fleet.Verdict) {
	for i := range v.Doors {
		d := &v.Doors[i]
		if !hasPrivateAddress(d) {
			continue
		}
		for region, view := range d.Views {
			if view.State == fleet.Open {
				w.State.ReachedPrivate = fleet.AppendNew(slices.Clip(w.State.ReachedPrivate), v.Regions[region].Name)
			}
		}
	}
	w.State.ReachedPrivate = w.State.ReachedPrivate[max(len(w.State.ReachedPrivate)-maxReached, 0):]
}

// RegionsAdvice points to `regions:` when a private address is open from some regions, and closed from
// others that have never reached one of the fleet's. Otherwise it is empty. It is for members only.
func (s *State) RegionsAdvice(v *fleet.Verdict) string {
	var inside, outside []string
	for i := range v.Doors {
		d := &v.Doors[i]
		isOpen := func(view fleet.View) bool { return view.State == fleet.Open }
		if !hasPrivateAddress(d) || !slices.ContainsFunc(d.Views, isOpen) {
			continue
		}
		for region, view := range d.Views {
			name := v.Regions[region].Name
			if isOpen(view) {
				inside = fleet.AppendNew(inside, name)
			} else if view.State == fleet.Closed && !slices.Contains(s.ReachedPrivate, name) {
				outside = fleet.AppendNew(outside, name)
			}
		}
	}
	if len(outside) == 0 {
		return ""
	}
	return fmt.Sprintf("A private address is open from %s, and has never been reached from %s. "+
		"If it cannot be, give the fleet `regions: [%s]`.",
		fleet.List(inside), fleet.List(outside), strings.Join(inside, ", "))
}
