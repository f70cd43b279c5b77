package aggregator_test

import (
	"log/slog"
	"net/netip"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"ajar/aggregator"
	"ajar/fleet"
	"ajar/fleet/snapshot"
	"ajar/fleet/timeline"
	"ajar/fleet/wire"
	"ajar/store"
	ft "ajar/test/fleettest"
	"ajar/test/storetest"
)

const interval = 2 * time.Second

// rig is a real aggregator on a real database, with a clock and probers that the test works.
type rig struct {
	t   *testing.T
	dir string
	db  *store.Store
	now fleet.Instant
	// clock is the aggregators', which shows now unless a test replaces it.
	clock func() time.Time
	a     *aggregator.Aggregator
	// peers are other aggregators that step whenever a does. One that is not running is nil.
	peers   []*aggregator.Aggregator
	config  *fleet.Config
	regions []store.Region
	// features are what each region's prober understands, by name. With none, it is of the first release.
	features map[string]fleet.Features
	// away are the regions that do not call.
	away         map[int]bool
	installation string
	fleets       []fleet.Revision
	// heard counts the alerts that expect has dealt with.
	heard int
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func trio() *fleet.Fleet { return ft.Fleet("trio", interval, "a", "b", "c") }

func newRig(t *testing.T, regions int, fleets ...*fleet.Fleet) *rig {
	r := &rig{t: t, dir: t.TempDir(), now: 1_798_891_200_000, away: map[int]bool{},
		config: &fleet.Config{
			Fleets: fleets,
			Alerts: []fleet.Destination{{Channel: fleet.Webhook, Address: "http://hook.test/"}},
		}}
	r.clock = func() time.Time { return r.now.Time() }
	storetest.Create(t, filepath.Join(r.dir, "ajar.db"))
	r.open()
	db := r.db
	for _, name := range []string{"aws", "gcp", "hetzner"}[:regions] {
		must(db.AddRegion(t.Context(), 0, name, r.now))
	}
	r.regions = must(db.Regions(t.Context()))
	r.restart()
	r.edit(func() {})
	if len(r.fleets) > 0 {
		r.toNextRound()
	}
	return r
}

func (r *rig) open() {
	db := must(store.OpenSQLite(filepath.Join(r.dir, "ajar.db")))
	r.t.Cleanup(func() { db.Close() })
	r.db = db
}

func (r *rig) newAggregator(name string) *aggregator.Aggregator {
	return aggregator.New(aggregator.Options{Store: r.db, Name: name, Now: func() time.Time { return r.clock() },
		Log: slog.New(slog.DiscardHandler), Retention: aggregator.DefaultRetention,
		CheckInFile: filepath.Join(r.dir, name)})
}

// restart replaces the aggregator as kill -9 and a new start would.
func (r *rig) restart() {
	r.a = r.newAggregator("first")
	r.step()
}

func (r *rig) useFile() {
	r.a.UseFile(aggregator.File{Config: r.config, Deliberate: true})
	r.step()
}

func (r *rig) edit(change func()) {
	change()
	r.useFile()
	assignment := r.call(r.regions[0])
	r.installation = assignment.Installation
	r.fleets = assignment.Fleets
}

func (r *rig) step() {
	r.t.Helper()
	for _, a := range append([]*aggregator.Aggregator{r.a}, r.peers...) {
		if a == nil {
			continue
		}
		if err := a.Step(r.t.Context()); err != nil {
			r.t.Fatal(err)
		}
	}
}

// call asks for a region's assignment, as its prober does.
func (r *rig) call(region store.Region) *wire.Assignment {
	caller := wire.Caller{Features: r.features[region.Name]}
	r.a.Ingester.NoteCall(r.t.Context(), region, caller, netip.Addr{})
	return must(r.a.Assigner.Assignment(region, caller, ""))
}

// poll has the regions call, as their probers do every few seconds.
func (r *rig) poll() {
	for i, region := range r.regions {
		if !r.away[i] {
			r.call(region)
		}
	}
}

// wait lets time pass with no report.
func (r *rig) wait(length time.Duration) {
	for until := r.now.Add(length); r.now < until; {
		r.now = min(until, r.now.Add(interval))
		r.poll()
		r.step()
	}
}

func (r *rig) current() fleet.Round { return r.fleets[0].RoundAt(r.now) }

func (r *rig) toNextRound() { r.wait(r.current().End.Sub(r.now)) }

func (r *rig) upload(region int, reports ...fleet.Report) wire.Receipt {
	upload := &wire.Upload{Installation: r.installation}
	for i, report := range reports {
		if report.Timings == nil {
			report.Timings = ft.Timings(len(report.Findings.Doors), 0)
		}
		upload.Findings = append(upload.Findings, wire.EncodeFindings(report.Findings))
		upload.Reports = append(upload.Reports,
			wire.Report{Fleet: report.Fleet, Revision: report.Revision, Round: report.Round,
				Findings: i, Timings: wire.EncodeTimings(report.Timings)})
	}
	return must(r.a.Ingester.Upload(r.t.Context(), r.regions[region], upload, 0))
}

// report is one of the first fleet's.
func (r *rig) report(round fleet.Round, findings *fleet.Findings) fleet.Report {
	return fleet.Report{Fleet: r.fleets[0].ID, Revision: r.fleets[0].Number, Round: round, Findings: findings}
}

func (r *rig) sees(faults ...ft.Fault) *fleet.Findings {
	return ft.Findings(ft.Doors(r.config.Fleets[0]), faults...)
}

// rounds plays rounds in which every region that is not away finds those faults.
func (r *rig) rounds(count int, faults ...ft.Fault) { r.roundsOf(count, r.sees(faults...)) }

// roundsOf plays rounds with those findings for each region. The last serve for any left over.
func (r *rig) roundsOf(count int, findings ...*fleet.Findings) {
	for range count {
		for i := range r.regions {
			if !r.away[i] {
				r.upload(i, r.report(r.current(), findings[min(i, len(findings)-1)]))
			}
		}
		r.step()
		r.toNextRound()
	}
}

// events lists the operator's alerts in the outbox, oldest first.
func (r *rig) events() []fleet.Event { return r.eventsOf(store.Operator) }

func (r *rig) eventsOf(org store.OrgID) (events []fleet.Event) {
	for _, delivery := range slices.Backward(must(r.db.Deliveries(r.t.Context(), org, 0, 1_000_000))) {
		events = append(events, delivery.Event)
	}
	return events
}

// expect checks the types of the alerts raised since it was last called, and returns them.
func (r *rig) expect(types string) []fleet.Event {
	r.t.Helper()
	events := r.events()[r.heard:]
	r.heard += len(events)
	var got []string
	for _, event := range events {
		got = append(got, string(event.Type))
	}
	if strings.Join(got, " ") != types {
		r.t.Fatalf("the alerts are %q, want %q: %+v", got, types, events)
	}
	return events
}

func (r *rig) shown() *snapshot.FleetStatus { return r.a.Publisher.Page("").Fleets[0] }

// uptime covers every round that has been judged.
func (r *rig) uptime(subject timeline.Subject) timeline.Uptime {
	line := r.shown().Timeline
	return line.Uptime(subject, 0, line.End())
}

func (r *rig) incidents() []fleet.Incident { return r.a.Publisher.Page("").Incidents }

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s is %v, want %v", what, got, want)
	}
}
