package main

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"ajar/fleet"
	"ajar/fleet/wire"
	"ajar/prober/region"
	"ajar/test/rig"
)

// reporters stand in for a site's probers. They speak the real protocol, with made-up findings.
type reporters struct {
	*site
	links      []region.Link
	assignment *wire.Assignment
	fleets     []*reported
	// stored counts the reports that were acknowledged.
	stored atomic.Int64
}

// reported is a fleet, with its encoded findings in each condition.
type reported struct {
	fleet.Revision
	doors    int
	findings [allDown + 1][]byte
	// dead takes all of it down.
	dead atomic.Bool
}

// sighting is a report to be made.
type sighting struct {
	fleet     *reported
	round     fleet.Round
	condition condition
}

func (s sighting) report() wire.Report {
	return wire.Report{
		Fleet:    s.fleet.ID,
		Revision: s.fleet.Number,
		Round:    s.round,
		Timings:  wire.EncodeTimings(timings(s.fleet.doors)),
	}
}

// in gives the fleet a dead host in ten rounds of every thousand, so that judging has changes to record and announce.
func (f *reported) in(round fleet.Round) sighting {
	if f.dead.Load() {
		return sighting{f, round, allDown}
	}
	if number := int64(round.Start) / round.Length().Milliseconds(); (number+int64(f.ID)*37)%1000 < 10 {
		return sighting{f, round, hostDown}
	}
	return sighting{f, round, well}
}

func (s *site) newReporters(kind shape) *reporters {
	r := &reporters{site: s}
	for _, token := range s.tokens {
		link, assignment := s.awaitAssignment(token)
		r.links = append(r.links, link)
		r.assignment = assignment
	}
	for _, revision := range r.assignment.Fleets {
		f := &reported{Revision: revision, doors: kind.doors}
		for c := range f.findings {
			f.findings[c] = wire.EncodeFindings(kind.findings(revision.Fleet, condition(c)))
		}
		r.fleets = append(r.fleets, f)
	}
	return r
}

func (s *site) awaitAssignment(token string) (link region.Link, assignment *wire.Assignment) {
	link, err := region.NewHTTPLink([]string{s.server.URL}, token, false)
	s.check(err)
	rig.Await(s, "an assignment", func() bool {
		// it fails until the database has been read
		assignment, _, _ = link.Assignment(context.Background(), "", current)
		return assignment != nil
	})
	return link, assignment
}

// upload sends one region's reports, and returns once they are stored.
func (r *reporters) upload(link region.Link, sightings []sighting) error {
	for batch := range slices.Chunk(sightings, wire.MaxUploadReports) {
		upload := &wire.Upload{Installation: r.assignment.Installation}
		places := map[*byte]int{}
		for _, s := range batch {
			findings := s.fleet.findings[s.condition]
			place, known := places[&findings[0]]
			if !known {
				place = len(upload.Findings)
				places[&findings[0]] = place
				upload.Findings = append(upload.Findings, findings)
			}
			report := s.report()
			report.Findings = place
			upload.Reports = append(upload.Reports, report)
		}
		receipt, err := link.Upload(context.Background(), upload, 0)
		if err != nil {
			return err
		}
		if len(receipt.Refused) > 0 {
			return fmt.Errorf("a report was refused: %s", receipt.Refused[0].Reason)
		}
		r.stored.Add(int64(len(batch)))
	}
	return nil
}

// fromEachRegion runs work for all regions at once.
func (r *reporters) fromEachRegion(work func(region.Link) error) error {
	var group errgroup.Group
	for _, link := range r.links {
		group.Go(func() error { return work(link) })
	}
	return group.Wait()
}

// uploadSpacing is a busy prober's.
const uploadSpacing = 100 * time.Millisecond

// reportLive has each region report every round of those fleets that starts after from, as it starts,
// until ctx ends or it is past to. A region that falls behind skips nothing.
func (r *reporters) reportLive(ctx context.Context, fleets []*reported, from, to fleet.Instant) error {
	return r.fromEachRegion(func(link region.Link) error {
		next := make([]fleet.Round, len(fleets))
		for i, f := range fleets {
			next[i] = f.RoundAt(from).Next()
		}
		defer r.keepPolling(link)()
		ticker := time.NewTicker(uploadSpacing)
		defer ticker.Stop()
		for now := from; now < to && ctx.Err() == nil; {
			now = min(fleet.At(time.Now()), to)
			var due []sighting
			for i, f := range fleets {
				for ; next[i].Start <= now; next[i] = next[i].Next() {
					due = append(due, f.in(next[i]))
				}
			}
			if err := r.upload(link, due); err != nil || now == to {
				return err
			}
			<-ticker.C
		}
		return nil
	})
}

// keepPolling asks for the assignment as often as a prober does.
func (r *reporters) keepPolling(link region.Link) (stop func()) {
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		version := r.assignment.Version
		for ; ctx.Err() == nil; time.Sleep(2 * time.Second) {
			if changed, _, _ := link.Assignment(ctx, version, current); changed != nil {
				version = changed.Version
			}
		}
	}()
	return stop
}

// current is a prober of this version.
var current = wire.Caller{Features: fleet.AllFeatures}

// keepReporting reports live in the background until the case ends, or stop is called.
func (r *reporters) keepReporting(fleets []*reported) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	now := fleet.At(time.Now())
	ended := make(chan error, 1)
	go func() { ended <- r.reportLive(ctx, fleets, now, now.Add(time.Hour)) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			r.Errorf("reporting: %v", err)
		}
	})
	r.Cleanup(stop)
	return stop
}

// reportPast has each region report the rounds of the last so long.
func (r *reporters) reportPast(length time.Duration) {
	now := fleet.At(time.Now())
	r.report(pastRounds(r.fleets, now.Add(-length), now))
}

// report returns once the sightings have been sent by each region, and judged.
func (r *reporters) report(sightings []sighting) {
	r.check(r.fromEachRegion(func(link region.Link) error { return r.upload(link, sightings) }))
	r.awaitJudging()
}

// pastRounds lists the fleets' rounds between two instants, oldest first. They must share an interval.
func pastRounds(fleets []*reported, from, to fleet.Instant) (past []sighting) {
	interval := fleets[0].Fleet.Interval
	for at := from; at <= to; at = at.Add(interval) {
		for _, f := range fleets {
			past = append(past, f.in(f.RoundAt(at)))
		}
	}
	return past
}
