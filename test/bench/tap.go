package main

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"time"

	"ajar/fleet"
	"ajar/fleet/wire"
	"ajar/test/rig"
)

// probing is a real prober, whose reports are read on their way to a real aggregator.
type probing struct {
	*site
	prober   *rig.Process
	profiler profiler
	started  time.Time
	// dark holds the names whose doors should be closed. All others should be open.
	dark map[string]bool

	mu    sync.Mutex
	found tally
	doors map[fleet.Door]bool
}

// tally sums up a prober's reports.
type tally struct {
	// doors counts each once, and results each time.
	doors, results, wrong int
	// late reports came after their round had ended.
	late int
	// slowest is the longest that an open door took.
	slowest time.Duration
	// example is a wrong result.
	example fleet.DoorResult
}

func (r *run) startProbing(file, trust string, dark []string) *probing {
	return r.startProbingWithin(0, file, trust, dark)
}

// startProbingWithin gives the prober that `ulimit -n`, unless it is zero.
func (r *run) startProbingWithin(maxFiles int, file, trust string, dark []string) *probing {
	p := &probing{
		site:  r.newSite(sqlite).load(file).addRegions(1).serve(),
		dark:  map[string]bool{},
		doors: map[fleet.Door]bool{},
	}
	for _, name := range dark {
		p.dark[name] = true
	}
	p.server.AwaitText("/status.json", `"name"`) // to ask for the assignment would be to take half of it
	aggregator, err := url.Parse(p.server.URL)
	r.check(err)
	proxy := httputil.NewSingleHostReverseProxy(aggregator)
	proxy.ErrorHandler = func(out http.ResponseWriter, _ *http.Request, _ error) {
		out.WriteHeader(http.StatusBadGateway)
	}
	tap := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, request *http.Request) {
		if body, err := io.ReadAll(request.Body); err == nil && request.Method == http.MethodPost {
			request.Body = io.NopCloser(bytes.NewReader(body))
			if err := p.read(body); err != nil {
				r.Errorf("reading an upload: %v", err)
			}
		}
		proxy.ServeHTTP(out, request)
	}))
	r.Cleanup(tap.Close)
	var machine *rig.Machine
	machine, p.profiler = r.newMachine(trust)
	p.started = time.Now()
	machine.Program = r.prober()
	machine.MaxFiles = maxFiles
	p.prober = machine.Start("--token", p.tokens[0], "--aggregator", tap.URL)
	return p
}

func (p *probing) read(body []byte) error {
	upload, err := wire.Unmarshal[wire.Upload](body)
	if err != nil {
		return err
	}
	for _, report := range upload.Reports {
		findings, err := wire.DecodeFindings(upload.Findings[report.Findings])
		if err != nil {
			return err
		}
		timings, err := wire.DecodeTimings(report.Timings, len(findings.Doors))
		if err != nil {
			return err
		}
		p.count(report.Round, findings.Doors, timings)
	}
	return nil
}

func (p *probing) count(round fleet.Round, results []fleet.DoorResult, timings []fleet.Timing) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if fleet.At(time.Now()) > round.End {
		p.found.late++
	}
	for i, result := range results {
		p.doors[result.Door] = true
		p.found.doors = len(p.doors)
		p.found.results++
		// Falling back to the resolver would spare the prober most of its DNS.
		isDirect := result.Door.Provider != fleet.SystemProvider || fleet.IsAddress(result.Door.Name)
		switch dark := p.dark[result.Door.Name]; {
		case dark && result.State == fleet.Closed:
		case !dark && result.State == fleet.Open && isDirect:
			p.found.slowest = max(p.found.slowest, timings[i].Total())
		default:
			p.found.wrong++
			p.found.example = result
		}
	}
}

func (p *probing) tally() tally {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.found
}

// insistOnTruth fails the case if any result was wrong, since its figures would mean nothing.
func (p *probing) insistOnTruth() {
	if found := p.tally(); found.wrong > 0 || found.results == 0 {
		p.Errorf("%d of %d results were wrong, such as %+v", found.wrong, found.results, found.example)
	}
}
