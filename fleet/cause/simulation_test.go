package cause_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"ajar/fleet"
)

// suspect is something that can fail, and the words that name it.
type suspect struct {
	words string
	fault
}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

// randomWorld has 8 to 23 services on four clouds, some of which share servers, a certificate or a database.
func randomWorld(random *rand.Rand) *world {
	clouds := []string{"aws", "gcp", "azure", "hetzner"}
	providers := map[string][]string{
		"example.com": {"alpha", "beta"}, "example.org": {"alpha"}, "example.net": {pick(random, "beta", "gamma")},
	}
	w := &world{}
	next := 100
	for i := range 6 + random.IntN(16) {
		s := &service{name: fmt.Sprint("s", i), domain: pick(random, "example.com", "example.org", "example.net")}
		s.providers = providers[s.domain]
		s.interval = pick[time.Duration](random, 10, 30, 30, 30, 60) * time.Second
		s.downAfter = pick(random, 1, 2, 3, 3, 3, 3, 4)
		s.certificate = pick(random, "", "*."+s.domain)
		for _, cloud := range random.Perm(len(clouds))[:1+random.IntN(3)] {
			next++
			s.machines = append(s.machines, machine{cloud: clouds[cloud], number: pick(random, next, 10+cloud)})
		}
		if i > 0 && random.IntN(4) == 0 {
			s.dependsOn = []string{"s0"}
		}
		w.services = append(w.services, s)
	}
	origins := on("origins", machine{cloud: "aws", number: 20}, machine{cloud: "gcp", number: 21})
	origins.originsOf = "www"
	for _, s := range []*service{on("www", edge), origins} {
		s.providers = providers["example.com"]
		w.services = append(w.services, s)
	}
	for i, s := range w.services {
		s.build(fleet.ID(i + 1))
	}
	return w
}

// suspects lists all that could be named as a cause, by kind.
func (w *world) suspects() (kinds [6][]suspect) {
	add := func(kind int, words string, stage fleet.Stage, closes func(door) bool) {
		if !slices.ContainsFunc(kinds[kind], func(s suspect) bool { return s.words == words }) {
			kinds[kind] = append(kinds[kind], suspect{words: words, fault: fault{stage: stage, closes: closes}})
		}
	}
	for _, s := range w.services {
		for _, d := range s.doors {
			add(0, "on "+d.machine.cloud+" ", fleet.StageConnect, onCloud(d.machine.cloud))
			add(1, d.machine.address(fleet.IPv4)+" ", fleet.StageConnect, func(o door) bool {
				return o.machine == d.machine
			})
			add(2, "provider "+d.Provider, fleet.StageDNS, func(o door) bool { return o.Provider == d.Provider })
			add(2, "under "+d.domain, fleet.StageDNS, func(o door) bool { return o.domain == d.domain })
			add(3, "for "+d.certificate+" ", fleet.StageTLS, func(o door) bool {
				return o.certificate == d.certificate
			})
		}
	}
	add(4, "s0 is down", fleet.StageHTTP, func(d door) bool { return d.name == "s0" || d.dependsOn != nil })
	add(5, "The CDN", fleet.StageHTTP, ofServices("www"))
	return kinds
}

func (w *world) extent(closes func(door) bool) (doors []door, services int) {
	for _, s := range w.services {
		own := fleet.Without(s.doors, func(d door) bool { return !closes(d) })
		doors = append(doors, own...)
		services += min(len(own), 1)
	}
	return doors, services
}

// addLoneFaults closes one host or all of up to three services, each at a time of its own within twenty minutes.
// Those that others need are left out, since their faults are shared ones.
func (w *world) addLoneFaults(random *rand.Rand) {
	for range random.IntN(4) {
		s := pick(random, w.services[1:len(w.services)-2]...)
		host := pick(random, "", "h0")
		from := time.Duration(random.IntN(1200)) * time.Second
		w.faults = append(w.faults, fault{
			from: from, to: from + time.Duration(60+random.IntN(600))*time.Second,
			stage:  pick(random, fleet.StageConnect, fleet.StageHTTP),
			closes: func(d door) bool { return d.service == s && (host == "" || d.Host == host) },
		})
	}
}

