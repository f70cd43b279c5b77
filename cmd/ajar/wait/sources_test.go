package wait_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"ajar/client"
	"ajar/cmd/ajar/wait"
	"ajar/fleet"
	"ajar/prober"
	"ajar/simnet"
)

// listener hears the gate's progress, a line at a time.
type listener func(line string)

func (l listener) Write(line []byte) (int, error) {
	l(string(line))
	return len(line), nil
}

func TestTheGateHoldsUntilABlockIsLifted(t *testing.T) {
	world := simnet.NewWorld()
	defer world.Close()
	world.Block(simnet.Fault{Family: fleet.IPv6, Region: "ci", Effect: simnet.NoRoute})
	lift := world.Block(simnet.Fault{Target: "b", Port: 443, Effect: simnet.Refuse})
	p, err := prober.New(prober.Options{Network: world.Network("ci")})
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	world.Fleet.Interval = 2 * time.Second
	world.Fleet.Timeout = time.Second
	var said string
	g := wait.Gate{Host: "b", Timeout: time.Minute, Source: wait.Local(p), Progress: listener(func(line string) {
		said += line
		if strings.Contains(line, "closed at connect") {
			lift()
		}
	})}
	err = g.Wait(t.Context(), []*fleet.Fleet{world.Fleet})
	for _, want := range []string{
		"closed at connect: https b.triple.test over IPv4", "skipped: https b.triple.test over IPv6",
		"4 of 4 doors open, and 4 skipped (good round 2 of 2)",
	} {
		if err != nil || !strings.Contains(said, want) {
			t.Fatalf("want %q, got %v:\n%s", want, err, said)
		}
	}
}

// waitAt runs the gate against a server that gives one answer for each request, and then refuses.
func waitAt(t *testing.T, answers ...func(*client.FleetStatus) int) error {
	var asked atomic.Int32
	// The server's clock is far ahead of this one.
	now := time.Now().Add(time.Hour)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		i := int(asked.Add(1)) - 1
		if i >= len(answers) {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		status := client.FleetStatus{At: now, IntervalSeconds: 60,
			Doors: []client.Door{{DoorStatus: fleet.DoorStatus{Host: "a", State: "open"}}}}
		status.State = "up"
		w.WriteHeader(answers[i](&status))
		_ = json.NewEncoder(w).Encode(status)
	}))
	defer server.Close()
	api, err := client.New(server.URL, "token", false)
	if err != nil {
		t.Fatal(err)
	}
	fleets := fleetsOf(t, web)
	fleets[0].Interval = time.Millisecond
	return wait.Gate{Host: "a", Timeout: time.Minute, Source: wait.Remote(api),
		Progress: listener(func(string) {})}.Wait(t.Context(), fleets)
}

func TestOnlyTheRegionsNewRoundsCount(t *testing.T) {
	type answer = func(*client.FleetStatus) int
	at := func(slot int, changes ...func(*client.FleetStatus)) answer {
		return func(s *client.FleetStatus) int {
			s.CheckedAt = s.At.Add(time.Duration(slot)*time.Minute - 30*time.Second)
			for _, change := range changes {
				change(s)
			}
			return http.StatusOK
		}
	}
	stale := func(s *client.FleetStatus) { s.Stale = true }
	unknown := func(s *client.FleetStatus) { s.State = "unknown" }
	closed := func(s *client.FleetStatus) { s.Doors[0].State = "closed" }
	restarting := func(*client.FleetStatus) int { return http.StatusBadGateway }
	for name, c := range map[string]struct {
		answers []answer
		passes  bool
	}{
		"two new rounds":                    {[]answer{at(-1), at(0), at(1), at(1), at(2)}, true},
		"a server that restarts":            {[]answer{at(-1), restarting, at(1), at(2)}, true},
		"a round under way during the call": {[]answer{at(-1), at(0), at(1)}, false},
		"one round, seen twice":             {[]answer{at(-1), at(1), at(1)}, false},
		"a round unseen":                    {[]answer{at(-1), at(1), at(3)}, false},
		"a stale server":                    {[]answer{at(-1), at(1), at(2, stale)}, false},
		"blind regions":                     {[]answer{at(-1), at(1), at(2, unknown)}, false},
		"a closed door":                     {[]answer{at(-1), at(1), at(2, closed), at(3)}, false},
	} {
		if err := waitAt(t, c.answers...); (err == nil) != c.passes || errors.Is(err, wait.ErrHeld) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
