package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"ajar/fleet"
	"ajar/fleet/snapshot"
	"ajar/fleet/timeline"
	"ajar/store"
)

// weeklyTrouble is how many outages a fleet usually has in a year.
const weeklyTrouble = 52

// estate is the size of an installation with a past.
type estate struct {
	shape shape
	// The fleets are shared out among the organisations, the first of which is the operator's.
	fleets, orgs int
	// outages is how often each fleet was in trouble in the last year.
	outages int
	// operators is added to the operator's file.
	operators string
	// largest is the file of one more organisation, or empty.
	largest string
}

// establish fills a site, starts it, and has every fleet judged once.
func (r *run) establish(kind database, e estate, args ...string) *reporters {
	s := r.newSite(kind).addRegions(len(regionNames))
	s.load(e.shape.file(e.fleets/e.orgs, 30*time.Second) + e.operators)
	for i := 1; i < e.orgs; i++ {
		s.addTenant(fmt.Sprintf("team-%d", i), e.shape, e.fleets/e.orgs)
	}
	if e.largest != "" {
		s.addOrg("largest", e.largest)
	}
	everything, err := s.db.ChangesSince(context.Background(), store.Position{})
	r.check(err)
	for some := range slices.Chunk(everything.Fleets, 100) {
		var history store.Changes
		for _, f := range some {
			e.invent(&history, f.Revision)
		}
		r.check(s.db.AddHistory(context.Background(), history))
	}
	regions := s.serve(args...).newReporters(e.shape)
	regions.reportPast(0)
	return regions
}

func (s *site) addTenant(slug string, kind shape, fleets int) {
	kind.spec = strings.ReplaceAll(kind.spec, "NAME", "NAME-"+slug)
	s.addOrg(slug, kind.file(fleets, 30*time.Second))
}

func (s *site) addOrg(slug, file string) {
	config := s.parse(slug+".yaml", file)
	org, err := s.db.AddOrg(context.Background(), slug, slug)
	s.check(err)
	s.check(s.db.Edit(context.Background(), org, founded, func(setup *store.Setup) error {
		setup.Replace(config, false)
		setup.Pages[0].Private = false
		return nil
	}))
}

// invent adds a fleet's year. Of twenty outages, fifteen are a round in which a host was down,
// four are a host's outage with an incident, and one is an outage of the whole fleet.
func (e estate) invent(history *store.Changes, f fleet.Revision) {
	var outcomes [allDown + 1]*timeline.Outcome
	for c := range outcomes {
		report := fleet.Report{
			Revision: f.Number,
			Region:   regionNames[0],
			Findings: e.shape.findings(f.Fleet, condition(c)),
		}
		outcomes[c] = timeline.NewOutcome(fleet.Judge(f.Fleet, []fleet.Report{report}))
	}
	const year = 365 * fleet.Day
	now := fleet.At(time.Now())
	share := year / time.Duration(e.outages)
	spans := timeline.Timeline{{Start: now.Add(-year), End: now, Outcome: outcomes[well]}}
	for i := range e.outages {
		start := now.Add(-year + time.Duration(i)*share + rand.N(share/2))
		outage := timeline.Span{Start: start, End: start.Add(f.Fleet.Interval), Outcome: outcomes[hostDown]}
		if kind := i % 20; kind < 5 {
			host := f.Fleet.Hosts[0].Name
			outage.End = outage.End.Add(time.Minute + rand.N(min(time.Hour, share/3)))
			if kind == 0 {
				outage.Outcome = outcomes[allDown]
				host = ""
			}
			incident := fleet.NewIncident(f.ID, host, start, outage.Outcome.Cause)
			incident.End = outage.End
			history.Incidents = append(history.Incidents, store.Incident{Org: f.Org, Incident: incident})
		}
		spans = spans.Overwrite(outage)
	}
	for _, span := range spans {
		history.Spans = append(history.Spans, store.Of[timeline.Span]{Fleet: f.ID, Value: span})
	}
	var steps []snapshot.LatencySums
	for ago := fleet.Day - snapshot.LatencyStep; ago > 0; ago -= snapshot.LatencyStep {
		step := snapshot.NewLatencySums(now.Add(-ago))
		for _, region := range regionNames {
			step.Regions = append(step.Regions, snapshot.LatencySum{
				Region: region,
				Sum:    30 * timings(1)[0].Total(),
				Rounds: 30,
			})
		}
		steps = append(steps, step)
	}
	day := snapshot.Latencies{}.With(steps...)
	history.Latencies = append(history.Latencies, store.Of[*snapshot.Latencies]{Fleet: f.ID, Value: &day})
}