var schedules = flag.Uint64("schedules", 200, "how many fault schedules to simulate")

// score counts how the causes of some schedules were named.
type score struct{ causes, named, alarms, attributed, partial, coincident, wrong int }

// play gives a world one shared fault and some lone ones, and holds every cause that is claimed against them.
func (s *score) play(t *testing.T, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 18))
	w := randomWorld(random)
	kinds := w.suspects()
	isShared := func(c suspect) bool {
		_, services := w.extent(c.closes)
		return services > 1 || c.words == "The CDN"
	}
	var shared []suspect
	for len(shared) == 0 {
		shared = fleet.Without(pick(random, kinds[:]...), func(c suspect) bool { return !isShared(c) })
	}
	truth := pick(random, shared...)
	truth.from = time.Duration(300+random.IntN(300)) * time.Second
	truth.to = truth.from + 6*time.Minute
	w.faults = []fault{truth.fault}
	w.addLoneFaults(random)
	truthDoors, _ := w.extent(truth.closes)

	named := false
	for _, a := range w.run(22 * time.Minute) {
		isTruths := func(d door) bool { return truth.closesAt(d, a.round.Start) }
		ofTruth := slices.ContainsFunc(a.service.doors, isTruths)
		isLone := func(d door) bool { return w.faultAt(d, a.round.Start) > 0 }
		clean := ofTruth && !slices.ContainsFunc(a.service.doors, isLone)
		if clean {
			s.alarms++
		}
		if a.Key == "" {
			continue
		}
		// What the summary names must be the fault, or have just the same doors, or be a part of it.
		isNamed := func(c suspect) bool { return strings.Contains(strings.Replace(a.Summary, ":", " ", 1), c.words) }
		all := slices.Concat(kinds[:]...)
		var claimed []door
		if i := slices.IndexFunc(all, isNamed); i >= 0 {
			claimed, _ = w.extent(all[i].closes)
		}
		switch {
		case ofTruth && (isNamed(truth) || slices.Equal(claimed, truthDoors)):
			named = true
			if clean {
				s.attributed++
			}
		case ofTruth && a.isPartOf(claimed, truth), w.followsFromDependency(a):
			s.partial++
		case claimed != nil && !slices.ContainsFunc(claimed, w.isOpenAt(a.round.Start)):
			// Separate faults closed all of its doors within a round. No observer could tell, and the sentence is true.
			s.coincident++
		default:
			s.wrong++
			t.Errorf("seed %d: with %q at fault, %s was put down to %q", seed, truth.words, a.Data.Summary, a.Summary)
		}
	}
	s.causes++
	if named {
		s.named++
	}
}

func (w *world) isOpenAt(at fleet.Instant) func(door) bool {
	return func(d door) bool { return w.faultAt(d, at) < 0 }
}

func (a alarm) isPartOf(claimed []door, truth suspect) bool {
	return claimed != nil && !slices.ContainsFunc(claimed, func(d door) bool { return !truth.closes(d) })
}

// followsFromDependency reports whether the alarm is of a fleet that others need, or one of those, while
// the first is really down. By the fleet file, that is a cause whatever else is wrong.
func (w *world) followsFromDependency(a alarm) bool {
	www := w.services[len(w.services)-2]
	origins := w.services[len(w.services)-1]
	needed := w.services[0]
	if a.service == www || a.service == origins {
		needed = origins
	} else if a.service != needed && a.service.dependsOn == nil {
		return false
	}
	return a.Type == fleet.FleetDown && strings.HasPrefix(a.Summary, needed.name+" is down") &&
		!slices.ContainsFunc(needed.doors, w.isOpenAt(a.round.Start))
}

func TestSharedFaultsAgainstGroundTruth(t *testing.T) {
	count := *schedules
	if testing.Short() {
		count = 50
	}
	var s score
	for seed := range count {
		s.play(t, seed)
	}
	t.Logf("%+v", s)
	if s.named*100 < s.causes*95 || s.coincident*200 > s.alarms {
		t.Error("too few causes were named, or too many coincidences")
	}
}
