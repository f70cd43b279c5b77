package release

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"ajar/aggregator"
	"ajar/fleet"
	"ajar/fleet/wire"
	"ajar/prober"
	"ajar/prober/region"
	"ajar/store"
)

const awsRegion = 1

func savedAssignment() wire.Assignment {
	return decode[wire.Assignment](fixture("prober/assignment.json"))
}

func fromAWS(t *testing.T, db *store.Store, r wire.Report) bool {
	reports := must(db.ReportsOfRound(t.Context(), store.RoundKey{Fleet: r.Fleet, Round: r.Round}))
	return slices.ContainsFunc(reports, func(stored store.Report) bool { return stored.Region == awsRegion })
}

func TestTheProbersUploadIsStored(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db *store.Store) {
		upload := must(wire.Unmarshal[wire.Upload](fixture("upload.cbor")))
		if len(upload.Reports) == 0 || fromAWS(t, db, upload.Reports[0]) {
			t.Fatal("the upload holds nothing new")
		}
		header := bearer(keys.RegionToken)
		header.Set("Content-Type", "application/cbor")
		response := serve(t, db).ask(http.MethodPost, "/probe/v1/reports", header, fixture("upload.cbor"))
		if response.Code != http.StatusOK {
			t.Fatalf("status %d: %s", response.Code, response.Body)
		}
		for _, report := range upload.Reports {
			if !fromAWS(t, db, report) {
				t.Errorf("%+v was not stored", report)
			}
		}
	})
}

// recorder is a prober that notes what it is asked, and reports nothing.
type recorder struct {
	*prober.Prober
	jobs chan prober.Job
}

func (r recorder) Probe(ctx context.Context, job prober.Job) (*fleet.Findings, []fleet.Timing) {
	select {
	case r.jobs <- job:
	default:
	}
	<-ctx.Done()
	return prober.Blinded(&fleet.Findings{}, fleet.UnknownTargets), nil
}

// runRegion starts a region in a copy of the release's folder, and returns its jobs.
func runRegion(t *testing.T, link region.Link) <-chan prober.Job {
	began := time.Now()
	clock := region.NewClock(func() time.Time { return keys.StoppedAt.Add(time.Since(began)) })
	jobs := make(chan prober.Job, 100)
	p := must(prober.New(prober.Options{Network: deadNetwork(), Log: quiet}))
	options := region.Options{Link: link, Dir: proberFolder(t), Clock: clock, Prober: recorder{p, jobs}, Log: quiet}
	var running sync.WaitGroup
	running.Go(func() {
		if err := region.Run(t.Context(), options); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(running.Wait)
	return jobs
}

// backlogLink passes on the reports from before the release stopped, and notes those that were taken.
type backlogLink struct {
	aggregator.LocalLink
	taken chan wire.Report
}

func (l backlogLink) Upload(ctx context.Context, upload *wire.Upload, backlog int) (wire.Receipt, error) {
	upload.Reports = slices.DeleteFunc(upload.Reports, func(r wire.Report) bool { return len(r.Timings) == 0 })
	receipt, err := l.LocalLink.Upload(ctx, upload, backlog)
	if err == nil && len(receipt.Refused) == 0 {
		for _, report := range upload.Reports {
			l.taken <- report
		}
	}
	return receipt, err
}

func TestTheSpoolIsUploadedWhole(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db *store.Store) {
		const spooled = 30
		a := serve(t, db).aggregator
		link := backlogLink{
			aggregator.LocalLink{Assigner: a.Assigner, Ingester: a.Ingester, Region: "aws"},
			make(chan wire.Report, 100),
		}
		runRegion(t, link)
		await(t, "the spool", func() bool { return len(link.taken) == spooled })
		for range spooled {
			if report := <-link.taken; !fromAWS(t, db, report) {
				t.Errorf("%+v was not stored", report)
			}
		}
	})
}

type deadLink struct{}

var errAway = errors.New("the aggregator is away")

func (deadLink) Assignment(context.Context, string, wire.Caller) (*wire.Assignment, time.Time, error) {
	return nil, time.Time{}, errAway
}

func (deadLink) Upload(context.Context, *wire.Upload, int) (wire.Receipt, error) {
	return wire.Receipt{}, errAway
}

func TestTheSavedAssignmentIsProbedWithNoAggregator(t *testing.T) {
	t.Parallel()
	jobs := runRegion(t, deadLink{})
	var job prober.Job
	await(t, "a round of checkout", func() bool {
		select {
		case job = <-jobs:
			return job.Fleet.Name == "checkout"
		default:
			return false
		}
	})
	target := job.Fleet.Targets[0]
	if job.Unguarded || target.Body != "card=body-secret" ||
		target.Headers["Authorization"] != "Bearer tenant-header-secret" {
		t.Errorf("the job is %+v, with the target %+v", job, target)
	}
}

// deadNetwork refuses every connection without making one.
func deadNetwork() prober.Network {
	network := prober.SystemNetwork()
	network.Resolvers = []netip.AddrPort{netip.MustParseAddrPort("192.0.2.1:53")}
	network.LookupLocal = func(context.Context, string) ([]netip.Addr, error) { return nil, syscall.ECONNREFUSED }
	network.Dial = func(context.Context, string, netip.AddrPort) (net.Conn, error) { return nil, syscall.ECONNREFUSED }
	return network
}

// With no nameserver answering, only the memory can say which doors there are.
func TestTheProberRemembersItsDoors(t *testing.T) {
	t.Parallel()
	p := must(prober.New(prober.Options{
		Network:    deadNetwork(),
		MemoryFile: filepath.Join(proberFolder(t), "memory"),
		Log:        quiet,
	}))
	defer p.Close()

	assignment := savedAssignment()
	findings, _ := p.Probe(t.Context(), prober.Job{
		Key:       assignment.Installation + "/1",
		Fleet:     assignment.Fleets[0].Fleet,
		Unguarded: true,
	})
	var doors []string
	for _, result := range findings.Doors {
		doors = append(doors, fmt.Sprint(result.Door.Host, " ", result.Door.Provider, " ", result.Door.Family))
	}
	slices.Sort(doors)
	if want := []string{"a one IPv4", "a two IPv4", "b one IPv4", "b two IPv4"}; !slices.Equal(doors, want) {
		t.Errorf("the doors are %q, want %q", doors, want)
	}
}
