package aggregator

import (
	"slices"
	"sync"
	"time"

	"ajar/fleet"
	"ajar/fleet/snapshot"
	"ajar/fleet/watch"
	"ajar/store"
)

type shownFleet struct {
	from  *fleetState
	shown *snapshot.Fleet
	// expires is when time alone may have changed it.
	expires fleet.Instant
	// domains lists the fleet's, which is worth working out only once for each revision.
	domains func() []string
}

// refreshEvery is how often figures move on when no round does it for them.
const refreshEvery = 10 * time.Second

// announcedAhead is how far ahead pages show maintenance, and maxWindows how much of it.
const announcedAhead, maxWindows = 7 * fleet.Day, 20

func (a *Aggregator) showFleet(state *fleetState, now fleet.Instant) *snapshot.Fleet {
	last := a.pages.fleets[state.ID]
	if last.from == state && now < last.expires && now >= last.expires.Add(-refreshEvery) {
		return last.shown
	}
	config := state.Fleet.Fleet
	standing := state.standing
	expires := now.Add(refreshEvery)
	// current reports whether the round after the one with that end is still within its deadline.
	current := func(end fleet.Instant) bool {
		lapses := end.Add(2 * config.Interval)
		if a.Fence() == 0 {
			lapses = lapses.Add(3 * tick) // the leaseholder's verdict takes a moment to get here
		}
		if now <= lapses {
			expires = min(expires, lapses+1)
		}
		return now <= lapses
	}
	shown := &snapshot.Fleet{ID: state.ID, Config: config, Verdict: state.verdict, Timeline: state.timeline, Until: now}
	shown.Latency = extended(state.latency, []store.LatencyStep{standing.Latency}, now)
	if round := standing.Round; round.End != 0 {
		shown.Round = round
		shown.Checked = max(round.Start, min(state.Since, round.End))
		shown.Lapsed = !current(round.End) || round.Start > now.Add(2*watch.ClockSkew)
		if !shown.Lapsed {
			shown.State = state.verdict.State
			shown.Until = min(now, state.timeline.End())
		}
	}
	if config.Timer != nil {
		shown.Signals = standing.Signals()
		shown.Due = config.Timer.Due(max(standing.CheckedIn, standing.Failed, standing.Excused, state.Since))
	} else {
		for _, name := range a.pages.regions {
			shown.Regions = append(shown.Regions, snapshot.Region{Name: name, Reporting: current(standing.Reported[name])})
		}
	}
	windows := state.windows(state.Revision, now, now.Add(announcedAhead))
	shown.Maintenance = slices.Clone(windows[:min(len(windows), maxWindows)])
	for _, window := range shown.Maintenance {
		expires = min(expires, window.End)
		if window.Start > now {
			expires = min(expires, window.Start)
		}
	}
	if last.shown == nil || last.shown.Config != config {
		last.domains = sync.OnceValue(config.Domains)
	}
	shown.Domains = a.mirror.registrationsOf(last.domains)
	a.pages.fleets[state.ID] = shownFleet{from: state, shown: shown, expires: expires, domains: last.domains}
	return shown
}

func (m *mirror) registrationsOf(domains func() []string) (known []fleet.Registration) {
	if len(m.registrations) == 0 {
		return nil
	}
	for _, domain := range domains() {
		if registration, found := m.registrations[domain]; found {
			known = append(known, registration)
		}
	}
	return known
}
