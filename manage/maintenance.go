package manage

import (
	"context"
	"slices"
	"strings"
	"time"

	"ajar/fleet"
	"ajar/internal/refusal"
	"ajar/internal/xslices"
	"ajar/store"
)

// MaintenanceScope picks what maintenance is for. With hosts and no fleet, it takes in every fleet that
// has one of them. With neither, it is the only fleet.
type MaintenanceScope struct {
	Fleets []string
	Hosts  []string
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
	window, err := c.ScheduleMaintenance(ctx, NewWindow{MaintenanceScope: scope, Title: title, Length: length})
	return window.Fleets, err
}

// EndMaintenance ends now the windows made by hand that are under way in that scope, and returns the names
// of the fleets that they were in. A whole fleet's windows and its hosts' own end apart. Ending nothing
// is no error, so that a deploy that outlasted its window does not fail at its last step.
func (c Caller) EndMaintenance(ctx context.Context, scope MaintenanceScope) (names []string, err error) {
	err = c.edit(ctx, store.Editor, "maintenance.end", scope.subject(), func(setup *store.Setup) error {
		now := c.now() // the edit may have waited for its turn
		end := func(f *store.FleetRecord, hosts []string) bool { return endWindows(f, hosts, now) }
		names, err = editWindows(setup, scope, now, end)
		return err
	})
	return names, err
}

// endWindows ends the hosts' maintenance, or with no hosts the whole fleet's.
// A window's other hosts go on in a new one.
func endWindows(f *store.FleetRecord, hosts []string, now fleet.Instant) (ended bool) {
	inScope := func(host string) bool { return slices.Contains(hosts, host) }
	for i, window := range f.Windows {
		wholeFleet := len(hosts) == 0 && len(window.Hosts) == 0
		if window.Start > now || window.End <= now || !wholeFleet && !slices.ContainsFunc(window.Hosts, inScope) {
			continue
		}
		window.Start = now
		window.Hosts = fleet.Without(window.Hosts, inScope)
		if len(window.Hosts) > 0 {
			f.Windows = append(f.Windows, window)
		}
		f.Windows[i].End = now
		ended = true
	}
	return ended
}

// windowEdit changes a fleet's windows for those of its hosts that are in scope, and reports whether it did.
type windowEdit func(f *store.FleetRecord, hosts []string) bool

// editWindows returns the names of the fleets that it changed.
func editWindows(
	setup *store.Setup, scope MaintenanceScope, now fleet.Instant, edit windowEdit,
) (names []string, err error) {
	fleets, err := scope.fleets(setup.Fleets)
	if err != nil {
		return nil, err
	}
	expired := func(w fleet.Window) bool { return w.End < now.Add(-windowRetention) }
	isScheduled := func(w fleet.Window) bool { return w.Start > now }
	for _, f := range fleets {
		f.Windows = fleet.Without(f.Windows, expired)
		changed := edit(&f, scope.hostsIn(f.Fleet))
		if !changed {
			continue
		}
		kept, fits := trimWindows(f.Windows, now)
		if !fits || len(xslices.Filter(kept, isScheduled)) > maxScheduled {
			return nil, refusal.Conflict("Fleet %s has too many windows under way or scheduled. "+
				"End or cancel some first.", f.Fleet.Name)
		}
		setup.Fleets[setup.Find(f.Fleet.Name)].Windows = kept
		names = append(names, f.Fleet.Name)
	}
	return names, nil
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
	switch {
	case len(s.Hosts) > maxHosts:
		return nil, refusal.Invalid("Name at most %d hosts at once.", maxHosts)
	case len(s.Fleets)+len(s.Hosts) == 0 && len(all) != 1:
		return nil, refusal.Invalid("Say which fleet or host the maintenance is for.")
	}
	all, err := s.named(all)
	if err != nil || len(s.Hosts) == 0 {
		return all, err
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

// named returns a new list of the fleets that the scope names, or of all if it names none.
func (s MaintenanceScope) named(all []store.FleetRecord) (named []store.FleetRecord, err error) {
	if len(s.Fleets) == 0 {
		return slices.Clone(all), nil
	}
	for _, name := range xslices.Set(s.Fleets) {
		f, err := findFleet(all, name)
		if err != nil {
			return nil, err
		}
		named = append(named, f)
	}
	return named, nil
}

// hostsIn returns those of the scope's hosts that a fleet has. Only DNS knows a fleet's mail
// exchangers, so a fleet with mail that is asked for by name is believed to have any full name.
func (s MaintenanceScope) hostsIn(f *fleet.Fleet) []string {
	endpoints, _ := f.Endpoints() // a stored fleet has been checked
	return slices.DeleteFunc(slices.Clone(s.Hosts), func(host string) bool {
		declared := slices.ContainsFunc(f.Hosts, func(h fleet.Host) bool { return h.Name == host })
		return !declared && !slices.ContainsFunc(endpoints, func(e fleet.Endpoint) bool {
			mayBeExchanger := len(s.Fleets) > 0 && strings.Contains(host, ".") && len(host) <= maxNameBytes
			return e.Host == host || e.MX && mayBeExchanger
		})
	})
}
