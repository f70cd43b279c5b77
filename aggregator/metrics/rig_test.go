package metrics_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"ajar/aggregator"
	"ajar/aggregator/metrics"
	"ajar/fleet"
	"ajar/fleet/wire"
	"ajar/store"
	ft "ajar/test/fleettest"
)

const interval = 10 * time.Second

// rig is real aggregators on a real database, with a clock and three regions that the test works.
type rig struct {
	t           testing.TB
	db          *store.Store
	now         fleet.Instant
	aggregators []*aggregator.Aggregator
	regions     []store.Region
	maxSeries   int
	// retime, if it is set, changes each door's timing.
	retime func(fleet.Door, *fleet.Timing)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newRig(t testing.TB, db *store.Store, fleets ...*fleet.Fleet) *rig {
	r := &rig{t: t, db: db, now: 1_798_891_200_000, maxSeries: metrics.DefaultMaxSeries}
	must(db.Migrate(t.Context()))
	for _, name := range []string{"aws", "gcp", "hetzner"} {
		must(db.AddRegion(t.Context(), 0, name, r.now))
	}
	r.regions = must(db.Regions(t.Context()))
	r.join(db).UseFile(aggregator.File{Config: &fleet.Config{Fleets: fleets}, Deliberate: true})
	r.step()
	return r
}

func (r *rig) clock() time.Time { return r.now.Time() }

func (r *rig) join(db *store.Store) *aggregator.Aggregator {
	a := aggregator.New(aggregator.Options{
		Store: db, Name: fmt.Sprint(len(r.aggregators)), Now: r.clock, Log: slog.New(slog.DiscardHandler),
		Retention: aggregator.DefaultRetention,
	})
	r.aggregators = append(r.aggregators, a)
	return a
}

// step goes round twice, so that each aggregator has seen what the others judged.
func (r *rig) step() {
	for _, a := range slices.Concat(r.aggregators, r.aggregators) {
		if err := a.Step(r.t.Context()); err != nil {
			r.t.Fatal(err)
		}
	}
}

// assignment is a region's call for its fleets.
func (r *rig) assignment(region store.Region) *wire.Assignment {
	a := r.aggregators[0]
	a.Ingester.NoteCall(r.t.Context(), region, wire.Caller{}, netip.Addr{})
	return must(a.Assigner.Assignment(region, wire.Caller{}, ""))
}

// wait lets time pass with no report.
func (r *rig) wait(length time.Duration) {
	for until := r.now.Add(length); r.now < until; {
		r.now = min(until, r.now.Add(2*time.Second))
		r.step()
	}
}

// finder says what a region finds of a fleet, or nil if it sends no report.
type finder func(f *fleet.Fleet, region string) *fleet.Findings

func everywhere(faults ...ft.Fault) finder {
	return func(f *fleet.Fleet, _ string) *fleet.Findings { return ft.Findings(ft.Doors(f), faults...) }
}

// rounds plays so many, and ends an interval after the last reports.
func (r *rig) rounds(count int, find finder) {
	for range count {
		r.report(find)
		r.wait(interval)
	}
}

func (r *rig) report(find finder) {
	for i, region := range r.regions {
		assignment := r.assignment(region)
		for fleets := range slices.Chunk(assignment.Fleets, 200) {
			upload := &wire.Upload{Installation: assignment.Installation}
			for _, f := range fleets {
				findings := find(f.Fleet, region.Name)
				if findings == nil {
					continue
				}
				upload.Reports = append(upload.Reports, wire.Report{
					Fleet: f.ID, Revision: f.Number, Round: f.RoundAt(r.now), Findings: len(upload.Findings),
					Timings: wire.EncodeTimings(r.timings(i, findings)),
				})
				upload.Findings = append(upload.Findings, wire.EncodeFindings(findings))
			}
			must(r.aggregators[0].Ingester.Upload(r.t.Context(), region, upload, 0))
		}
	}
	r.step()
}

// timings gives a reply 100 ms for each place of the region's, and 1 ms for each of the door's, from one.
func (r *rig) timings(region int, findings *fleet.Findings) []fleet.Timing {
	const ms = time.Millisecond
	timings := make([]fleet.Timing, len(findings.Doors))
	for i, result := range findings.Doors {
		timings[i] = fleet.Timing{DNS: ms, Connect: 2 * ms, TLS: 3 * ms, Reply: time.Duration(100*(region+1)+i+1) * ms}
		if r.retime != nil {
			r.retime(result.Door, &timings[i])
		}
	}
	return timings
}

func (r *rig) handler(a *aggregator.Aggregator, db *store.Store) http.Handler {
	return metrics.Handler(metrics.Sources{
		Store: db, Publisher: a.Publisher, Holding: a.Judge.Holding, Accepted: a.Ingester.Accepted,
		Takeovers: a.Judge.Takeovers, MaxSeries: r.maxSeries, Now: r.clock,
	})
}

// scraped has the value of each series, by its name and labels as they are written.
type scraped struct {
	t      testing.TB
	series map[string]float64
}

func (r *rig) scrape() scraped { return r.scrapeOf(r.aggregators[0], r.db) }

// scrapeOf also holds the answer to the library's own rules, which refuse a series that is there twice.
func (r *rig) scrapeOf(a *aggregator.Aggregator, db *store.Store) scraped {
	r.t.Helper()
	response := httptest.NewRecorder()
	r.handler(a, db).ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	text := response.Body.String()
	if response.Code != http.StatusOK {
		r.t.Fatalf("the scrape gave %d: %s", response.Code, text)
	}
	parser := expfmt.NewTextParser(model.LegacyValidation)
	var families []*dto.MetricFamily
	for _, family := range must(parser.TextToMetricFamilies(strings.NewReader(text))) {
		families = append(families, family)
	}
	must(prometheus.Gatherers{metrics.Series(families)}.Gather())

	s := scraped{t: r.t, series: map[string]float64{}}
	for line := range strings.Lines(text) {
		if cut := strings.LastIndex(line, " "); strings.HasPrefix(line, "ajar_") {
			var value float64
			must(fmt.Sscan(line[cut:], &value))
			s.series[line[:cut]] = value
		}
	}
	return s
}

// find takes a name without its prefix and then labels, like "door_open host=a region=aws".
func (s scraped) find(selector string) (values []float64) {
	words := strings.Fields(selector)
	for series, value := range s.series {
		name, labels, _ := strings.Cut(series, "{")
		lacks := func(word string) bool {
			return !strings.Contains(","+labels, ","+strings.Replace(word, "=", `="`, 1)+`"`)
		}
		if name == "ajar_"+words[0] && !slices.ContainsFunc(words[1:], lacks) {
			values = append(values, value)
		}
	}
	return values
}

// want checks that so many series match, and that each has the value.
func (s scraped) want(selector string, count int, value float64) {
	s.t.Helper()
	got := s.find(selector)
	if !slices.Equal(got, slices.Repeat([]float64{value}, count)) {
		s.t.Errorf("%s is %v, want %d of %v", selector, got, count, value)
	}
}

func (s scraped) wantCount(selector string, count int) {
	s.t.Helper()
	if got := len(s.find(selector)); got != count {
		s.t.Errorf("%s has %d series, want %d", selector, got, count)
	}
}

func (r *rig) addTenant(slug string, fleets ...*fleet.Fleet) {
	org := must(r.db.AddOrg(r.t.Context(), slug, slug))
	err := r.db.Edit(r.t.Context(), org, r.now, func(setup *store.Setup) error {
		setup.Replace(&fleet.Config{Fleets: fleets}, false)
		return nil
	})
	if err != nil {
		r.t.Fatal(err)
	}
	r.step()
}
