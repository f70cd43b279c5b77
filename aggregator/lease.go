package aggregator

import (
	"context"
	"time"

	"ajar/fleet"
	"ajar/store"
)

const (
	// renewEvery is how often an idle holder shows that it is alive.
	renewEvery = 2 * time.Second
	// leaseTimeout is how long the others let it stay still.
	leaseTimeout = 8 * time.Second
)

// leaseWatch is the lease as last seen, and since when it has been so. It keeps time.Time
// for its monotonic reading: no two clocks are compared, and a clock step moves nothing.
type leaseWatch struct {
	seen  store.Lease
	since time.Time
}

// Fence is the number under which this aggregator holds the lease, or zero.
func (a *Aggregator) Fence() store.Fence { return store.Fence(a.fence.Load()) }

func (a *Aggregator) tendLease(ctx context.Context, lease store.Lease, now fleet.Instant) error {
	ctx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	firstLook := a.lease.since.IsZero()
	// While the database was failing, the holder could not have shown a sign of life.
	if lease != a.lease.seen || firstLook || a.failure != nil {
		a.lease = leaseWatch{seen: lease, since: a.Now()}
	}
	still := a.Now().Sub(a.lease.since)
	if a.Fence() == lease.Fence && lease.Holder == a.Name {
		return nil
	}
	a.loseLease()
	restarted := firstLook && lease.Holder == a.Name
	if lease.Holder != "" && !restarted && still < leaseTimeout {
		return nil
	}
	fence, err := a.Store.TakeLease(ctx, lease, a.Name)
	if err != nil {
		return err
	}
	a.fence.Store(int64(fence))
	if lease.Holder != "" && lease.Holder != a.Name {
		a.takeovers.Add(1)
		a.Log.Warn("took over the judging from an aggregator that went still", "from", lease.Holder, "fence", fence)
	}
	a.listening = now
	a.OnAlerts()
	return nil
}

// renewLease shows that a holder with nothing to commit is alive, and that it can write.
func (a *Aggregator) renewLease(ctx context.Context) error {
	if a.Now().Sub(a.lease.since) < renewEvery && a.failure == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	return a.Store.RenewLease(ctx, a.Fence())
}

func (a *Aggregator) loseLease() {
	a.lagging.Store(false)
	if a.fence.Swap(0) != 0 {
		a.Log.Warn("another aggregator has taken over the judging")
		clear(a.memos)
	}
}

// Stop hands back the lease, so that another aggregator takes over at once.
func (a *Aggregator) Stop() {
	fence := store.Fence(a.fence.Swap(0))
	if fence == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if err := a.Store.ReleaseLease(ctx, fence); err != nil {
		a.Log.Warn("the lease was not handed back, and will lapse", "error", err)
	}
}
