// Package monitor watches Ajar itself, by means that need no database.
package monitor

import (
	"context"
	"log/slog"
	"os"
	"slices"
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
	Sender       interface {
		Send(context.Context, fleet.Destination, fleet.Event) error
	}
	// Marker starts the names of the files that record announced trouble, so that a
	// restart neither raises it under a second id nor forgets to end it.
	Marker string
	Now    func() time.Time
	Log    *slog.Logger

	// since is when the announced trouble began, or zero.
	since fleet.Instant
	// told are the destinations that the announced trouble was sent to.
	told []fleet.Destination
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
	// The last process may have died before its word got out; a repeat has the same id.
	for _, s := range m.marked() {
		m.since = s.since
		if s.over {
			m.since = 0
		}
		m.announce(ctx, s)
	}
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for disagreeing := 0; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		disagreeing++
		if m.Troubled() == (m.since != 0) {
			disagreeing = 0
		} else if disagreeing == steadyChecks {
			m.turn(ctx)
			disagreeing = 0
		}
	}
}

func (m *Monitor) turn(ctx context.Context) {
	var s spell
	var err error
	if m.since == 0 {
		m.since = fleet.At(m.Now())
		s = spell{since: m.since}
		err = os.WriteFile(m.path(s), nil, 0o600)
	} else {
		s = spell{since: m.since, over: true}
		m.since = 0
		err = os.Rename(m.path(spell{since: s.since}), m.path(s))
	}
	if err != nil {
		m.Log.Warn("a restart now could lose the alert", "error", err)
	}
	m.announce(ctx, s)
}

func (m *Monitor) event(s spell) fleet.Event {
	kind := fleet.MonitorDegraded
	summary := "cannot use its database, or is far behind in judging."
	note := "Meanwhile alerts are late, and pages may show the last snapshot. Probers keep their reports. Its log has the cause."
	if s.over {
		kind = fleet.MonitorRecovered
		summary = "is working again."
		note = "Reports that waited are filling in the gap."
	}
	data := fleet.EventData{Summary: "Ajar's aggregator " + m.Name + " " + summary, Notes: []string{note},
		Subjects: []string{"aggregator:" + m.Name}, Since: s.since.Time()}
	return fleet.NewEvent(kind, fleet.At(m.Now()), data, 0, "")
}

func (m *Monitor) announce(ctx context.Context, s spell) {
	event := m.event(s)
	m.Log.Warn(event.Data.Summary, "alert", event.Type, "id", event.ID)
	var deliveries sync.WaitGroup
	send := func(to fleet.Destination, event fleet.Event) {
		earlier := m.sent[to.Key()]
		done := make(chan struct{})
		m.sent[to.Key()] = done
		deliveries.Go(func() {
			defer close(done)
			if earlier != nil {
				<-earlier
			}
			m.deliver(ctx, to, event)
		})
	}
	// The destinations may have changed during the trouble. Nobody gets only one of its two ends.
	alarm := m.event(spell{since: s.since})
	recipients := m.told
	for _, to := range m.Destinations() {
		if !to.Wants(event) || slices.ContainsFunc(m.told, to.SameAddress) {
			continue
		}
		if len(m.told) > 0 && to.Wants(alarm) {
			send(to, alarm)
		}
		recipients = append(recipients, to)
	}
	for _, to := range recipients {
		send(to, event)
	}
	m.told = recipients
	if s.over {
		m.told = nil
	}
	m.senders.Go(func() {
		deliveries.Wait()
		if s.over && ctx.Err() == nil {
			os.Remove(m.path(s))
		}
	})
}

func (m *Monitor) deliver(ctx context.Context, to fleet.Destination, event fleet.Event) {
	send := func() error {
		if edited, found := outbox.Find(m.Destinations(), to.Key()); found {
			to = edited
		}
		return m.Sender.Send(ctx, to, event)
	}
	stands := func() bool { return event.Type == fleet.MonitorDegraded && m.Troubled() }
	err := outbox.Retry(ctx, send, stands)
	if err != nil && ctx.Err() == nil {
		m.Log.Error("an alert could not be delivered", "alert", event.Type, "to", alert.Label(to), "problem", err)
	}
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
