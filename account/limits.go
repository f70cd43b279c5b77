package account

import (
	"math"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/semaphore"

	"ajar/internal/ratelimit"
	"ajar/internal/refusal"
)

// One network's guesses at an account run out sooner, and return more slowly, than the account's
// own. So it takes several networks to use those up, and even that keeps out neither a
// network where the user has signed in before, nor a reset, nor OIDC.
var (
	guessesByNetwork = ratelimit.Rate{Name: "guesses by network", Burst: 30, Interval: 10 * time.Second}
	guessesByPair    = ratelimit.Rate{Name: "guesses by network and account", Burst: 8, Interval: 2 * time.Minute}
	guessesByAccount = ratelimit.Rate{Name: "guesses by account", Burst: 30, Interval: time.Minute}
	signUpsByNetwork = ratelimit.Rate{Name: "sign-ups", Burst: 10, Interval: 10 * time.Minute}
	resetsByNetwork  = ratelimit.Rate{Name: "resets by network", Burst: 10, Interval: 5 * time.Minute}
	// A link outlasts the interval, so whoever uses this up leaves a good link in the mailbox.
	resetsByAccount        = ratelimit.Rate{Name: "resets by account", Burst: 3, Interval: mailedResetLifetime / 3}
	verificationsByAccount = ratelimit.Rate{Name: "verification mails", Burst: 3, Interval: time.Hour}
	invitesByNetwork       = ratelimit.Rate{Name: "invitations by network", Burst: 50, Interval: 5 * time.Minute}
	invitesByMaker         = ratelimit.Rate{Name: "invitations by maker", Burst: 30, Interval: 10 * time.Minute}
	callbacksByNetwork     = ratelimit.Rate{Name: "OIDC callbacks", Burst: 60, Interval: time.Second}
)

// lookupSlots keeps requests with made-up tokens from taking the connections that judging needs.
var lookupSlots = semaphore.NewWeighted(3)

type bucket = ratelimit.Bucket[string]

func perNetwork(r ratelimit.Rate, ip string) bucket { return ratelimit.For(r, ratelimit.Network(ip)) }

// pairKey names a network and an account together.
func pairKey(ip, email string) string { return ratelimit.Network(ip) + " " + email }

// throttle takes a token from all of the buckets, or refuses and takes none.
func (s *Service) throttle(buckets ...bucket) error {
	wait := s.limiter.Take(s.Now(), 1, buckets...)
	switch {
	case wait > time.Minute:
		return refusal.TooOften("Too many attempts. Try again in %.0f minutes.", math.Ceil(wait.Minutes()))
	case wait > 0:
		return refusal.TooOften("Too many attempts. Try again in a minute.")
	}
	return nil
}

// guessBuckets returns the buckets that a try at a password takes from.
func (s *Service) guessBuckets(ip, email string) []bucket {
	pair := pairKey(ip, email)
	buckets := []bucket{perNetwork(guessesByNetwork, ip), ratelimit.For(guessesByPair, pair)}
	if !s.knownNetworks.pairs().Contains(pair) {
		buckets = append(buckets, ratelimit.For(guessesByAccount, email))
	}
	return buckets
}

// noteSignIn forgives a network's guesses at an account, and spares it the account's own limit from now on.
func (s *Service) noteSignIn(ip, email string) {
	pair := pairKey(ip, email)
	s.knownNetworks.pairs().Add(pair, struct{}{})
	s.limiter.Reset(ratelimit.For(guessesByPair, pair))
}

const maxKnownNetworks = 50_000

// knownNetworks holds the pairKey of recent sign-ins. Its zero value is ready.
type knownNetworks struct {
	once  sync.Once
	cache *lru.Cache[string, struct{}]
}

func (k *knownNetworks) pairs() *lru.Cache[string, struct{}] {
	k.once.Do(func() {
		k.cache, _ = lru.New[string, struct{}](maxKnownNetworks) // it fails only for a size under one
	})
	return k.cache
}
