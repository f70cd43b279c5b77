package aggregator

import (
	"context"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"ajar/fleet"
	"ajar/fleet/wire"
	"ajar/store"
)

// intake remembers what never changes once stored, so that a usual report costs no read
// and no decoding. It is safe for concurrent use.
type intake struct {
	store     *store.Store
	revisions *lru.Cache[revisionKey, fleet.Revision]
	// stored counts the doors of findings that are known to be in the database.
	stored  *lru.Cache[store.FindingsKey, int]
	decoded *lru.Cache[wire.Digest, *fleet.Findings]
	// decodedDoors weighs decoded, whose entries range from one door to thousands.
	decodedDoors atomic.Int64

	accepted atomic.Int64
	failing  atomic.Pointer[failures]
}

type revisionKey struct {
	fleet  fleet.ID
	number int64
}

const (
	cacheEntries    = 1 << 16
	maxDecodedDoors = 200_000
)

func newIntake(s *store.Store) *intake {
	in := &intake{store: s}
	// These fail only for a size under one.
	in.revisions, _ = lru.New[revisionKey, fleet.Revision](cacheEntries)
	in.stored, _ = lru.New[store.FindingsKey, int](cacheEntries)
	in.decoded, _ = lru.NewWithEvict(cacheEntries, func(_ wire.Digest, f *fleet.Findings) { in.decodedDoors.Add(-int64(len(f.Doors))) })
	return in
}

// forget drops what was known of the database, which may come back as a restored one.
func (in *intake) forget() {
	in.revisions.Purge()
	in.stored.Purge()
}

// forgetFleets drops the revisions of fleets that are gone, so that reports on them are refused.
func (in *intake) forgetFleets(gone func(fleet.ID) bool) {
	for _, key := range in.revisions.Keys() {
		if gone(key.fleet) {
			in.revisions.Remove(key)
		}
	}
}

// failures is a run of uploads that could not be stored.
type failures struct{ first, last fleet.Instant }

// failureMemory outlasts a prober's wait for an answer and its pause before the next try.
const failureMemory = 15 * time.Second

// noteResult records how an upload went, and reports whether it is the first of a run of failures.
func (in *intake) noteResult(err error, now fleet.Instant) bool {
	if err == nil {
		in.failing.Store(nil)
		return false
	}
	in.forget()
	run := failures{first: now, last: now}
	if earlier := in.failing.Load(); earlier != nil && now.Sub(earlier.last) < failureMemory {
		run.first = earlier.first
	}
	in.failing.Store(&run)
	return run.first == now
}

// refusing reports whether uploads keep failing. One failure is no sign: its prober
// may have gone to another aggregator for good.
func (in *intake) refusing(now fleet.Instant) bool {
	run := in.failing.Load()
	return run != nil && run.last.Sub(run.first) >= 2*time.Second && now.Sub(run.last) < staleAfter
}

func (in *intake) revision(ctx context.Context, id fleet.ID, number int64) (fleet.Revision, error) {
	key := revisionKey{id, number}
	if revision, ok := in.revisions.Get(key); ok {
		return revision, nil
	}
	revision, err := in.store.Revision(ctx, id, number)
	if err == nil {
		in.revisions.Add(key, revision)
	}
	return revision, err
}

func (in *intake) decode(digest wire.Digest, encoded []byte) (*fleet.Findings, error) {
	if findings, ok := in.decoded.Get(digest); ok {
		return findings, nil
	}
	findings, err := wire.DecodeFindings(encoded)
	if err != nil {
		return nil, err
	}
	if present, _ := in.decoded.ContainsOrAdd(digest, findings); !present {
		in.decodedDoors.Add(int64(len(findings.Doors)))
	}
	for in.decodedDoors.Load() > maxDecodedDoors {
		in.decoded.RemoveOldest()
	}
	return findings, nil
}

func (in *intake) findings(ctx context.Context, key store.FindingsKey) (*fleet.Findings, error) {
	if findings, ok := in.decoded.Get(key.Digest); ok {
		return findings, nil
	}
	encoded, err := in.store.Findings(ctx, key)
	if err != nil {
		return nil, err
	}
	return in.decode(key.Digest, encoded)
}
