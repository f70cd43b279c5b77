package aggregator_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/fleet/snapshot"
	"ajar/fleet/timeline"
	"ajar/manage"
	"ajar/store"
	ft "ajar/test/fleettest"
)

const plannedFleets, plannedSeconds, plannedRound = 20, 240, 6 * time.Second

// history is what one fleet went through, by round.
type history struct {
	revision fleet.Revision
	// dead holds the hosts that were shut in each round, with "" for both.
	dead map[fleet.Round][]string
}

// Outages, windows planned and by hand, and reports that come late or are overturned, all at random.
func TestRandomWindowsAndLateReports(t *testing.T) {
	t.Parallel()
	for seed := range 1 + *worlds/20 {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 3))
			r := newRig(t, 3, randomPlans(random)...)
			var histories []*history
			for _, revision := range r.fleets {
				histories = append(histories, &history{revision: revision, dead: map[fleet.Round][]string{}})
			}
			var due []delivery
			for second := range plannedSeconds + 120 {
				for _, h := range histories {
					due = append(due, h.live(r, random, second < plannedSeconds)...)
				}
				due = r.deliverDue(due)
				r.wait(time.Second)
			}
			r.restart()
			for i, stored := range must(r.db.Fleets(t.Context(), store.Operator)) {
				shown := r.a.Publisher.Page("").Fleets[i]
				windows := append(stored.Fleet.Windows(0, r.now), stored.Windows...)
				for _, host := range []string{"", "a"} {
					histories[i].checkEachSecond(t, shown.Timeline, windows, host)
				}
				checkIncidents(t, shown, r.incidents())
				others := func(e fleet.Event) bool { return e.Data.Fleet != stored.Fleet.Name }
				equal(t, "alarms and their ends", checkNothingTwice(slices.DeleteFunc(r.events(), others)), nil)
			}
		})
	}
}

func randomPlans(random *rand.Rand) (configs []*fleet.Fleet) {
	const start = fleet.Instant(1_798_891_200_000)
	for i := range plannedFleets {
		f := ft.Fleet(fmt.Sprint(i), plannedRound, "a", "b")
		f.DownAfter = 1 + random.IntN(3)
		f.UpAfter = 1 + random.IntN(2)
		f.FlapWindow = 8 * plannedRound
		for range random.IntN(12) {
			f.Maintenance = append(f.Maintenance, fleet.Maintenance{
				Start:    start + fleet.Instant(random.IntN(plannedSeconds*1000)),
				Duration: time.Duration(1+random.IntN(15)) * time.Second, Hosts: randomScope(random),
			})
		}
		configs = append(configs, f)
	}
	return configs
}

func randomScope(random *rand.Rand) []string { return [][]string{nil, {"a"}}[random.IntN(2)] }

// live plays one second, and returns the reports of any round that began in it.
func (h *history) live(r *rig, random *rand.Rand, troubled bool) (made []delivery) {
	scope := manage.MaintenanceScope{Fleets: []string{h.revision.Fleet.Name}, Hosts: randomScope(random)}
	switch chance := random.IntN(80); {
	case troubled && chance == 0:
		must(r.caller().StartMaintenance(r.t.Context(), scope, "", time.Duration(1+random.IntN(30))*time.Second))
	case troubled && chance <= 2:
		must(r.caller().EndMaintenance(r.t.Context(), scope))
	}
	round := h.revision.RoundAt(r.now)
	if _, probed := h.dead[round]; probed {
		return nil
	}
	dead := h.dead[h.revision.RoundAt(round.Start-1)]
	if random.IntN(3) == 0 {
		dead = [][]string{nil, nil, {"a"}, {"", "a"}}[random.IntN(4)]
	}
	if !troubled {
		dead = nil
	}
	h.dead[round] = dead
	truth := r.sees()
	if slices.Contains(dead, "") {
		truth = r.sees(ft.Closed())
	} else if len(dead) > 0 {
		truth = r.sees(ft.Closed(dead...))
	}
	// For half of each minute, some fleets hear in time only from one region, which may be wrong.
	cutOff := troubled && h.revision.ID%2 == 0 && r.now.Time().Second() < 30
	for region := range 3 {
		d := delivery{r.now, region, fleet.Report{Fleet: h.revision.ID, Revision: 1, Round: round, Findings: truth}}
		if cutOff && region > 0 {
			d.at = fleet.At(r.now.Time().Truncate(time.Minute).Add(55 * time.Second))
		} else if cutOff && random.IntN(2) == 0 {
			d.report.Findings = []*fleet.Findings{r.sees(), r.sees(ft.Closed())}[h.revision.ID%4/2]
		}
		made = append(made, d)
	}
	return made
}

func (r *rig) deliverDue(all []delivery) (left []delivery) {
	var batches [3][]fleet.Report
	for _, d := range all {
		if d.at <= r.now {
			batches[d.region] = append(batches[d.region], d.report)
		} else {
			left = append(left, d)
		}
	}
	for region, batch := range batches {
		r.upload(region, batch...)
	}
	r.step()
	return left
}

func (h *history) checkEachSecond(t *testing.T, line timeline.Timeline, windows fleet.Windows, host string) {
	subject := timeline.Fleet
	if host != "" {
		subject = timeline.Host(host)
	}
	covered := func(at fleet.Instant) bool { return windows.Overlapping(at, at+1).Covers(host) }
	for at := line.Start(); at < line.End(); at += 499 {
		round := h.revision.RoundAt(at)
		u := line.Uptime(subject, at, at+1)
		dead := slices.Contains(h.dead[round], host)
		what := fmt.Sprintf("fleet %s, host %q at %s", h.revision.Fleet.Name, host, at.Time())
		equal(t, what+": set apart", u.Maintenance > 0, covered(at))
		equal(t, what+": available", u.Available() > 0, !dead && !covered(at))
		if dead && !covered(at) && !covered(max(round.Start, line.Start())) {
			equal(t, what+": down", u.Down > 0, true)
		}
	}
}

// checkIncidents wants a fleet's incidents to be over, apart, and either real or withdrawn,
// and every long enough stretch of downtime to lie in them.
func checkIncidents(t *testing.T, f *snapshot.FleetStatus, all []fleet.Incident) {
	var end fleet.Instant
	var incidents []fleet.Incident
	for _, i := range slices.Backward(all) {
		if i.Fleet != f.ID || i.Host != "" {
			continue
		}
		what := fmt.Sprintf("fleet %s, incident from %s to %s", f.Config.Name, i.Start.Time(), i.End.Time())
		equal(t, what+": over", i.End > i.Start, true)
		equal(t, what+": withdrawn", i.Ending == fleet.EndWithdrawn,
			f.Timeline.Uptime(timeline.Fleet, i.Start, i.End).Down == 0)
		if i.Ending == "" {
			equal(t, what+": after the one before", i.Start >= end, true)
			end = i.End
			incidents = append(incidents, i)
		}
	}
	for _, s := range f.Timeline.Stretches(timeline.Fleet, 0, f.Timeline.End()) {
		if s.Part.Down() && s.End.Sub(s.Start) >= time.Duration(f.Config.DownAfter)*plannedRound {
			holds := func(i fleet.Incident) bool { return i.Start < s.End && i.End > s.Start }
			equal(t, fmt.Sprintf("fleet %s, down from %s: announced", f.Config.Name, s.Start.Time()),
				slices.ContainsFunc(incidents, holds), true)
		}
	}
}
