// Package fleettest makes up findings, for tests and benchmarks of what comes after probing.
package fleettest

import (
	"slices"
	"time"

	"ajar/fleet"
)

// Fleet returns a fleet with those hosts and the default settings.
func Fleet(name string, interval time.Duration, hosts ...string) *fleet.Fleet {
	f := &fleet.Fleet{Name: name, Title: name, Interval: interval, Timeout: interval / 3, Need: 1, DownAfter: 3,
		UpAfter:     2,
		CertWarning: fleet.CertWarning{Before: 21 * fleet.Day},
		Targets:     []fleet.Target{{URL: "https://{host}.alpha.test/"}}}
	for _, host := range hosts {
		f.Hosts = append(f.Hosts, fleet.Host{Name: host})
	}
	return f
}

// Doors gives each host eight: HTTPS and mail, through providers alpha and beta, over both families.
func Doors(f *fleet.Fleet) (doors []fleet.Door) {
	for _, host := range f.Hosts {
		for _, provider := range []string{"alpha", "beta"} {
			name := host.Name + "." + provider + ".test"
			for _, family := range []fleet.Family{fleet.IPv4, fleet.IPv6} {
				doors = append(doors,
					fleet.Door{
						Endpoint: "https://" + name + "/",
						Host:     host.Name,
						Name:     name,
						Protocol: fleet.HTTPS,
						Provider: provider,
						Family:   family,
					},
					fleet.Door{
						Endpoint: "mx:" + provider + ".test",
						Host:     host.Name,
						Name:     name,
						Protocol: fleet.SMTP,
						Provider: provider,
						Family:   family,
					})
			}
		}
	}
	return doors
}

// Fault changes what a region finds at a door.
type Fault func(*fleet.DoorResult)

// Findings has the doors open, but for the faults, which apply in order.
func Findings(doors []fleet.Door, faults ...Fault) *fleet.Findings {
	findings := &fleet.Findings{}
	for _, door := range doors {
		result := fleet.DoorResult{Door: door, State: fleet.Open}
		for _, fault := range faults {
			fault(&result)
		}
		findings.Doors = append(findings.Doors, result)
	}
	return findings
}

// Matches reports whether every word is the door's host, protocol, provider or family ("IPv6").
func Matches(door fleet.Door, words ...string) bool {
	traits := []string{door.Host, string(door.Protocol), door.Provider, door.Family.String()}
	return !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(traits, word) })
}

// Set gives the doors that match the words the state, stage and marks of a result.
func Set(to fleet.DoorResult, words ...string) Fault {
	return func(r *fleet.DoorResult) {
		if door := r.Door; Matches(door, words...) {
			*r = to
			r.Door = door
		}
	}
}

// Closed closes the doors that match the words: with none, all of them.
func Closed(words ...string) Fault {
	return Set(fleet.DoorResult{State: fleet.Closed, Stage: fleet.StageConnect, Detail: "it refused the connection"},
		words...)
}

// Dark closes a provider's doors at DNS.
func Dark(provider string) Fault {
	return Set(fleet.DoorResult{State: fleet.Closed, Stage: fleet.StageDNS, Detail: "no nameserver answered"}, provider)
}

// Open opens again the doors that match the words.
func Open(words ...string) Fault { return Set(fleet.DoorResult{State: fleet.Open}, words...) }

// Blind leaves untested the doors that match the words.
func Blind(words ...string) Fault {
	return Set(fleet.DoorResult{Blindness: fleet.NoIPv6, Detail: "this prober cannot tell"}, words...)
}

// Timings gives each door a plausible time that varies with the seed.
func Timings(doors int, seed int64) []fleet.Timing {
	timings := make([]fleet.Timing, doors)
	for i := range timings {
		trip := time.Duration(8+(seed+int64(i)*7)%90) * time.Millisecond
		timings[i] = fleet.Timing{DNS: trip / 2, Connect: trip, TLS: trip + 3*time.Millisecond, Reply: 2 * trip}
	}
	return timings
}
