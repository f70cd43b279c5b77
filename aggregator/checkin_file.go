package aggregator

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"sync"

	"github.com/natefinch/atomic"

	"ajar/fleet"
	"ajar/store"
)

// waitingCheckIns are those that the database has yet to take.
type waitingCheckIns struct {
	mu     sync.Mutex
	latest store.CheckIns
}

func (w *waitingCheckIns) change(path string, change func(store.CheckIns)) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	change(w.latest)
	encoded, err := json.Marshal(w.latest)
	if err != nil {
		return err
	}
	return atomic.WriteFile(path, bytes.NewReader(encoded))
}

// savedSignals is a timer's entry in the file. The first release wrote only the time of a success.
type savedSignals fleet.Signals

func (s *savedSignals) UnmarshalJSON(encoded []byte) error {
	if bytes.HasPrefix(encoded, []byte("{")) {
		return json.Unmarshal(encoded, (*fleet.Signals)(s))
	}
	return json.Unmarshal(encoded, &s.CheckedIn)
}

func (a *Aggregator) loadCheckIns() {
	var saved map[fleet.ID]savedSignals
	encoded, err := os.ReadFile(a.CheckInFile)
	if err == nil {
		err = json.Unmarshal(encoded, &saved)
	}
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		a.Log.Error("check-ins that waited for the database could not be read", "file", a.CheckInFile, "error", err)
	}
	a.checkIns.latest = store.CheckIns{}
	for id, signals := range saved {
		a.checkIns.latest[id] = fleet.Signals(signals)
	}
}

func (a *Aggregator) flushCheckIns(ctx context.Context) error {
	a.checkIns.mu.Lock()
	waiting := maps.Clone(a.checkIns.latest)
	a.checkIns.mu.Unlock()
	if len(waiting) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	if err := a.Store.MergeCheckIns(ctx, waiting); err != nil {
		return err
	}
	// If the file cannot be rewritten, its check-ins are only merged once more.
	_ = a.checkIns.change(a.CheckInFile, func(latest store.CheckIns) {
		maps.DeleteFunc(latest, func(id fleet.ID, signals fleet.Signals) bool { return waiting[id] == signals })
	})
	return nil
}
