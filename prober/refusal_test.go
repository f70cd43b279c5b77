package prober_test

import (
	"io"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/prober"
	"ajar/simnet"
)

func answers(status int, body string, pairs ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(pairs); i += 2 {
			w.Header().Set(pairs[i], pairs[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func TestARefusalOfTheProberIsNotDowntime(t *testing.T) {
	r := newRig(t)
	const challenged, closed = "unknown:challenged", "closed:http"
	for _, c := range []struct {
		name    string
		handler http.HandlerFunc
		want    string
	}{
		{"Cloudflare's challenge", answers(403, "", "cf-mitigated", "challenge"), challenged},
		{"Cloudflare's ban", answers(403, "error code: 1020", "server", "cloudflare"), challenged},
		{"AWS's challenge, which looks like a success", answers(202, "", "x-amzn-waf-action", "challenge"), challenged},
		{"AWS's puzzle", answers(405, "", "x-amzn-waf-action", "captcha"), challenged},
		{"Vercel's checkpoint", answers(429, "", "x-vercel-mitigated", "challenge"), challenged},
		{"Azure's block page", answers(403, "<h2>The request is blocked.</h2>", "x-azure-ref", "1"), challenged},
		{"Imperva's block page", answers(403, "Incapsula incident ID: 1", "x-iinfo", "1"), challenged},
		{"a rate limit", answers(429, ""), "unknown:rate_limited"},
		{"a plain 403", answers(403, "Access Denied"), closed},
		{"an origin's 403 through Cloudflare", answers(403, "Forbidden", "server", "cloudflare"), closed},
		{"Cloudflare's page for a misconfigured site", answers(403, "error code: 1000", "server", "cloudflare"),
			closed},
		{"Imperva's page for a dead origin", answers(503, "Incapsula incident ID: 1", "x-iinfo", "1"), closed},
		{"a page about block pages", answers(200, "Sorry, you have been blocked", "server", "cloudflare"), "open"},
	} {
		t.Log(c.name)
		r.www.ServeWeb(c.handler)
		f := fleetOf(shopURL)
		f.Name = c.name
		found := r.expect(f, "2 "+c.want+" "+alpha)
		if found.Doors[0].State == fleet.Untested {
			r.mentions(found, "source addresses")
			r.verdict(f, found, fleet.Unknown)
		}
	}
}

func TestAnExpected429IsTheAnswer(t *testing.T) {
	r := newRig(t)
	r.www.ServeWeb(answers(429, ""))
	f := fleetOf(shopURL)
	f.Targets[0].Status = fleet.Statuses{{From: 429, To: 429}}
	r.expect(f, "2 open "+alpha)
}

// limitedShop has one door, which counts its requests and answers as the handler does, and a clock that the test moves.
type limitedShop struct {
	*rig
	fleet    *fleet.Fleet
	requests atomic.Int32
	ahead    atomic.Int64
}

func newLimitedShop(t *testing.T, handler http.HandlerFunc) *limitedShop {
	s := &limitedShop{rig: newRig(t), fleet: fleetOf(shopURL)}
	s.fleet.IP = []fleet.Family{fleet.IPv4}
	start := time.Now()
	s.options.Now = func() time.Time { return start.Add(time.Duration(s.ahead.Load())) }
	s.www.ServeWeb(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		s.requests.Add(1)
		handler(w, request)
	}))
	return s
}

// asked runs rounds, and returns a digit for the requests of each.
func (s *limitedShop) asked(rounds int) (digits string) {
	for range rounds {
		s.expect(s.fleet, "1 unknown:rate_limited "+alpha)
		digits += string('0' + s.requests.Swap(0))
		s.ahead.Add(int64(s.fleet.Interval))
	}
	return digits
}

func TestTheProberBacksOff(t *testing.T) {
	s := newLimitedShop(t, answers(429, ""))
	want := "11010001000000010"
	if got := s.asked(17); got != want {
		t.Errorf("requests in each round: %s, want %s", got, want)
	}
}

func TestRetryAfterIsHeededWithinALimitAndHidesNoDeadHost(t *testing.T) {
	s := newLimitedShop(t, answers(429, "", "Retry-After", "86400"))
	s.fleet.Interval = 2 * time.Minute
	want := "1000010"
	if got := s.asked(7); got != want {
		t.Errorf("requests in each round: %s, want %s", got, want)
	}
	lift := s.Block(simnet.Fault{Target: s.www.Name, Effect: simnet.Refuse})
	s.expect(s.fleet, "1 closed:connect "+alpha)
	lift()

	s.www.ServeWeb(says("ok"))
	s.expect(s.fleet, "1 unknown:rate_limited "+alpha)
	edited, _ := s.started().Probe(t.Context(), prober.Job{
		Key:       s.fleet.Name,
		Fleet:     s.fleet,
		Revision:  2,
		Unguarded: true,
	})
	if edited.Doors[0].State != fleet.Open {
		t.Errorf("after an edit the door is %+v", edited.Doors[0])
	}
}

func TestARateLimitOnTheRetryHidesNoErrorPage(t *testing.T) {
	var asked atomic.Bool
	s := newLimitedShop(t, func(w http.ResponseWriter, request *http.Request) {
		if asked.Swap(true) {
			answers(429, "")(w, request)
		} else {
			answers(500, "")(w, request)
		}
	})
	s.mentions(s.expect(s.fleet, "1 closed:http "+alpha), "status 500")
}

func TestARegionThatIsCutOffDoesNotOutvoteThoseThatAreTurnedAway(t *testing.T) {
	r := newRig(t)
	round := func(name string, handler http.HandlerFunc, want string) fleet.Report {
		r.restart()
		r.www.ServeWeb(handler)
		return fleet.Report{Region: name, Findings: r.expect(fleetOf(shopURL), "2 "+want+" "+alpha)}
	}
	refused := round("refused", answers(429, ""), "unknown:rate_limited")
	failing := round("failing", answers(502, ""), "closed:http")
	misled := round("misled", redirects(http.StatusFound, "https://www.shop.test:8443/"), "closed:connect")
	r.Block(simnet.Fault{Target: r.www.Name, Effect: simnet.Refuse})
	cutOff := round("cut off", says("ok"), "closed:connect")
	alsoCutOff := fleet.Report{Region: "also cut off", Findings: cutOff.Findings}
	for _, c := range []struct {
		name   string
		others []fleet.Report
		want   fleet.State
	}{
		{"a refusal shows that the server can be reached", []fleet.Report{cutOff}, fleet.Unknown},
		{"but not to most regions", []fleet.Report{cutOff, alsoCutOff}, fleet.Down},
		{"it says nothing against an error page", []fleet.Report{failing}, fleet.Down},
		{"nor of where a redirect leads", []fleet.Report{misled}, fleet.Down},
	} {
		v := fleet.Judge(fleetOf(shopURL), append(c.others, refused))
		if v.State != c.want || v.Hosts[0].State != c.want ||
			(v.Doors[0].State == fleet.Closed) != (c.want == fleet.Down) {
			t.Errorf("%s: the fleet is %s, its host %s and its door %s; want %s", c.name, v.State, v.Hosts[0].State,
				v.Doors[0].State, c.want)
		}
	}
}

func TestBackingOffHoldsWhenTheAddressesChange(t *testing.T) {
	s := newLimitedShop(t, answers(429, "", "Retry-After", "300"))
	s.asked(1)
	s.shop.Remove(s.www.Name)
	next := s.Host("a")
	next.SetCertificate(s.CA.Issue(fleet.Day, s.www.Name))
	s.Publish(s.www.Name, next)
	// The new address would have answered 200.
	s.expect(s.fleet, "1 unknown:rate_limited "+alpha)
	s.ahead.Add(int64(5 * time.Minute))
	s.expect(s.fleet, "1 open "+alpha)
}
