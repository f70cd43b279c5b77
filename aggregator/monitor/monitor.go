// Package monitor watches Ajar itself, by means that need no database.
package monitor

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"strconv"
	"sync"
	"time"

	"ajar/alert"
	"ajar/alert/outbox"
	"ajar/fleet"
)

// Monitor tells the operator when an aggregator cannot do its job, and when it can again.
type Monitor struct {
	// Name is the aggregator's. Each speaks for itself, since they cannot agree without the database.
	Name         string
	Troubled     func() bool
	Destinations func() []fleet.Destination
	Sender       *alert.Sender
	// Marker is a file that exists while trouble stands announced, so that a restart
	// neither raises it under a second id nor forgets to end it.
	Marker string
	Now    func() time.Time
	Log    *slog.Logger

	// since is when the announced trouble began, or zero.
	since fleet.Instant
	// sent holds, for each destination, a channel that closes when its last event is dealt with.
	sent    map[string]chan struct{}
	senders sync.WaitGroup
}

// steadyChecks in a row, a second apart, must agree. Counting checks rather than time
// keeps a process that was merely frozen from raising an alarm as it wakes.
const steadyChecks = 3

// Run watches until ctx ends.
func (m *Monitor) Run(ctx context.Context) {
	defer m.senders.Wait()
	m.sent = map[string]chan struct{}{}
	if text, err := os.ReadFile(m.Marker); err == nil {
		since, _ := strconv.ParseInt(string(text), 10, 64) // an empty one was cut short by a full disk
		m.since = fleet.Instant(since)
	}
	// The last process may have died before its alarm got out; a repeat has the same id.
	repeat := m.since != 0
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for disagreeing := 0; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if repeat {
			m.announce(ctx, m.degraded())
			repeat = false
		}
		if disagreeing++; m.Troubled() == (m.since != 0) {
			disagreeing = 0
		} else if disagreeing == steadyChecks {
			m.turn(ctx)
			disagreeing = 0
		}
	}
}

func (m *Monitor) turn(ctx context.Context) {
	if m.since == 0 {
		m.since = fleet.At(m.Now())
		if err := os.WriteFile(m.Marker, fmt.Append(nil, int64(m.since)), 0o600); err != nil {
			m.Log.Warn("a restart now would not announce the recovery", "error", err)
		}
		m.announce(ctx, m.degraded())
		return
	}
	m.announce(ctx, m.event(fleet.MonitorRecovered, "can use its database again.", "Reports that waited in the probers' spools are filling in the gap."))
	m.since = 0
	os.Remove(m.Marker)
}

func (m *Monitor) degraded() fleet.Event {
	return m.event(fleet.MonitorDegraded, "cannot use its database.",
		"Until it can, it raises no alerts and its pages show the last snapshot. Probers keep their reports. Its log has the cause.")
}

func (m *Monitor) event(kind fleet.EventType, summary, note string) fleet.Event {
	data := fleet.EventData{Summary: "Ajar's aggregator " + m.Name + " " + summary, Notes: []string{note},
		Subjects: []string{"aggregator:" + m.Name}, Since: m.since.Time()}
	return fleet.NewEvent(kind, fleet.At(m.Now()), data, 0, "")
}

func (m *Monitor) announce(ctx context.Context, event fleet.Event) {
	m.Log.Warn(event.Data.Summary, "alert", event.Type, "id", event.ID)
	for _, to := range m.Destinations() {
		if !to.Wants(event) {
			continue
		}
		earlier, done := m.sent[to.Key()], make(chan struct{})
		m.sent[to.Key()] = done
		m.senders.Go(func() {
			defer close(done)
			if earlier != nil {
				<-earlier
			}
			m.deliver(ctx, to, event)
		})
	}
}

func (m *Monitor) deliver(ctx context.Context, to fleet.Destination, event fleet.Event) {
	for attempts := 1; ctx.Err() == nil; attempts++ {
		err := m.Sender.Send(ctx, to, event)
		if err == nil {
			return
		}
		delay, again := outbox.Retry(err, attempts, m.Now().Sub(event.Timestamp))
		if !again {
			m.Log.Error("an alert could not be delivered", "alert", event.Type, "to", alert.Label(to), "problem", err)
			return
		}
		pause(ctx, delay)
	}
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
