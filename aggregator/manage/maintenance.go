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

// Scope picks what maintenance is for. With hosts and no fleet, it takes in every fleet that
// has one of them. With neither, it is the only fleet.
type Scope struct {
	Fleet string
	Hosts []string
}

const (
	// longestWindow keeps a slip of the hand from muting a fleet for good.
	longestWindow = 7 * fleet.Day
	// windowMemory outlasts any report that could still arrive for a past window.
	windowMemory = 90 * fleet.Day
	mostWindows  = 1000
)

// StartMaintenance starts a window now, and returns the names of the fleets that it is in.
func (d Desk) StartMaintenance(ctx context.Context, scope Scope, title string, length time.Duration) (names []string, err error) {
	if err := d.need(store.Editor); err != nil {
		return nil, err
	}
	if length < time.Second || length > longestWindow {
		return nil, refusal.Invalid("Maintenance lasts from 1 s to %s.", fleet.Lasting(longestWindow))
	}
	if err := checkTitle(title); err != nil {
		return nil, err
	}
	now := fleet.At(d.Now())
	return d.editWindows(ctx, "maintenance.start", scope, func(f *store.Fleet, hosts []string) bool {
		f.Windows = append(f.Windows, fleet.Window{Title: title, Start: now, End: now.Add(length), Hosts: hosts})
		return true
	})
}

// EndMaintenance ends now what StartMaintenance began, and returns the names of the fleets
// that it was in. With no hosts, it ends all of a fleet's windows. Ending nothing is no
// error, so that a deploy that outlasted its window does not fail at its last step.
func (d Desk) EndMaintenance(ctx context.Context, scope Scope) ([]string, error) {
	now := fleet.At(d.Now())
	return d.editWindows(ctx, "maintenance.end", scope, func(f *store.Fleet, hosts []string) (ended bool) {
		for i, window := range f.Windows {
			others := slices.DeleteFunc(slices.Clone(window.Hosts), func(host string) bool { return slices.Contains(hosts, host) })
			if window.End <= now || len(hosts) > 0 && len(others) == len(window.Hosts) {
				continue
			}
			if len(hosts) > 0 && len(others) > 0 {
				f.Windows = append(f.Windows, fleet.Window{Title: window.Title, Start: now, End: window.End, Hosts: others})
			}
			f.Windows[i].End, ended = now, true
		}
		return ended
	})
}

func (d Desk) editWindows(ctx context.Context, action string, scope Scope, edit func(f *store.Fleet, hosts []string) bool) (names []string, err error) {
	subject := printable.Line(strings.TrimSpace(scope.Fleet+" "+strings.Join(scope.Hosts, " ")), MostTitleBytes)
	err = d.edit(ctx, store.Editor, action, subject, func(setup *store.Setup) error {
		fleets, err := scope.fleets(slices.Clone(setup.Fleets))
		for _, f := range fleets {
			f.Windows = slices.DeleteFunc(slices.Clone(f.Windows), func(w fleet.Window) bool { return w.End < d.now().Add(-windowMemory) })
			if edit(&f, scope.hostsIn(f.Fleet)) {
				setup.Fleets[setup.Find(f.Fleet.Name)].Windows = f.Windows[max(0, len(f.Windows)-mostWindows):]
				names = append(names, f.Fleet.Name)
			}
		}
		return err
	})
	return names, err
}

func (s Scope) fleets(all []store.Fleet) ([]store.Fleet, error) {
	if s.Fleet != "" {
		f, err := findFleet(all, s.Fleet)
		if err != nil {
			return nil, err
		}
		all = []store.Fleet{f}
	}
	if len(s.Hosts) == 0 {
		if len(all) != 1 {
			return nil, refusal.Invalid("Say which fleet or host the maintenance is for.")
		}
		return all, nil
	}
	for _, host := range s.Hosts {
		if !slices.ContainsFunc(all, func(f store.Fleet) bool { return slices.Contains(s.hostsIn(f.Fleet), host) }) {
			return nil, refusal.NotFound("There is no host %q. Name it as the status page does, and name the fleet too for a mail exchanger.", host)
		}
	}
	return slices.DeleteFunc(all, func(f store.Fleet) bool { return len(s.hostsIn(f.Fleet)) == 0 }), nil
}

// hostsIn returns those of the scope's hosts that a fleet has. Only DNS knows a fleet's mail
// exchangers, so a fleet with mail that is asked for by name is believed to have any full name.
func (s Scope) hostsIn(f *fleet.Fleet) []string {
	endpoints, _ := f.Endpoints() // a stored fleet has been checked
	return slices.DeleteFunc(slices.Clone(s.Hosts), func(host string) bool {
		declared := slices.ContainsFunc(f.Hosts, func(h fleet.Host) bool { return h.Name == host })
		return !declared && !slices.ContainsFunc(endpoints, func(e fleet.Endpoint) bool {
			return e.Host == host || e.MX && s.Fleet != "" && strings.Contains(host, ".")
		})
	})
}
