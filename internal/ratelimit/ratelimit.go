// Package ratelimit keeps token buckets for any number of keys, in bounded memory.
package ratelimit

import (
	"cmp"
	"net/netip"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/time/rate"
)

// Rate allows Burst events at once, and then one more after each Interval.
type Rate struct {
	// Name keeps apart the buckets of rates that are otherwise equal.
	Name     string
	Burst    int
	Interval time.Duration
}

// Bucket is one key's allowance at one rate.
type Bucket[K comparable] struct {
	Rate Rate
	Key  K
}

// For returns the key's bucket at a rate.
func For[K comparable](r Rate, key K) Bucket[K] { return Bucket[K]{Rate: r, Key: key} }

const defaultMaxBuckets = 50_000

// Limiter is safe for concurrent use, and its zero value is ready.
type Limiter[K comparable] struct {
	// MaxBuckets is 50,000 if it is zero. Past it, the least recently used bucket is forgotten, and so full again.
	MaxBuckets int

	mu      sync.Mutex
	buckets *simplelru.LRU[Bucket[K], *rate.Limiter]
}

// lock also makes the cache on first use.
func (l *Limiter[K]) lock() {
	l.mu.Lock()
	if l.buckets == nil {
		size := cmp.Or(l.MaxBuckets, defaultMaxBuckets)
		l.buckets, _ = simplelru.NewLRU[Bucket[K], *rate.Limiter](size, nil) // it fails only for a size under one
	}
}

// Take takes n tokens from every bucket and returns zero, or takes none and returns how long to wait.
// A refusal adds no bucket, so a client that is over its limit cannot push out the buckets of others.
func (l *Limiter[K]) Take(now time.Time, n int, buckets ...Bucket[K]) (wait time.Duration) {
	l.lock()
	defer l.mu.Unlock()
	for _, b := range buckets {
		tokens := float64(b.Rate.Burst)
		if limiter, ok := l.buckets.Get(b); ok {
			tokens = limiter.TokensAt(now)
		}
		missing := time.Duration((float64(n) - tokens) * float64(b.Rate.Interval))
		wait = max(wait, missing.Round(time.Microsecond)) // rounding hides the error of floating point
	}
	if wait > 0 {
		return wait
	}
	for _, b := range buckets {
		limiter, ok := l.buckets.Get(b)
		if !ok {
			limiter = rate.NewLimiter(rate.Every(b.Rate.Interval), b.Rate.Burst)
			l.buckets.Add(b, limiter)
		}
		limiter.ReserveN(now, n)
	}
	return 0
}

// Network is the key for a client's IP address. An IPv6 /64 is one client, since one machine usually has all of it.
func Network(ip string) string {
	address, _ := netip.ParseAddr(ip)
	address = address.Unmap()
	prefix, _ := address.Prefix(min(address.BitLen(), 64))
	return prefix.String()
}
