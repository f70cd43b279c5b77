package metrics_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"ajar/fleet"
	ft "ajar/test/fleettest"
	"ajar/test/storetest"
)

// limited counts the series that are held to the limit.
func (s scraped) limited() (count int) {
	neverCut := []string{"fleet_state", "doors", "ingest_lag_seconds", "fleet_maintenance"}
	for series := range s.series {
		if strings.Contains(series, `fleet="`) {
			count++
		}
	}
	for _, name := range neverCut {
		count -= len(s.find(name))
	}
	return count
}

func TestNoScrapePassesItsLimitAndEachSaysWhatItCut(t *testing.T) {
	promised := pair("promised")
	promised.SLO = 99
	promised.LatencySLO = 99
	promised.SlowAfter = interval
	r := newRig(t, storetest.Open(t), promised, pair("web"))
	r.addTenant("shop", pair("web"))
	r.rounds(2, everywhere())
	all := r.scrape().limited()
	for limit := 0; limit < all+100; limit += 37 {
		r.maxSeries = limit
		s := r.scrape()
		var cut float64
		for _, value := range s.find("series_cut") {
			cut += value
		}
		if shown := s.limited(); shown > limit || shown+int(cut) < all || shown == all && cut > 0 {
			t.Errorf("a limit of %d shows %d series of %d, and says that %v are cut", limit, shown, all, cut)
		}
		s.want("fleet_state state=up", 3, 1)
		if doors := len(s.find("door_open page=main fleet=web")); doors != 0 && doors != 48 {
			t.Errorf("a limit of %d shows %d of a fleet's 48 views", limit, doors)
		}
	}
}

// A series that its part's size does not count would let a scrape pass its limit.
func TestAPartsSizeCountsAllItsSeries(t *testing.T) {
	f := pair("web")
	f.SLO = 99
	f.LatencySLO = 99
	f.SlowAfter = interval
	f.AgreeWithin = interval
	r := newRig(t, storetest.Open(t), f)
	r.rounds(2, func(f *fleet.Fleet, _ string) *fleet.Findings {
		findings := ft.Findings(ft.Doors(f))
		findings.ShowsRetries = true
		return findings
	})
	all := r.scrape().limited()
	r.maxSeries = 0
	r.scrape().want("series_cut reason=limit", 1, float64(all))
}

func wide(name string, hosts int) *fleet.Fleet {
	names := make([]string, hosts)
	for i := range names {
		names[i] = fmt.Sprint("host", i)
	}
	return ft.Fleet(name, interval, names...)
}

func TestALargeOrganisationCrowdsOutNoSmallOne(t *testing.T) {
	r := newRig(t, storetest.Open(t), wide("first", 5), wide("second", 5))
	r.addTenant("shop", pair("web"))
	r.rounds(2, everywhere())
	r.maxSeries = 1200
	s := r.scrape()
	s.wantCount("door_duration_seconds page=shop", 4*48)
	s.want("series_cut page=shop", 1, 0)
	s.want("door_open page=main", 2*120, 1)
	s.wantCount("door_duration_seconds fleet=first", 4*120)
	s.wantCount("door_duration_seconds fleet=second", 0)
	s.want("series_cut page=main reason=limit", 1, 4*120)
}

// DNS may give a tenant more doors than its quota counted.
func TestATenantIsHeldToItsQuota(t *testing.T) {
	r := newRig(t, storetest.Open(t))
	r.addTenant("shop", wide("web", 200))
	r.rounds(1, everywhere())
	s := r.scrape()
	s.want("series_limit page=shop", 1, 21_000)
	s.wantCount("door_open", 3*1600)
	s.wantCount("door_duration_seconds", 0)
	s.want("series_cut page=shop reason=limit", 1, 4*3*1600)
}

// BenchmarkScrape asks as Prometheus does, with gzip, for doors that three regions have found open.
func BenchmarkScrape(b *testing.B) {
	for _, size := range []struct{ fleets, doors int }{{10, 10}, {1000, 10}, {10_000, 1}, {10_000, 10}} {
		b.Run(fmt.Sprintf("%d fleets of %d doors", size.fleets, size.doors), func(b *testing.B) {
			fleets := make([]*fleet.Fleet, size.fleets)
			for i := range fleets {
				fleets[i] = ft.Fleet(fmt.Sprint("fleet-", i), interval, fmt.Sprint("a", i), fmt.Sprint("b", i))
			}
			r := newRig(b, storetest.Open(b), fleets...)
			r.report(func(f *fleet.Fleet, _ string) *fleet.Findings { return ft.Findings(ft.Doors(f)[:size.doors]) })
			for len(r.aggregators[0].Publisher.Status().Orgs[0].Fleets[size.fleets-1].Verdict.Doors) == 0 {
				r.step()
			}
			handler := r.handler(r.aggregators[0], r.db)
			request := httptest.NewRequest(http.MethodGet, "/metrics", nil)
			request.Header.Set("Accept-Encoding", "gzip")
			var response *httptest.ResponseRecorder
			b.ReportAllocs()
			for b.Loop() {
				response = httptest.NewRecorder()
				handler.ServeHTTP(response, request)
			}
			s := r.scrape()
			s.want("fleet_state state=up", size.fleets, 1)
			b.ReportMetric(float64(len(s.series)), "series")
			b.ReportMetric(s.find("series_cut")[0], "cut")
			b.ReportMetric(float64(response.Body.Len()), "bytes")
		})
	}
}
