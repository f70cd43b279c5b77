package region

import (
	"testing"
	"time"

	"ajar/fleet"
	"ajar/test/fleettest"
)

func TestALargeStartIsSpreadOverTheFirstInterval(t *testing.T) {
	const now = fleet.Instant(1_000_000_000)
	f := fleettest.Fleet("shop", 30*time.Second, "a", "b", "c", "d", "e")
	var all, late []*plan
	for id := range fleet.ID(2000) {
		p := &plan{job: job{revision: fleet.Revision{ID: id, Fleet: f}}}
		p.due = p.next(now).Start
		if p.due < now {
			late = append(late, p)
		}
		all = append(all, p)
	}
	spread(late, now)
	starts := map[time.Duration]int{}
	for _, p := range all {
		wait := p.due.Sub(now)
		if wait < 0 || wait >= f.Interval || p.next(p.due).Start > p.due {
			t.Fatalf("fleet %d has its turn after %s, which is no time to start its round", p.revision.ID, wait)
		}
		starts[wait.Truncate(time.Second)]++
	}
	for second, count := range starts {
		if usual := len(all) / 30; count > 2*usual {
			t.Errorf("%d rounds start in the second after %s, and %d is usual", count, second, usual)
		}
	}
}

func TestOneOrganisationsLateRoundsTakeNoOthersTurn(t *testing.T) {
	const now = fleet.Instant(1_000_000_000)
	f := fleettest.Fleet("shop", 30*time.Second, "a", "b", "c", "d", "e")
	other := &plan{job: job{revision: fleet.Revision{Org: light, Fleet: f}}, due: now.Add(-time.Second)}
	late := []*plan{other}
	for range 1000 {
		late = append(late, &plan{job: job{revision: fleet.Revision{Org: heavy, Fleet: f}}, due: now - 1})
	}
	spread(late, now)
	if other.due != now {
		t.Errorf("its turn comes after %v", other.due.Sub(now))
	}
}
