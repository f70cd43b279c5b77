package outbox

import (
	"context"

	"ajar/store"
)

// record is an attempt that waits to be stored.
type record struct {
	store.Attempt
	judge  store.JudgeID
	stored chan error
}

// record returns once the attempt is stored.
func (o *Outbox) record(judge store.JudgeID, a store.Attempt) error {
	r := record{Attempt: a, judge: judge, stored: make(chan error, 1)}
	o.records <- r
	return <-r.stored
}

// recordLoop stores attempts until there will be no more. It takes all that wait in one
// transaction, so that a storm never has more than one write ahead of the judge's.
func (o *Outbox) recordLoop(ctx context.Context) {
	for first := range o.records {
		batches := map[store.JudgeID][]record{first.judge: {first}}
		for range len(o.records) {
			r := <-o.records
			batches[r.judge] = append(batches[r.judge], r)
		}
		for judge, batch := range batches {
			o.storeBatch(ctx, judge, batch)
		}
	}
}

func (o *Outbox) storeBatch(ctx context.Context, judge store.JudgeID, batch []record) {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	var attempts []store.Attempt
	for _, r := range batch {
		attempts = append(attempts, r.Attempt)
	}
	err := o.Store.RecordAttempts(ctx, judge, attempts...)
	for _, r := range batch {
		r.stored <- err
	}
}
