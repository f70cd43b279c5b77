package outbox

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/store"
	"ajar/test/storetest"
)

// rig is an outbox on a real database, with one webhook and a clock that the test can put forward.
type rig struct {
	t     *testing.T
	db    *store.Store
	judge storetest.Judge
	// org is whose alerts are raised.
	org    store.OrgID
	to     fleet.Destination
	others []fleet.Destination
	ahead  atomic.Int64

	mu       sync.Mutex
	requests int
	accepted []fleet.EventType
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (r *rig) Destinations(store.OrgID) []fleet.Destination {
	return append([]fleet.Destination{r.to}, r.others...)
}
func (r *rig) now() time.Time { return time.Now().Add(time.Duration(r.ahead.Load())) }

func newRig(t *testing.T, answer func(http.Header, fleet.Event) int, others ...fleet.Destination) *rig {
	t.Parallel()
	r := &rig{t: t, org: store.Operator, db: storetest.Open(t)}
	r.judge = storetest.Lead(t, r.db)
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		var event fleet.Event
		_ = json.NewDecoder(request.Body).Decode(&event)
		status := answer(w.Header(), event)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.requests++
		if status == http.StatusOK {
			r.accepted = append(r.accepted, event.Type)
		}
		w.WriteHeader(status)
	}))
	t.Cleanup(receiver.Close)
	r.to = fleet.Destination{Channel: fleet.Webhook, Address: receiver.URL}
	r.others = others
	config := &fleet.Config{Alerts: r.Destinations(r.org)}
	must(r.db.ApplyFile(t.Context(), store.File{Config: config, Digest: config.Digest()}, fleet.At(r.now())))
	r.startOutbox(r.judge.ID)
	return r
}

func (r *rig) holding(judge store.JudgeID) store.Holding {
	leases := must(r.db.Head(context.Background())).Leases
	return store.Holding{Judge: judge, Shards: leases.HeldBy(judge)}
}

func (r *rig) startOutbox(judge store.JudgeID) {
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	o := &Outbox{
		Store:        r.db,
		Holding:      func() store.Holding { return r.holding(judge) },
		Destinations: r.Destinations,
		Senders:      NewSenders(nil, nil),
		Now:          r.now,
		Log:          slog.New(slog.DiscardHandler),
	}
	running.Go(func() { o.Run(ctx) })
	r.t.Cleanup(running.Wait)
	r.t.Cleanup(stop)
}

// raise raises an event for each of the fleets from first to last.
func (r *rig) raise(kind fleet.EventType, first, last fleet.ID) {
	var j store.Judgement
	for id := first; id <= last; id++ {
		data := fleet.EventData{Fleet: fmt.Sprint(id), Subjects: []string{"fleet"}}
		j.Alerts = append(j.Alerts, store.Alert{
			Org:   r.org,
			Fleet: id,
			Event: fleet.NewEvent(kind, fleet.At(r.now()), data, id, ""),
		})
	}
	r.judge.Commit(r.t, r.db, &j)
}

func (r *rig) await(what string, done func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatal("gave up waiting for " + what)
		}
	}
}

func (r *rig) heard() (requests int, accepted []fleet.EventType) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.requests, slices.Clone(r.accepted)
}

func (r *rig) awaitFailure() {
	r.await("a failure", func() bool {
		return must(r.db.Deliveries(r.t.Context(), store.Operator, 0, 1))[0].Problem != ""
	})
}

func (r *rig) awaitWaiting(count int) {
	r.t.Helper()
	r.await("deliveries", func() bool { return must(r.db.Backlog(r.t.Context())).Waiting == count })
}

func TestRetryAfterHoldsAllOfADestinationsAlerts(t *testing.T) {
	var calm atomic.Bool
	r := newRig(t, func(header http.Header, _ fleet.Event) int {
		if calm.Load() {
			return http.StatusOK
		}
		header.Set("Retry-After", "200")
		return http.StatusTooManyRequests
	})
	r.raise(fleet.FleetDown, 1, 100)
	r.awaitFailure()
	r.raise(fleet.FleetDown, 101, 101)
	time.Sleep(4 * tick)
	if requests, _ := r.heard(); requests > initialWindow {
		t.Errorf("the receiver got %d requests", requests)
	}
	calm.Store(true)
	r.ahead.Add(int64(maxRetryAfter))
	r.awaitWaiting(0)
	if _, accepted := r.heard(); len(accepted) != 101 {
		t.Errorf("the receiver took %d alerts", len(accepted))
	}
}

func TestAReceiverThatIsMendedGetsTheAlarmBeforeItsEnd(t *testing.T) {
	var status atomic.Int64
	status.Store(http.StatusUnauthorized)
	r := newRig(t, func(http.Header, fleet.Event) int { return int(status.Load()) })
	r.raise(fleet.FleetDown, 1, 1)
	r.awaitFailure()
	status.Store(http.StatusOK)
	r.raise(fleet.FleetUp, 1, 1)
	r.awaitWaiting(0)
	if _, got := r.heard(); !slices.Equal(got, []fleet.EventType{fleet.FleetDown, fleet.FleetUp}) {
		t.Errorf("the receiver took %v", got)
	}
}

// The release left such destinations behind.
func TestATenantDoesNotMailSomebodyWhoHasLeft(t *testing.T) {
	r := newRig(t, nil)
	org := must(r.db.AddOrg(t.Context(), "shop", "Shop"))
	err := r.db.Edit(t.Context(), org, fleet.At(r.now()), func(setup *store.Setup) error {
		setup.Destinations = []fleet.Destination{{Channel: fleet.Email, Address: "gone@example.com"}}
		return nil
	})
	r.org = must(org, err)
	r.raise(fleet.FleetDown, 1, 1)
	r.awaitWaiting(0)
	d := must(r.db.Deliveries(t.Context(), org, 0, 1))[0]
	if d.State != store.SetAside || !strings.Contains(d.Problem, "no longer a member") {
		t.Errorf("the delivery is %+v", d)
	}
}

func TestOneAlertThatIsAlwaysRefusedDoesNotSilenceItsFleet(t *testing.T) {
	r := newRig(t, func(_ http.Header, event fleet.Event) int {
		if event.Type == fleet.FleetPartial {
			return http.StatusForbidden
		}
		return http.StatusOK
	})
	r.raise(fleet.FleetPartial, 1, 1)
	r.awaitFailure()
	r.raise(fleet.FleetDown, 1, 1)
	r.raise(fleet.FleetUp, 1, 1)
	r.ahead.Add(int64(skipAheadAfter))
	r.awaitWaiting(1)
	if _, got := r.heard(); !slices.Equal(got, []fleet.EventType{fleet.FleetDown, fleet.FleetUp}) {
		t.Errorf("the receiver took %v", got)
	}
}
