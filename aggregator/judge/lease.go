package judge

import (
	"context"
	"time"

	"ajar/fleet"
	"ajar/store"
)

const (
	// renewInterval is how often an idle holder shows that it is alive.
	renewInterval = 2 * time.Second
	// leaseTimeout is how long the lease may stay unchanged before another aggregator takes it.
	leaseTimeout = 8 * time.Second
)

// seenLease is the lease as last seen, and since when it has been so. It keeps time.Time
// for its monotonic reading: no two clocks are compared, and a clock step moves nothing.
type seenLease struct {
	store.Lease
	since time.Time
}

// Fence is the number under which this Judge holds the lease, or zero.
func (j *Judge) Fence() store.Fence { return store.Fence(j.fence.Load()) }

// Takeovers counts the times that this Judge took the lease from a holder that had stopped renewing it.
func (j *Judge) Takeovers() int64 { return j.takeovers.Load() }

// tendLease notices that the lease has been lost, and takes it if it is free or has lapsed.
func (j *Judge) tendLease(ctx context.Context, lease store.Lease, now fleet.Instant) error {
	firstLook := j.lease.since.IsZero()
	// While the database was failing, the holder could not have shown a sign of life.
	if lease != j.lease.Lease || firstLook || j.breaks.failing {
		j.lease = seenLease{Lease: lease, since: j.Now()}
	}
	if j.Fence() == lease.Fence && lease.Holder == j.Name {
		return nil
	}
	j.loseLease()
	restarted := firstLook && lease.Holder == j.Name
	lapsed := j.Now().Sub(j.lease.since) >= leaseTimeout
	if lease.Holder != "" && !restarted && !lapsed {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, store.PollTimeout)
	defer cancel()
	fence, err := j.Store.TakeLease(ctx, lease, j.Name)
	if err != nil {
		return err
	}
	j.fence.Store(int64(fence))
	if lease.Holder != "" && lease.Holder != j.Name {
		j.takeovers.Add(1)
		j.Log.Warn("took over the judging from an aggregator that went still", "from", lease.Holder, "fence", fence)
	}
	j.breaks.reportsSince = now
	j.OnAlerts()
	return nil
}

// renewLease shows that a holder with nothing to commit is alive, and that it can write.
func (j *Judge) renewLease(ctx context.Context) error {
	if j.Now().Sub(j.lease.since) < renewInterval && !j.breaks.failing {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, store.PollTimeout)
	defer cancel()
	return j.Store.RenewLease(ctx, j.Fence())
}

func (j *Judge) loseLease() {
	j.lagging.Store(false)
	if j.fence.Swap(0) != 0 {
		j.Log.Warn("another aggregator has taken over the judging")
		clear(j.cache.fleets)
	}
}

// Release hands back the lease, so that another aggregator takes over at once.
func (j *Judge) Release() {
	fence := store.Fence(j.fence.Swap(0))
	if fence == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if err := j.Store.ReleaseLease(ctx, fence); err != nil {
		j.Log.Warn("the lease was not handed back, and will lapse", "error", err)
	}
}
