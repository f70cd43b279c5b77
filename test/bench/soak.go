package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"ajar/fleet"
	"ajar/simnet"
	"ajar/test/rig"
)

// soaking is an aggregator and three probers, with 240 doors on short rounds.
type soaking struct {
	*site
	network  *internet
	receiver *rig.Receiver
	relay    *rig.Relay
	probers  []*rig.Process
	file     string
}

// faults each begin something, and return what ends it.
var faults = []func(*soaking) (mend func()){
	func(s *soaking) func() { return s.network.Block(simnet.Fault{Target: "a", Effect: simnet.Refuse}) },
	func(s *soaking) func() { return s.network.Block(simnet.Fault{Target: "beta"}) },
	func(s *soaking) func() { s.relay.Cut(); return s.relay.Mend },
	func(s *soaking) func() { return s.network.Block(simnet.Fault{Target: simnet.Resolver}) },
	func(s *soaking) func() { s.relay.Silence(); return s.relay.Mend },
	func(s *soaking) func() { return s.network.Block(simnet.Fault{Target: simnet.Nameservers}) },
	func(s *soaking) func() { s.probers[2].Kill(); return s.probers[2].Start },
	func(s *soaking) func() {
		s.receiver.Answer(http.StatusServiceUnavailable)
		s.network.Block(simnet.Fault{Port: 443})
		s.network.Block(simnet.Fault{Port: 25})
		return func() { s.network.Mend(); s.receiver.Answer(http.StatusOK) }
	},
	func(s *soaking) func() {
		s.network.Renew("b", 5*fleet.Day)
		s.machine.Write(fleetFile, strings.Replace(s.file, fleetName(0)+":", "renamed:", 1))
		return func() { s.network.Renew("b", 60*fleet.Day); s.machine.Write(fleetFile, s.file) }
	},
}

// Each fault lasts faultTime, and is followed by calmTime.
const faultTime, calmTime = 12 * time.Second, 8 * time.Second

// soak takes the faults in turn, again and again.
func soak(r *run) {
	cycles := int(r.Soak / (time.Duration(len(faults)) * (faultTime + calmTime)))
	if cycles < 3 {
		r.skip("give --soak at least 9m")
	}
	s, watched := startSoak(r)
	for range cycles {
		for _, w := range watched {
			w.cycles = append(w.cycles, vitals{})
		}
		for _, begin := range faults {
			mend := begin(s)
			s.visit(faultTime)
			mend()
			s.visit(calmTime)
			for _, w := range watched {
				w.sample(r)
			}
		}
	}
	for _, w := range watched {
		w.report(r)
	}
	s.server.AwaitState("checkin", "up")
	r.note("meanwhile", fmt.Sprintf("%d faults, %d alerts, %d outages of the whole fleet", cycles*len(faults),
		len(s.receiver.Alerted()), len(s.receiver.Alerted(fleet.FleetDown))))
}

func startSoak(r *run) (*soaking, []*patient) {
	// Only a build with the profiler can count its goroutines.
	binary := filepath.Join(r.TempDir(), "ajar")
	r.check(build(binary, true))
	r.check(os.Setenv("AJAR_TEST_BINARY", binary))
	const fleets = 20
	s := &soaking{network: r.newInternet(), receiver: rig.NewReceiver(r)}
	f := s.network.newFarm(ecdsaKeys, tenDoors, fleets, 20)
	s.file = "fleets:\n" + tripleEntry("interval: 3s, timeout: 1s") + entries(tenDoors.spec, fleets, 10*time.Second) +
		s.receiver.Alerts()
	s.site = r.newSite(sqlite).load(s.file).addRegions(len(regionNames)).serve("-f", fleetFile)
	s.relay = rig.NewRelay(r, strings.TrimPrefix(s.server.URL, "http://"))
	watched := []*patient{{name: "aggregator", pid: s.server.PID(), profiler: s.profiler}}
	for i, aggregator := range []string{s.server.URL, "http://" + s.relay.Address, s.server.URL} {
		machine, profiler := r.newMachine(f.trust())
		s.probers = append(s.probers, machine.Probe(s.tokens[i], aggregator))
		watched = append(watched, &patient{
			name:     []string{"prober", "prober that is cut off", "prober that is killed"}[i],
			pid:      s.probers[i].PID(),
			profiler: profiler,
		})
	}
	return s, watched[:len(watched)-1] // the last never lives long enough to leak
}

// visit reads the pages for a while, with some addresses that are never the same twice.
func (s *soaking) visit(length time.Duration) {
	for began := time.Now(); time.Since(began) < length; time.Sleep(time.Second) {
		for _, path := range []string{
			"/", "/status.json", "/fleets/checkin", "/incidents", "/feed.atom", "/badge/checkin/uptime.svg?",
			"/fleets/",
		} {
			if strings.HasSuffix(path, "?") || path == "/fleets/" {
				path += strconv.FormatInt(time.Now().UnixNano(), 36)
			}
			response := s.server.Get(path)
			if response.Status == 0 || response.Status >= http.StatusInternalServerError {
				s.Errorf("%s answered %d %.200s", path, response.Status, response.Body)
			}
		}
	}
}
