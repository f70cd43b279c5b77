package explain

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"ajar/fleet"
)

// world is a small random fleet, and for each open door what it relies on.
type world struct {
	fleet    *fleet.Fleet
	findings *fleet.Findings
	open     []requiredZone
	failures []Failure
}

type requiredZone struct {
	host string
	on   []Failure
}

func randomWorld(random *rand.Rand) *world {
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	w := &world{
		fleet: &fleet.Fleet{},
		findings: &fleet.Findings{
			Certificates: []fleet.Certificate{{Fingerprint: "0", Authority: "0"}, {Fingerprint: "1", Authority: "1"}},
		},
	}
	for h := range 1 + random.IntN(5) {
		host := fleet.Host{
			Name:   fmt.Sprint("h", h),
			Labels: map[string]string{"cloud": pick("x", "y", "z"), "power": pick("p", "q")},
		}
		w.fleet.Hosts = append(w.fleet.Hosts, host)
		for n := range 1 + random.IntN(3) {
			domain := pick("a.test", "b.test")
			authority := random.IntN(2)
			d := fleet.Door{Endpoint: fmt.Sprintf("tcp://h%d:%d", h, n), Host: host.Name, Name: "www." + domain,
				Protocol: fleet.Protocol(pick("https", "smtp")),
				Provider: pick("one", "two"), Family: fleet.Family(4 + 2*random.IntN(2))}
			state := []fleet.DoorState{fleet.Open, fleet.Open, fleet.Open, fleet.Open, fleet.Closed}[random.IntN(5)]
			w.findings.Doors = append(w.findings.Doors, fleet.DoorResult{
				Door:         d,
				State:        state,
				Certificates: []int{authority},
			})
			on := []Failure{{Host, "", host.Name}, {Label, "cloud", host.Labels["cloud"]},
				{Label, "power", host.Labels["power"]},
				{Provider, "", d.Provider}, {Domain, "", domain}, {Family, "", d.Family.String()}}
			if d.Protocol == fleet.HTTPS {
				on = append(on, Failure{Authority, "", fmt.Sprint(authority)})
			}
			if state == fleet.Open {
				w.open = append(w.open, requiredZone{host.Name, on})
				w.failures = append(w.failures, on...)
			}
		}
	}
	w.fleet.Need = 1 + random.IntN(min(3, len(w.fleet.Hosts)))
	slices.SortFunc(w.failures, compareFailures)
	w.failures = slices.Compact(w.failures)
	return w
}

// shut gives the open doors that a set of failures shuts. Both sets are bit masks.
func (w *world) shut(set uint) (doors uint) {
	for i, failure := range w.failures {
		for j, door := range w.open {
			if set>>i&1 == 1 && slices.Contains(door.on, failure) {
				doors |= 1 << j
			}
		}
	}
	return doors
}

func (w *world) down(set uint) bool {
	hosts := map[string]bool{}
	shut := w.shut(set)
	for j, door := range w.open {
		if shut>>j&1 == 0 {
			hosts[door.host] = true
		}
	}
	return len(hosts) < w.fleet.Need
}

// places returns the hosts and labels, and those of them that another one before them restates.
func (w *world) places() (hosts, places, aliases uint) {
	seen := map[uint]bool{}
	for i, failure := range w.failures {
		if failure.Kind == Host {
			hosts |= 1 << i
		} else if failure.Kind != Label {
			continue
		}
		places |= 1 << i
		if seen[w.shut(1<<i)] {
			aliases |= 1 << i
		}
		seen[w.shut(1<<i)] = true
	}
	return hosts, places, aliases
}

func (w *world) minimalCut(set uint) bool {
	for i := range w.failures {
		if set>>i&1 == 1 && w.down(set&^(1<<i)) {
			return false
		}
	}
	return true
}

func (w *world) spellsOutALabel(set, places uint) bool {
	for part := set & places; part > 0; part = (part - 1) & set & places {
		for i := range w.failures {
			if bits.OnesCount(part) > 1 && places>>i&1 == 1 && w.shut(1<<i) == w.shut(part) {
				return true
			}
		}
	}
	return false
}

func (w *world) bruteForce() (cuts []uint) {
	hosts, places, aliases := w.places()
	for set := uint(1); set < 1<<len(w.failures); set++ {
		if bits.OnesCount(set) <= maxCutSize && set&aliases == 0 && (set&^hosts != 0 || bits.OnesCount(set) == 1) &&
			w.down(set) && w.minimalCut(set) && !w.spellsOutALabel(set, places) {
			cuts = append(cuts, set)
		}
	}
	return cuts
}

func TestSearchAgreesWithBruteForce(t *testing.T) {
	compared := 0
	for seed := range uint64(120) {
		w := randomWorld(rand.New(rand.NewPCG(seed, 1)))
		if w.down(0) {
			continue
		}
		m := newModel(w.fleet, judged(w.fleet, w.findings), "", w.fleet.Need)
		sets, complete := m.cuts(1 << 20)
		if !slices.IsSortedFunc(sets, func(a, b []int) int { return len(a) - len(b) }) {
			t.Errorf("seed %d: the smallest cuts are not first", seed)
		}
		for _, point := range m.singlePoints() {
			sets = append(sets, []int{point})
		}
		got := make([]uint, len(sets))
		for i, set := range sets {
			for _, cause := range set {
				got[i] |= 1 << slices.Index(w.failures, m.causes[cause].names[0])
			}
		}
		slices.Sort(got)
		if want := w.bruteForce(); !complete || !slices.Equal(got, want) {
			t.Fatalf("seed %d, over %v:\n got %b\nwant %b", seed, w.failures, got, want)
		}
		compared += len(got)
	}
	if compared < 1000 {
		t.Errorf("only %d cuts were compared", compared)
	}
}
