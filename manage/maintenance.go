package manage

import (
	"context"
	"slices"
	"strings"
	"time"

	"ajar/fleet"
	"ajar/internal/printable"
	"ajar/internal/refusal"
	"ajar/store"
)

// MaintenanceScope picks what maintenance is for. With hosts and no fleet, it takes in every fleet that
// has one of them. With neither, it is the only fleet.
type MaintenanceScope struct {
	Fleet string
	Hosts []string
}

const (
	// maxWindowLength keeps a slip of the hand from muting a fleet for good.
	maxWindowLength = 7 * fleet.Day
	// windowRetention outlasts any report that could still arrive for a past window.
	windowRetention = 90 * fleet.Day
	// maxWindows bounds what a fleet keeps, counting a window once for each of its hosts.
	maxWindows = 1000
	maxHosts   = 100
	// maxNameBytes is the length of the longest name in DNS.
	maxNameBytes = 253
)

// StartMaintenance starts a window now, and returns the names of the fleets that it is in.
func (c Caller) StartMaintenance(
	ctx context.Context, scope MaintenanceScope, title string, length time.Duration,
) ([]string, error) {
	if err := c.need(store.Editor); err != nil {
		return nil, err
	}
	if length < time.Second || length > maxWindowLength {
		return nil, refusal.Invalid("Maintenance lasts from 1 s to %s.", fleet.FormatDuration(maxWindowLength))
	}
	if err := checkTitle(title); err != nil {
		return nil, err
	}
	start := func(f *store.FleetRecord, hosts []string, now fleet.Instant) bool {
		f.Windows = append(f.Windows, fleet.Window{Title: title, Start: now, End: now.Add(length), Hosts: hosts})
		return true
	}
	return c.editWindows(ctx, "maintenance.start", scope, start)
}

// EndMaintenance ends now what StartMaintenance began with the same scope, and returns the names
// of the fleets that it was in. A whole fleet's windows and its hosts' own end apart. Ending nothing
// is no error, so that a deploy that outlasted its window does not fail at its last step.
func (c Caller) EndMaintenance(ctx context.Context, scope MaintenanceScope) ([]string, error) {
	return c.editWindows(ctx, "maintenance.end", scope, endWindows)
}

// endWindows is the windowEdit that ends the hosts' maintenance, or with no hosts the whole fleet's.
// A window's other hosts go on in a new one.
func endWindows(f *store.FleetRecord, hosts []string, now fleet.Instant) (ended bool) {
	inScope := func(host string) bool { return slices.Contains(hosts, host) }
	for i, window := range f.Windows {
		wholeFleet := len(hosts) == 0 && len(window.Hosts) == 0
		if window.End <= now || !wholeFleet && !slices.ContainsFunc(window.Hosts, inScope) {
			continue
		}
		others := slices.DeleteFunc(slices.Clone(window.Hosts), inScope)
		if len(others) > 0 {
			f.Windows = append(f.Windows, fleet.Window{Title: window.Title, Start: now, End: window.End, Hosts: others})
		}
		f.Windows[i].End = now
		ended = true
	}
	return ended
}

// EndWindow ends now the one window of a fleet that has that start and those hosts, if it is still under way.
func (c Caller) EndWindow(ctx context.Context, fleetName string, start fleet.Instant, hosts []string) error {
	end := func(f *store.FleetRecord, _ []string, now fleet.Instant) bool {
		for i, w := range f.Windows {
			if w.Start == start && w.End > now && slices.Equal(w.Hosts, hosts) {
				f.Windows[i].End = now
				return true
			}
		}
		return false
	}
	_, err := c.editWindows(ctx, "maintenance.end", MaintenanceScope{Fleet: fleetName}, end)
	return err
}

// windowEdit changes a fleet's windows for those of its hosts that are in scope, and reports whether it did.
type windowEdit func(f *store.FleetRecord, hosts []string, now fleet.Instant) bool

func (c Caller) editWindows(
	ctx context.Context, action string, scope MaintenanceScope, edit windowEdit,
) (names []string, err error) {
	if len(scope.Hosts) > maxHosts {
		return nil, refusal.Invalid("Name at most %d hosts at once.", maxHosts)
	}
	subject := printable.Line(strings.TrimSpace(scope.Fleet+" "+strings.Join(scope.Hosts, " ")), MaxTitleBytes)
	err = c.edit(ctx, store.Editor, action, subject, func(setup *store.Setup) error {
		now := c.now() // the edit may have waited for its turn
		fleets, err := scope.fleets(slices.Clone(setup.Fleets))
		if err != nil {
			return err
		}
		expired := func(w fleet.Window) bool { return w.End < now.Add(-windowRetention) }
		for _, f := range fleets {
			f.Windows = slices.DeleteFunc(slices.Clone(f.Windows), expired)
			changed := edit(&f, scope.hostsIn(f.Fleet), now)
			if !changed {
				continue
			}
			kept, fits := trimWindows(f.Windows, now)
			if !fits {
				return refusal.Conflict("Fleet %s has too many windows under way. End some first.", f.Fleet.Name)
			}
			setup.Fleets[setup.Find(f.Fleet.Name)].Windows = kept
			names = append(names, f.Fleet.Name)
		}
		return nil
	})
	return names, err
}

// trimWindows drops past windows, oldest first, until the rest fit within maxWindows.
func trimWindows(windows fleet.Windows, now fleet.Instant) (kept fleet.Windows, fits bool) {
	excess := -maxWindows
	for _, w := range windows {
		excess += max(1, len(w.Hosts))
	}
	for _, w := range windows {
		if excess > 0 && w.End <= now {
			excess -= max(1, len(w.Hosts))
		} else {
			kept = append(kept, w)
		}
	}
	return kept, excess <= 0
}

func (s MaintenanceScope) fleets(all []store.FleetRecord) ([]store.FleetRecord, error) {
	if s.Fleet != "" {
		f, err := findFleet(all, s.Fleet)
		if err != nil {
			return nil, err
		}
		all = []store.FleetRecord{f}
	}
	if len(s.Hosts) == 0 {
		if len(all) != 1 {
			return nil, refusal.Invalid("Say which fleet or host the maintenance is for.")
		}
		return all, nil
	}
	var found []string
	all = slices.DeleteFunc(all, func(f store.FleetRecord) bool {
		hosts := s.hostsIn(f.Fleet)
		found = append(found, hosts...)
		return len(hosts) == 0
	})
	for _, host := range s.Hosts {
		if !slices.Contains(found, host) {
			return nil, refusal.NotFound("There is no host %.253q. "+
				"Name it as the status page does, and name the fleet too for a mail exchanger.", host)
		}
	}
	return all, nil
}

// hostsIn returns those of the scope's hosts that a fleet has. Only DNS knows a fleet's mail
// exchangers, so a fleet with mail that is asked for by name is believed to have any full name.
func (s MaintenanceScope) hostsIn(f *fleet.Fleet) []string {
	endpoints, _ := f.Endpoints() // a stored fleet has been checked
	return slices.DeleteFunc(slices.Clone(s.Hosts), func(host string) bool {
		declared := slices.ContainsFunc(f.Hosts, func(h fleet.Host) bool { return h.Name == host })
		return !declared && !slices.ContainsFunc(endpoints, func(e fleet.Endpoint) bool {
			return e.Host == host || e.MX && s.Fleet != "" && strings.Contains(host, ".") && len(host) <= maxNameBytes
		})
	})
}
