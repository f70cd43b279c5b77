//go:build drill && linux

// Package drill_test breaks a loaded installation in every way that it claims to survive,
// and prints what it measured.
package drill_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	"ajar/test/rig"
)

var seed = flag.Uint64("seed", 1, "the seed of the fault schedule")

func TestMain(m *testing.M) { rig.Main(m) }

func measured(t *testing.T, format string, args ...any) {
	for i, arg := range args {
		if d, ok := arg.(time.Duration); ok {
			args[i] = d.Round(10 * time.Millisecond)
		}
	}
	fmt.Printf("%-28s %s\n", strings.TrimPrefix(t.Name(), "Test"), fmt.Sprintf(format, args...))
}

// steadyFleets is the load: each gives one report a second from each region.
const steadyFleets = 50

// installation is aggregators that share a database, and probers whose uploads are recorded.
type installation struct {
	t           *testing.T
	operator    *rig.Machine
	receiver    *rig.Receiver
	ledger      *ledger
	aggregators []aggregator
	probers     []*rig.Process
	regionEnv   map[string][]string
	// troubles are the times at which the database was really failing.
	troubles []period
}

type aggregator struct {
	*rig.Server
	metrics string
}

func (a aggregator) leads() bool { return rig.Metrics(a.metrics)["ajar_leader"] == 1 }

// install writes the fleet file. Storage is the variable that names the database.
func install(t *testing.T, storage string, moreFleets string) *installation {
	in := &installation{t: t, receiver: rig.NewReceiver(t), ledger: newLedger(), operator: rig.NewMachine(t, storage)}
	var file strings.Builder
	file.WriteString("fleets:\n" + moreFleets)
	target := rig.NewTarget(t)
	for i := range steadyFleets {
		file.WriteString(rig.FleetEntry(fmt.Sprint("steady-", i), target))
	}
	in.operator.Write("ajar.yaml", file.String()+in.receiver.Alerts())
	return in
}

// serve starts so many aggregators, and returns their URLs.
func (in *installation) serve(count int) (urls []string) {
	for range count {
		metrics := rig.FreeAddress(in.t)
		server := rig.NewMachine(in.t, in.operator.Env...).Serve("-f", in.operator.Path("ajar.yaml"),
			"--no-local-probe", "--metrics-listen", metrics)
		in.aggregators = append(in.aggregators, aggregator{server, metrics})
		urls = append(urls, server.URL)
	}
	return urls
}

// probe starts three regions, each of which prefers another URL, and waits for their first rounds.
func (in *installation) probe(urls ...string) {
	recorded := make([]string, len(urls))
	for i, url := range urls {
		recorded[i] = in.ledger.inFrontOf(in.t, url)
	}
	for _, region := range []string{"aws", "gcp", "hetzner"} {
		token := in.operator.Must("region", "add", region)
		in.ledger.know(token, region)
		in.probers = append(in.probers, rig.NewMachine(in.t, in.regionEnv[region]...).Probe(token, recorded...))
		recorded = append(recorded[1:], recorded[0])
	}
	in.awaitCurrent()
}

// awaitCurrent waits until every aggregator's page is fresh and shows a round that began after now.
func (in *installation) awaitCurrent() time.Duration {
	in.t.Helper()
	began := time.Now()
	for _, a := range in.aggregators {
		rig.Await(in.t, "a current page", func() bool {
			status := a.Status()
			f := status.Fleet("steady-0")
			return !status.Stale && f.State == "up" && f.CheckedAt.After(began)
		})
	}
	return time.Since(began)
}

// expectTrouble excuses monitor.degraded until the function that it returns is called.
func (in *installation) expectTrouble() (over func()) {
	in.awaitCurrent()
	from := time.Now()
	return func() { in.troubles = append(in.troubles, period{from, time.Now()}) }
}

func (in *installation) awaitStale() time.Duration {
	in.t.Helper()
	return rig.Await(in.t, "a stale page", func() bool { return in.aggregators[0].Status().Stale })
}

// audit checks, once the spools are empty, that nothing acknowledged is lost and no healthy fleet was blamed.
func (in *installation) audit(driver, source string) {
	in.t.Helper()
	in.awaitCurrent()
	rig.Await(in.t, "the spools to empty", func() bool {
		series := rig.Metrics(in.aggregators[0].metrics)
		waiting := series["ajar_unjudged_reports"]
		for _, region := range []string{"aws", "gcp", "hetzner"} {
			waiting += series[`ajar_spool_reports{region="`+region+`"}`]
		}
		return waiting < 3*steadyFleets // those of the round under way
	})
	acknowledged, lost := in.ledger.audit(in.t, driver, source)
	if acknowledged == 0 || lost > 0 {
		in.t.Errorf("%d of %d acknowledged reports are lost", lost, acknowledged)
	}
	coverage := 100.0
	for _, f := range in.aggregators[0].Status().Fleets {
		if strings.HasPrefix(f.Name, "steady-") {
			coverage = min(coverage, f.Uptime["all"].Coverage)
			if f.Uptime["all"].DownSeconds > 0 {
				in.t.Errorf("%s never failed, and has %d s of downtime", f.Name, f.Uptime["all"].DownSeconds)
			}
		}
	}
	measured(in.t, "%d reports acknowledged, %d lost; least coverage %.1f%%", acknowledged, lost, coverage)
	in.auditAlerts()
}
