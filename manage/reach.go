package manage

import (
	"context"
	"net/netip"
	"slices"

	"ajar/fleet"
	"ajar/internal/guard"
	"ajar/store"
)

// ReachWarning says what to do if a fleet has an address that its regions will refuse to probe, or else is empty.
func (c Caller) ReachWarning(ctx context.Context, name string) string {
	o, err := c.Overview(ctx)
	if err != nil {
		return "" // its first round will say the same
	}
	f, err := o.Fleet(name)
	if err != nil {
		return ""
	}
	return c.reachWarning(o, f.Config)
}

// addWarnings gives a warning to each fleet that a plan adds or changes, if it needs one.
func (c Caller) addWarnings(o Overview, plan Plan, fleets []store.FleetRecord) {
	after := byName(fleets)
	for i, change := range plan {
		if change.Kind == "fleet" && change.After != "" {
			plan[i].Warning = c.reachWarning(o, after[change.Name].Fleet)
		}
	}
}

// reachWarning looks nothing up, so a name that leads to a private address is found only by a round.
func (c Caller) reachWarning(o Overview, f *fleet.Fleet) string {
	isOwn := func(r store.Region) bool { return !r.Shared() && slices.Contains(f.Regions, r.Name) }
	allowed := guard.Guard{Allow: c.AllowNet, Private: slices.ContainsFunc(o.Regions, isOwn)}
	endpoints, _ := f.Endpoints() // the fleet has been checked
	for _, e := range endpoints {
		if address, err := netip.ParseAddr(e.DialName()); err == nil && allowed.Check(address) != nil {
			return address.String() + " is a private or reserved address, so it will not be probed." +
				fleet.Forbidden.Advice()
		}
	}
	return ""
}
