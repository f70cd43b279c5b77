package manage

import (
	"sync"
	"time"

	"golang.org/x/time/rate"

	"ajar/internal/refusal"
	"ajar/store"
)

// An errand makes Ajar call out at once: a survey, a test alert, a redelivery, a proof or a
// mail to subscribers. An organisation may run ten together, and then one every six seconds.
const errandBurst, errandEvery = 10, 6 * time.Second

type errands struct{ limiters sync.Map }

// errand lets an editor run one, unless the organisation has run too many.
func (d Desk) errand() error {
	if err := d.need(store.Editor); err != nil {
		return err
	}
	limiter, _ := d.errands.limiters.LoadOrStore(d.Org, rate.NewLimiter(rate.Every(errandEvery), errandBurst))
	if !limiter.(*rate.Limiter).AllowN(d.Now(), 1) {
		return refusal.TooOften("That is too many tests, look-ups and updates at once. Try again in a few seconds.")
	}
	return nil
}
