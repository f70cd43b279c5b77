//go:build drill && linux

package drill_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"syscall"
	"time"

	"ajar/test/rig"
)

type step struct {
	at time.Duration
	do func()
}

func (in *installation) aggregatorProcesses() (processes []*rig.Process) {
	for _, a := range in.aggregators {
		processes = append(processes, a.Process)
	}
	return processes
}

// injure kills or freezes so many random processes, several at a time. It spares the last
// of each group, and returns once all run again.
func (in *installation) injure(random *rand.Rand, faults int, groups ...[]*rig.Process) {
	var steps []step
	back := map[*rig.Process]time.Duration{}
	for now := time.Duration(0); len(steps) < 2*faults; now += between(random, 200*time.Millisecond,
		1500*time.Millisecond) {
		sound := slices.DeleteFunc(slices.Clone(groups[random.IntN(len(groups))]), func(p *rig.Process) bool {
			return back[p] > now
		})
		if len(sound) < 2 {
			continue
		}
		victim := sound[random.IntN(len(sound))]
		longest := 3 * time.Second
		if random.IntN(6) == 0 {
			longest = 15 * time.Second // past the lease's timeout, and a region's
		}
		back[victim] = now + between(random, 0, longest)
		if random.IntN(2) == 0 {
			steps = append(steps, step{now, victim.Kill}, step{back[victim], victim.Start})
		} else {
			steps = append(steps, step{now, func() { victim.Signal(syscall.SIGSTOP) }}, step{
				back[victim], func() { victim.Signal(syscall.SIGCONT) },
			})
		}
	}
	slices.SortStableFunc(steps, func(a, b step) int { return cmp.Compare(a.at, b.at) })
	began := time.Now()
	for _, s := range steps {
		time.Sleep(s.at - time.Since(began))
		s.do()
	}
	for _, a := range in.aggregators {
		a.AwaitReady()
	}
}

// timeTakeover strikes the leader, and measures how long another takes to lead.
func (in *installation) timeTakeover(strike, mend func(aggregator)) time.Duration {
	in.awaitCurrent()
	leader := -1
	rig.Await(in.t, "a leader", func() bool {
		leader = slices.IndexFunc(in.aggregators, aggregator.leads)
		return leader >= 0
	})
	others := slices.Delete(slices.Clone(in.aggregators), leader, leader+1)
	strike(in.aggregators[leader])
	defer mend(in.aggregators[leader])
	took := rig.Await(in.t, "a takeover", func() bool { return slices.ContainsFunc(others, aggregator.leads) })
	if took > 15*time.Second {
		in.t.Errorf("the takeover took %v", took)
	}
	return took
}
