package account

import (
	"context"
	"math"
	"net/netip"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"ajar/internal/refusal"
)

// pace allows a burst, and then one more each refill.
type pace struct {
	name   string
	burst  time.Duration
	refill time.Duration
}

// One client's guesses at an account run out, and return more slowly, than the account's
// own. So it takes several networks to use those up, and even that keeps out neither a
// network where the user has signed in before, nor a reset, nor OIDC.
var (
	guessesByClient  = pace{"guesses by client", 30, 10 * time.Second}
	guessesByPair    = pace{"guesses by client and account", 8, 2 * time.Minute}
	guessesByAccount = pace{"guesses by account", 30, time.Minute}
	signUpsByClient  = pace{"sign-ups", 10, 10 * time.Minute}
	resetsByClient   = pace{"resets by client", 10, 5 * time.Minute}
	// A link outlasts the refill, so whoever uses this up leaves a good link in the mailbox.
	resetsByAccount  = pace{"resets by account", 3, mailedLife / 3}
	verifyingsByUser = pace{"verification mails", 3, time.Hour}
	invitesByClient  = pace{"invitations by client", 50, 5 * time.Minute}
	invitesByMaker   = pace{"invitations by maker", 30, 10 * time.Minute}
	callbacks        = pace{"OIDC callbacks", 60, time.Second}
)

type bucket struct {
	pace
	key string
}

// maxBuckets bounds the memory that a crowd can take.
const maxBuckets = 50_000

// limits are kept by each process for itself.
type limits struct {
	mu sync.Mutex
	// full is when each bucket will have refilled.
	full *simplelru.LRU[bucket, time.Time]
	// familiar holds the pairs of network and account that have signed in.
	familiar *simplelru.LRU[string, struct{}]
}

func (l *limits) lock() {
	l.mu.Lock()
	if l.full == nil {
		// They fail only for a size under one.
		l.full, _ = simplelru.NewLRU[bucket, time.Time](maxBuckets, nil)
		l.familiar, _ = simplelru.NewLRU[string, struct{}](maxBuckets, nil)
	}
}

// take draws on all of the buckets, or refuses and draws on none.
func (l *limits) take(now time.Time, buckets ...bucket) error {
	l.lock()
	defer l.mu.Unlock()
	var wait time.Duration
	for _, b := range buckets {
		if full, ok := l.full.Get(b); ok {
			wait = max(wait, full.Sub(now)-(b.burst-1)*b.refill)
		}
	}
	if wait > time.Minute {
		return refusal.TooOften("Too many attempts. Try again in %.0f minutes.", math.Ceil(wait.Minutes()))
	} else if wait > 0 {
		return refusal.TooOften("Too many attempts. Try again in a minute.")
	}
	for _, b := range buckets {
		full, _ := l.full.Get(b)
		if full.Before(now) {
			full = now
		}
		l.full.Add(b, full.Add(b.refill))
	}
	return nil
}

func (l *limits) giveBack(buckets ...bucket) {
	l.lock()
	defer l.mu.Unlock()
	for _, b := range buckets {
		if full, ok := l.full.Get(b); ok {
			l.full.Add(b, full.Add(-b.refill))
		}
	}
}

// guesses returns the buckets that a try at a password draws on.
func (l *limits) guesses(client, email string) []bucket {
	l.lock()
	defer l.mu.Unlock()
	buckets := []bucket{{guessesByClient, network(client)}, {guessesByPair, pair(client, email)}}
	if !l.familiar.Contains(pair(client, email)) {
		buckets = append(buckets, bucket{guessesByAccount, email})
	}
	return buckets
}

func (l *limits) signedIn(client, email string) {
	l.lock()
	defer l.mu.Unlock()
	l.familiar.Add(pair(client, email), struct{}{})
	l.full.Remove(bucket{guessesByPair, pair(client, email)})
}

// lookups keeps a crowd with made-up tokens from taking the connections that judging needs.
var lookups = make(chan struct{}, 3)

func inTurn[T any](ctx context.Context, lookUp func() (T, error)) (none T, err error) {
	select {
	case lookups <- struct{}{}:
		defer func() { <-lookups }()
		return lookUp()
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

func pair(client, email string) string { return network(client) + " " + email }

// network treats an IPv6 network as one client, since one machine usually has all of it.
func network(client string) string {
	address, _ := netip.ParseAddr(client)
	address = address.Unmap()
	prefix, _ := address.Prefix(min(address.BitLen(), 64))
	return prefix.String()
}
