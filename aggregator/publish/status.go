package publish

import (
	"slices"
	"time"

	"ajar/fleet"
	"ajar/fleet/snapshot"
	"ajar/fleet/watch"
	"ajar/store"
	"ajar/store/mirror"
)

// shownFleet is the status that was last built for a fleet, and what is kept to build the next.
type shownFleet struct {
	source *mirror.FleetState
	status *snapshot.FleetStatus
	// expires is when time alone may have changed the status.
	expires fleet.Instant

	coming comingWindows
	// domains are those of domainsOf, and are worked out once for each revision.
	domains   []string
	domainsOf *fleet.Fleet
}

// showFleet returns a fleet's status, which is the same pointer as last time if nothing has changed.
func (p *Publisher) showFleet(b build, f *mirror.FleetState) *snapshot.FleetStatus {
	shown := p.fleets[f.ID]
	if shown == nil {
		shown = &shownFleet{}
		p.fleets[f.ID] = shown
	}
	defer func() { p.fleetExpiry.Set(f.ID, shown.expires) }()
	clockWentBack := b.now < shown.expires.Add(-refreshInterval)
	regions := b.state.Voters(f)
	sameName := func(shown snapshot.Region, region store.Region) bool { return shown.Name == region.Name }
	declared := snapshot.Declare(b.state.Orgs.Get(f.Org).Declaring, f.ID)
	if shown.source == f && b.now < shown.expires && !clockWentBack && shown.status.Declared == declared &&
		slices.EqualFunc(shown.status.Regions, regions, sameName) {
		return shown.status
	}
	shown.source = f
	shown.expires = b.now.Add(refreshInterval)
	shown.status = &snapshot.FleetStatus{
		ID:          f.ID,
		Config:      f.Fleet,
		Verdict:     f.Verdict,
		Timeline:    f.Counted,
		Until:       b.now,
		Ledger:      f.Ledger,
		Tally:       f.Standing.Attempts,
		Latency:     f.Latency,
		LatencySums: f.Standing.Latency,
		Discounted:  f.Discounted,
		Declared:    declared,
	}
	shown.status.FormerNames = f.FormerNames
	delay := p.Delay
	if b.held.HasOrg(f.Org) {
		delay = 0
	}
	shown.addJudged(b.now, p.Delay)
	shown.addRounds(b.now, delay, regions)
	shown.addMaintenance(b.now)
	shown.addRegistrations(b.state.Registrations)
	shown.addPause(b.now)
	return shown.status
}

// nextDeadline is when the verdict on the round after the one with that end is overdue.
func (s *shownFleet) nextDeadline(end fleet.Instant, delay time.Duration) fleet.Instant {
	return end.Add(2*s.source.Fleet.Interval + delay)
}

// isAhead reports whether a round was judged under a clock that has since been set back.
func isAhead(round fleet.Round, now fleet.Instant) bool {
	return round.Start > now.Add(2*watch.ClockSkew)
}

func (s *shownFleet) addJudged(now fleet.Instant, delay time.Duration) {
	standing := s.source.Standing
	if standing.Round.End == 0 || isAhead(standing.Round, now) {
		return
	}
	judged := snapshot.Judged{
		State:     s.source.Verdict.State,
		Flaky:     standing.Watch.FlakySince() != 0,
		Lagging:   standing.Watch.LaggingHosts(),
		Disagrees: standing.Watch.Disagreement.Stands(),
		Expires:   s.nextDeadline(standing.Round.End, delay),
	}
	if judged.Flaky {
		judged.State = judged.State.WhileFlaky()
	}
	s.status.Judged = judged
}

// addRounds says how the fleet stands, and whether its rounds and each region's still come in time.
func (s *shownFleet) addRounds(now fleet.Instant, delay time.Duration, regions []store.Region) {
	f := s.source
	standing := f.Standing
	status := s.status
	// onTime reports whether the round after the one with that end is still within its deadline.
	onTime := func(end fleet.Instant) bool {
		deadline := s.nextDeadline(end, delay)
		if now <= deadline {
			s.expires = min(s.expires, deadline+1)
		}
		return now <= deadline
	}
	if round := standing.Round; round.End != 0 {
		status.Round = round
		status.Checked = max(round.Start, min(f.Since, round.End))
		status.Lapsed = !onTime(round.End) || isAhead(round, now)
		if !status.Lapsed {
			status.State = status.Judged.State
			status.Lagging = status.Judged.Lagging
			status.Flaky = status.Judged.Flaky
			status.Until = min(now, f.Timeline.End())
		}
	}
	if timer := f.Fleet.Timer; timer != nil {
		status.Signals = standing.Signals()
		status.Due = timer.Due(max(standing.CheckedIn, standing.Failed, standing.Excused, f.Since))
		return
	}
	for _, region := range regions {
		shown := snapshot.Region{Name: region.Name, Reporting: onTime(standing.Reported[region.Name])}
		shown.Excused = !shown.Reporting && onTime(f.Since)
		status.Regions = append(status.Regions, shown)
	}
}

func (s *shownFleet) addMaintenance(now fleet.Instant) {
	s.coming.update(s.source, now)
	s.status.Maintenance = s.coming.windows
	s.expires = min(s.expires, s.coming.until)
}

func (s *shownFleet) addRegistrations(registrations map[string]fleet.Registration) {
	if len(registrations) == 0 {
		return
	}
	if s.domainsOf != s.source.Fleet {
		s.domainsOf = s.source.Fleet
		s.domains = s.domainsOf.Domains()
	}
	for _, domain := range s.domains {
		if registration, found := registrations[domain]; found {
			s.status.Domains = append(s.status.Domains, registration)
		}
	}
}
