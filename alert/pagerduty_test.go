package alert

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"ajar/fleet"
)

// pager keeps alerts as PagerDuty does, and takes only so many events before it says 429.
type pager struct {
	mutex            sync.Mutex
	open             map[string]bool
	pages, allowance int

	t      *testing.T
	sender *Sender
	to     fleet.Destination
}

func newPager(t *testing.T) *pager {
	p := &pager{open: map[string]bool{}, allowance: 120, t: t, sender: newSender()}
	p.to = destination(fleet.PagerDuty, serve(t, p.ServeHTTP)+"/v2/enqueue")
	return p
}

func (p *pager) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	body, _ := io.ReadAll(r.Body)
	var m pagerRequest
	if _, err := readPagerDuty(r, body); err != nil || json.Unmarshal(body, &m) != nil {
		p.t.Error(err)
	}
	p.allowance--
	if p.allowance < 0 {
		p.allowance = 120 // by the next attempt, a minute has passed
		w.WriteHeader(http.StatusTooManyRequests)
		return
	}
	switch m.Action {
	case "trigger":
		p.open[m.Dedup] = true
		p.pages++
	case "resolve":
		delete(p.open, m.Dedup)
	}
	w.WriteHeader(http.StatusAccepted)
}

func (p *pager) send(fleetName string, eventType fleet.EventType, subjects ...string) error {
	e := outage()
	e.Type = eventType
	e.Data.Fleet = fleetName
	e.Data.Subjects = subjects
	return p.sender.Send(p.t.Context(), p.to, e)
}

func (p *pager) mustSend(fleetName string, eventType fleet.EventType, subjects ...string) {
	if err := p.send(fleetName, eventType, subjects...); err != nil {
		p.t.Fatal(err)
	}
}

func (p *pager) state() (open []string, pages int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.Sorted(maps.Keys(p.open)), p.pages
}

func TestARecoveryResolvesOnlyItsOwnSubjects(t *testing.T) {
	p := newPager(t)
	long := strings.Repeat("x", 300)
	p.mustSend("web", fleet.HostDown, "host:a", "host:b", long)
	p.mustSend("mail", fleet.HostDown, "host:a")
	p.mustSend("web", fleet.HostUp, "host:a", long)
	if open, _ := p.state(); !slices.Equal(open, []string{"ajar/mail/host.down/host:a", "ajar/web/host.down/host:b"}) {
		t.Errorf("open: %v", open)
	}
}

func TestEveryPageIsResolvedByItsRecovery(t *testing.T) {
	p := newPager(t)
	alarms := 0
	for _, eventType := range append(fleet.EventTypes(), fleet.AlertTest) {
		if recovery, isAlarm := eventType.Recovery(); isAlarm {
			p.mustSend("web", eventType)
			eventType = recovery
			alarms++
		}
		p.mustSend("web", eventType)
	}
	// Tests and past outages are not alarms, so they have paged nobody.
	if open, pages := p.state(); len(open) > 0 || pages != alarms {
		t.Errorf("%d pages for %d alarms; open: %v", pages, alarms, open)
	}
}

func TestManySubjectsGetPastTheRateLimit(t *testing.T) {
	p := newPager(t)
	subjects := make([]string, 300)
	for i := range subjects {
		subjects[i] = "door:" + strconv.Itoa(i)
	}
	for range 2 {
		failure := failureOf(t, p.send("web", fleet.DoorClosed, subjects...))
		if failure.Permanent || !failure.Unconfirmed {
			t.Fatal(failure)
		}
	}
	p.mustSend("web", fleet.DoorClosed, subjects...)
	if open, pages := p.state(); len(open) != 300 || pages != 300 {
		t.Errorf("%d open after %d pages", len(open), pages)
	}
}

func TestACertificatePagesOnlyWhenOverdueOrRevoked(t *testing.T) {
	p := newPager(t)
	for _, step := range []struct {
		kind    fleet.EventType
		renewal fleet.Renewal
		open    int
	}{
		{fleet.CertExpiring, fleet.OnTime, 0},
		{fleet.CertExpiring, fleet.Overdue, 1},
		{fleet.CertRenewed, fleet.OnTime, 0},
		{fleet.CertRevoked, fleet.OnTime, 1},
		{fleet.CertRenewed, fleet.OnTime, 0},
	} {
		e := outage()
		e.Type = step.kind
		e.Data.Certificate = &fleet.CertificateStatus{Renewal: step.renewal}
		if err := p.sender.Send(t.Context(), p.to, e); err != nil || len(p.open) != step.open {
			t.Errorf("after %s (%s), %d alerts are open: %v", step.kind, step.renewal, len(p.open), err)
		}
	}
}
