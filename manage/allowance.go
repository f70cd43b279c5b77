package manage

import (
	"time"

	"golang.org/x/time/rate"

	"ajar/fleet"
	"ajar/internal/refusal"
	"ajar/store"
)

// allowance is how many of something an organisation may do together, and then how often.
type allowance struct {
	what  string
	burst int
	every time.Duration
}

var (
	// An errand makes Ajar call out at once: a survey, a test alert, a redelivery, a proof
	// or a mail to subscribers.
	errands = allowance{"tests, look-ups and updates", 10, 6 * time.Second}
	// Every edit is kept for ever, as a revision and in the audit log.
	edits = allowance{"changes", 200, 2 * time.Second}
)

type limiterKey struct {
	org store.OrgID
	allowance
}

// newFleets is the allowance for adding fleets. A removed one is kept for ever too, and every
// aggregator holds it in memory.
func newFleets(quota store.Quota) allowance {
	return allowance{"new fleets", max(1000, 2*quota.Fleets), time.Minute}
}

func (c Caller) spend(a allowance) error { return c.spendMany(a, 1) }

func (c Caller) spendMany(a allowance, count int) error {
	limiter, _ := c.limiters.LoadOrStore(limiterKey{c.Org, a}, rate.NewLimiter(rate.Every(a.every), a.burst))
	if !limiter.(*rate.Limiter).AllowN(c.Now(), count) {
		return refusal.TooOften("That is too many %s at once. Try again in %s.", a.what, fleet.Lasting(a.every*time.Duration(count)))
	}
	return nil
}

// errand lets an editor run one, unless the organisation has run too many.
func (c Caller) errand() error {
	if err := c.need(store.Editor); err != nil {
		return err
	}
	return c.spend(errands)
}
