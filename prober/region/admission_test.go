package region

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"ajar/fleet"
)

const (
	heavy fleet.OrgID = 2
	light fleet.OrgID = 3
)

func fleetsOf(org fleet.OrgID, count int) []fleet.Revision {
	fleets := make([]fleet.Revision, count)
	for i := range fleets {
		fleets[i] = every(30*time.Second, fleet.ID(100_000*int(org)+i))
		fleets[i].Org = org
	}
	return fleets
}

// tally is what became of an organisation's rounds.
type tally struct {
	run, shed, limited int
	// probed holds the fleets that had a round run, and latest the longest wait of one.
	probed map[fleet.ID]bool
	latest time.Duration
}

// steadily runs a region for a while, and tallies the rounds that began in the two minutes after its first.
func (r *rig) steadily() map[fleet.OrgID]*tally {
	from := fleet.At(time.Now().Add(time.Minute))
	r.start()
	time.Sleep(4 * time.Minute)
	tallies := map[fleet.OrgID]*tally{heavy: {probed: map[fleet.ID]bool{}}, light: {probed: map[fleet.ID]bool{}}}
	for _, report := range r.reports() {
		t := tallies[fleet.OrgID(report.Fleet/100_000)]
		switch {
		case report.Round.Start < from || report.Round.Start >= from.Add(2*time.Minute):
		case report.result.Blindness == fleet.Overloaded:
			t.shed++
		case report.result.Blindness == fleet.OverLimit:
			t.limited++
		default:
			t.run++
			t.probed[report.Fleet] = true
			t.latest = max(t.latest, report.probedAt().Sub(report.Round.Start))
		}
	}
	return tallies
}

func TestOverloadIsShedFromWhoeverCausesIt(t *testing.T) {
	for name, c := range map[string]struct {
		fleets int
		strain func(*rig)
	}{
		"no processor to spare": {3500, func(r *rig) { r.busy = true }},
		"few sockets": {300, func(r *rig) {
			r.prober.sockets = 20 * socketsPerEndpoint
			r.prober.takes.Store(int64(3 * time.Second))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := newRig(t, append(fleetsOf(heavy, c.fleets), fleetsOf(light, 3)...)...)
				c.strain(r)
				tallies := r.steadily()
				if got := tallies[light]; got.run != 12 || got.latest > 3*time.Second {
					t.Errorf("the light organisation had %d of 12 rounds, up to %v late", got.run, got.latest)
				}
				got := tallies[heavy]
				if got.run+got.shed != 4*c.fleets || got.shed == 0 || got.run < got.shed {
					t.Errorf("of %d rounds, %d were run and %d shed", 4*c.fleets, got.run, got.shed)
				}
				if len(got.probed) != c.fleets {
					t.Errorf("only %d of %d fleets had a turn", len(got.probed), c.fleets)
				}
			})
		})
	}
}

func TestATenantCannotFloodTheSpoolWithChangingFindings(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, append(fleetsOf(heavy, 1500), fleetsOf(light, 3)...)...)
		r.prober.detail = strings.Repeat("x", 4000)
		tallies := r.steadily()
		if tallies[heavy].limited == 0 || tallies[light].run != 12 {
			t.Errorf("%d rounds were held back, and the other organisation had %d of 12", tallies[heavy].limited,
				tallies[light].run)
		}
	})
}
