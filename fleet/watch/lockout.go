package watch

import (
	"fmt"
	"slices"

	"ajar/fleet"
)

// trackLockout updates State.LockedOut, and gives the round's signal for fleet.partial.
// The silence or blindness of a region that last had no way in is no recovery.
func (w *Watch) trackLockout(v *fleet.Verdict) signal {
	if w.State.LockoutRevoked(w.Regions) {
		w.EndLockout()
	}
	revoked := func(region string) bool { return !slices.Contains(w.Regions, region) }
	open := v.RegionsWith(fleet.Open)
	lockedOut := fleet.Without(w.State.LockedOut, func(region string) bool {
		return slices.Contains(open, region) || revoked(region)
	})
	w.State.LockedOut = lockedOut
	if !v.State.Available() {
		return noSignal
	}
	closed := slices.DeleteFunc(v.RegionsWith(fleet.Closed), revoked)
	switch {
	case len(closed) > 0:
		w.State.LockedOut = slices.Compact(slices.Sorted(slices.Values(append(lockedOut, closed...))))
		return bad
	case len(lockedOut) > 0:
		return noSignal
	}
	return good
}

// LockoutRevoked reports whether some regions had no way in, and none of them is left among those given.
func (s *State) LockoutRevoked(regions []string) bool {
	remains := func(region string) bool { return slices.Contains(regions, region) }
	return len(s.LockedOut) > 0 && !slices.ContainsFunc(s.LockedOut, remains)
}

// EndLockout ends fleet.partial once every region that was locked out has been revoked or left out.
func (w *Watch) EndLockout() {
	key := Subject{Type: fleet.FleetPartial}.key()
	alarm := w.State.Alarms[key]
	if alarm.Announced {
		regions := fleet.List(w.State.LockedOut)
		w.emit(fleet.FleetReachable, fleet.EventData{
			Summary: fmt.Sprintf("%s is no longer probed from %s, which had no way in.", w.title(), regions),
			Notes:   []string{"The alarm has ended because every such region has been revoked or left out."},
			Ending:  fleet.EndRevoked,
			Since:   alarm.Since.Time(),
			Until:   w.Now.Time(),
		}, "")
	}
	delete(w.State.Alarms, key)
	w.State.LockedOut = nil
}
