package e2e_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"ajar/fleet"
	"ajar/test/rig"
)

func TestACorrectedURLGetsTheAlarmThatWaited(t *testing.T) {
	t.Parallel()
	s := newSite(t, fleet.FleetDown)
	s.Write("ajar.yaml", strings.Replace(s.file, s.receiver.URL, "http://"+rig.FreeAddress(t), 1))
	s.target.Die()
	s.Serve()
	awaitListed(t, s.Machine, "alert list", "fleet.down", "waiting", "refused")
	s.Write("ajar.yaml", s.file+"    name: on-call\n")
	s.receiver.Await(fleet.FleetDown)
	s.target.Revive()
	awaitListed(t, s.Machine, "alert list", "fleet.up", `"on-call"`, "delivered")
	wantTypes(t, s.receiver.Attempts(), fleet.FleetDown, fleet.FleetUp)
	wantNoText(t, s.Must("alert", "list"), "set aside", "waiting")
}

func TestAnOldURLThatNeverAnsweredHearsTheAlarmEnd(t *testing.T) {
	t.Parallel()
	s := newSite(t, fleet.FleetDown)
	var ended atomic.Bool
	old := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var event fleet.Event
		if json.NewDecoder(r.Body).Decode(&event) != nil || event.Type != fleet.FleetUp {
			panic(http.ErrAbortHandler)
		}
		ended.Store(true)
	}))
	t.Cleanup(old.Close)
	s.Write("ajar.yaml", strings.Replace(s.file, s.receiver.URL, old.URL, 1))
	s.target.Die()
	s.Serve()
	awaitListed(t, s.Machine, "alert list", "fleet.down", "waiting", "without answering")
	s.Write("ajar.yaml", s.file)
	s.receiver.Await(fleet.FleetDown)
	s.target.Revive()
	s.receiver.Await(fleet.FleetUp)
	rig.Await(t, "the old URL to hear the end", ended.Load)
}

func TestAlertTestTakesNames(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.Write("ajar.yaml", s.file+"    name: on-call\n  - webhook: http://"+rig.FreeAddress(t)+"\n")
	wantExit(t, s.Run("alert", "test", "on-call"), 0, `sent    webhook "on-call"`)
	result := s.Run("alert", "test", "nobody")
	if result.Code == 0 || !strings.Contains(result.Stderr, `no destination is named "nobody"`) {
		t.Errorf("an unknown name gave %+v", result)
	}
	wantTypes(t, s.receiver.Alerted(), fleet.AlertTest)
}

func TestBothPagerDutyKeysHearAnAlarmEnd(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	var mu sync.Mutex
	actions := map[string][]string{}
	pager := newPagerDuty(t, func(key, action string) {
		mu.Lock()
		defer mu.Unlock()
		actions[key] = slices.Compact(append(actions[key], action)) // a kill may cause a repeat
	})
	await := func(want string) {
		rig.Await(t, want, func() bool {
			mu.Lock()
			defer mu.Unlock()
			return fmt.Sprint(actions) == want
		})
	}
	useKey := func(key string) {
		s.Write("ajar.yaml", s.file+fmt.Sprintf("  - {pagerduty: %s, server: %q, events: [fleet.down]}\n", key, pager))
	}
	useKey("first")
	s.target.Die()
	server := s.Serve()
	await("map[first:[trigger]]")
	useKey("second")
	await("map[first:[trigger] second:[trigger]]")
	awaitListed(t, s.Machine, "alert list", "fleet.down", " pagerduty", "delivered")
	server.Restart()
	s.target.Revive()
	await("map[first:[trigger resolve] second:[trigger resolve]]")
}

// newPagerDuty returns the address of a server that takes PagerDuty's events.
func newPagerDuty(t *testing.T, heard func(key, action string)) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var event struct {
			Key    string `json:"routing_key"`
			Action string `json:"event_action"`
		}
		if json.NewDecoder(r.Body).Decode(&event) == nil {
			heard(event.Key, event.Action)
		}
		w.WriteHeader(http.StatusAccepted)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestAMailboxThatHangsDelaysNoOtherSubscriber(t *testing.T) {
	t.Parallel()
	_, server, mailbox := serveWithMail(t)
	hanging := make(chan bool, 10)
	mailbox.OnRecipient(func(to string) error {
		if to == "stuck@example.com" {
			hanging <- true
			<-t.Context().Done()
		}
		return nil
	})
	subscribe(server, "stuck@example.com")
	<-hanging
	subscribe(server, "keen@example.com")
	mailbox.Await("keen@example.com", "Confirm")
	// The attempt that hangs has not even timed out.
	wantNoText(t, server.Output(), "did not answer in time")
}

func TestMailWaitsForTheLoginToBeMended(t *testing.T) {
	t.Parallel()
	s, server, mailbox := serveWithMail(t)
	mailbox.OnRecipient(rig.NotLoggedIn)
	s.Write("ajar.yaml", "url: "+publicURL+"\n"+s.file+"  - {email: ops@example.com, events: [fleet.down]}\n")
	subscribe(server, "keen@example.com")
	s.target.Die()
	awaitListed(t, s.Machine, "alert list", "fleet.down", "waiting", "554 5.7.1")
	server.Kill()
	mailbox.OnRecipient(nil)
	server.Restart()
	mailbox.Await("ops@example.com", "DOWN")
	wantStatus(t, server.PostForm(confirmPath.FindString(mailbox.Await("keen@example.com", "Confirm").Text), nil),
		http.StatusOK, "You are subscribed")
}

func TestAReceiverThatAsksForAPauseIsLeftAlone(t *testing.T) {
	t.Parallel()
	const fleets = 150
	m := rig.NewMachine(t)
	target := rig.NewTarget(t)
	witness := rig.NewReceiver(t)
	var requests atomic.Int64
	busy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.Header().Set("Retry-After", "600")
		w.WriteHeader(http.StatusTooManyRequests)
	}))
	t.Cleanup(busy.Close)
	file := []byte("fleets:\n")
	for n := range fleets {
		file = fmt.Appendf(file, "  web-%d: {interval: 2s, down_after: 1, targets: [%q]}\n", n, target.URL)
	}
	m.Write("ajar.yaml", string(file)+witness.Alerts(fleet.FleetDown)+"  - webhook: "+busy.URL+"\n")
	target.Die()
	m.Serve()
	rig.Await(t, "every alarm to reach the other receiver", func() bool {
		return len(witness.Alerted(fleet.FleetDown)) == fleets
	})
	rig.Await(t, "the busy receiver to be tried", func() bool { return requests.Load() > 0 })

	// Those that were under way at the first answer cannot be called back.
	if got := requests.Load(); got > fleets/2 {
		t.Errorf("%d alarms made %d requests", fleets, got)
	}
}
