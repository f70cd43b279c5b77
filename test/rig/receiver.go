package rig

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"ajar/fleet"
)

// Receiver takes webhooks, and fails the test on one that is not properly signed.
type Receiver struct {
	t           T
	URL, Secret string

	mu       sync.Mutex
	status   int
	attempts []Attempt
}

// Attempt is one request that reached a Receiver.
type Attempt struct {
	fleet.Event
	At time.Time
	// Status is what the receiver answered.
	Status int
}

// NewReceiver starts a receiver that answers 200.
func NewReceiver(t T) *Receiver {
	t.Helper()
	r := &Receiver{
		t:      t,
		Secret: "whsec_" + base64.StdEncoding.EncodeToString([]byte(rand.Text())),
		status: http.StatusOK,
	}
	verifier, err := standardwebhooks.NewWebhook(r.Secret)
	Check(t, err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, err := io.ReadAll(request.Body)
		if err != nil {
			return // the sender was killed
		}
		var event fleet.Event
		if err := cmp.Or(verifier.Verify(body, request.Header), json.Unmarshal(body, &event)); err != nil {
			t.Errorf("a webhook was not a signed alert: %v: %s", err, body)
		}
		if id := request.Header.Get(standardwebhooks.HeaderWebhookID); id != event.ID {
			t.Errorf("the webhook-id %q is not the body's %q", id, event.ID)
		}
		w.WriteHeader(r.record(event))
	}))
	t.Cleanup(server.Close)
	r.URL = server.URL
	return r
}

func (r *Receiver) record(event fleet.Event) (status int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.attempts = append(r.attempts, Attempt{Event: event, At: time.Now(), Status: r.status})
	return r.status
}

// Alerts is the fleet file's `alerts:` section. With no events, the receiver gets all.
func (r *Receiver) Alerts(events ...fleet.EventType) string {
	text := fmt.Sprintf("alerts:\n  - webhook: %s\n    secret: %s\n", r.URL, r.Secret)
	if len(events) > 0 {
		list, _ := json.Marshal(events) // strings always encode
		text += fmt.Sprintf("    events: %s\n", list)
	}
	return text
}

// Answer sets the status of all answers from now on.
func (r *Receiver) Answer(status int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.status = status
}

// Attempts lists every request so far, in order.
func (r *Receiver) Attempts() []Attempt {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.attempts)
}

// Alerted lists the accepted alerts of those types, or of any, in order and once for each id.
func (r *Receiver) Alerted(types ...fleet.EventType) (alerts []Attempt) {
	seen := map[string]bool{}
	for _, a := range r.Attempts() {
		if a.Status == http.StatusOK && !seen[a.ID] && (len(types) == 0 || slices.Contains(types, a.Type)) {
			seen[a.ID] = true
			alerts = append(alerts, a)
		}
	}
	return alerts
}

// Await waits until an alert of that type has been accepted, and returns the first.
func (r *Receiver) Await(kind fleet.EventType) Attempt {
	r.t.Helper()
	Await(r.t, string(kind), func() bool { return len(r.Alerted(kind)) > 0 })
	return r.Alerted(kind)[0]
}
