package region

import (
	"context"
	"errors"
	"slices"
	"time"

	"ajar/fleet"
	"ajar/fleet/wire"
)

const (
	// pollInterval is also how often the aggregator hears that the region is alive.
	pollInterval = 2 * time.Second
	// resampleDelay follows a poll that said too little about the time.
	resampleDelay = 100 * time.Millisecond
)

// poller keeps the assignment and the clock current.
type poller struct {
	*region
	failures failureStreak
	// fetched means that the assignment came from an aggregator in this run. The one on disk
	// may lack what an older prober did not understand, so it is fetched again (refetch),
	// but only once an aggregator has shown that its own is not older.
	fetched, refetch bool
}

func (p *poller) run(ctx context.Context) {
	for ctx.Err() == nil {
		delay := p.poll(ctx)
		p.polls.ended.notify()
		sleep(ctx, delay)
	}
}

// poll returns how long to wait before the next.
func (p *poller) poll(ctx context.Context) time.Duration {
	held := p.polls.current()
	backlog, _ := p.spool.Waiting(held.Installation)
	version := held.Version
	if p.refetch {
		version = ""
	}
	caller := wire.Caller{Prober: p.id, Backlog: backlog, Sources: p.Prober.Sources(), Features: fleet.AllFeatures}
	began := time.Now()
	sent := p.Clock.mark()
	assignment, serverTime, err := p.Link.Assignment(ctx, version, caller)
	p.refetch = !p.fetched && err == nil && assignment == nil
	if ctx.Err() != nil {
		return 0
	}
	if err != nil {
		p.fail(err)
		return max(retryDelay(err)-time.Since(began), resampleDelay)
	}
	if p.failures.end(0) {
		p.Log.Info("an aggregator is answering again", "waiting", backlog)
	}
	step, trusted := p.Clock.sync(sent, serverTime)
	if step != 0 {
		p.Log.Warn("stepped this region's clock to the aggregator's", "by", step.Round(time.Millisecond))
	}
	if assignment != nil {
		p.adopt(assignment, held)
	}
	if !trusted {
		return resampleDelay
	}
	p.polls.succeeded()
	return pollInterval - time.Since(began)
}

func (p *poller) fail(err error) {
	p.polls.failed()
	held := p.polls.current()
	// An aggregator that was started on another database cannot revoke this one's region.
	isRevoked := held.Installation != "" && errors.Is(err, wire.UnauthorisedError{Installation: held.Installation})
	if isRevoked && held.Version != "" {
		// The installation stays, so that what is spooled can still be sent with a new token.
		p.polls.assign(&wire.Assignment{Installation: held.Installation, Region: held.Region})
	}
	_, isRefused := errors.AsType[wire.UnauthorisedError](err)
	switch {
	case !p.failures.add(err):
	case isRevoked:
		p.Log.Error("this region's token is mistyped or revoked, so the prober has forgotten its fleets. "+
			"Reports wait in the spool", "error", err)
	case isRefused:
		p.Log.Error("the aggregator does not accept this region's token; it is mistyped, or is for another "+
			"installation. Reports wait in the spool", "error", err)
	default:
		p.Log.Warn("no aggregator is answering; "+
			"probing goes on with the last known fleets, and reports wait in the spool",
			"fleets", len(p.polls.current().Fleets), "error", err)
	}
}

// adopt takes an assignment, or the changes to the old one.
func (p *poller) adopt(a, old *wire.Assignment) {
	// Changes do not mend what an older prober left out of the copy on disk.
	if a.Base != "" && (!p.fetched || a.Base != old.Version) {
		p.refetch = true
		return
	}
	a = a.Applied(old)
	if a.Installation != old.Installation && old.Installation != "" {
		_, foreign := p.spool.Waiting(a.Installation)
		p.Log.Warn("the aggregator now has another database; reports made for the old one are not sent to it, "+
			"and stay in the spool until the room is needed", "reports", foreign)
	}
	usable := *a
	usable.Fleets = slices.DeleteFunc(slices.Clone(a.Fleets), unusable)
	if left := len(a.Fleets) - len(usable.Fleets); left > 0 {
		p.Log.Error("left out fleets that have no interval or timeout; this prober may be older than the aggregator",
			"fleets", left)
	}
	p.fetched = true
	p.Log.Info("received the fleets to probe", "region", a.Region, "fleets", len(usable.Fleets))
	p.polls.assign(&usable)
}

func unusable(r fleet.Revision) bool {
	return r.Fleet == nil || r.Fleet.Interval < time.Millisecond || r.Fleet.Timeout <= 0
}
