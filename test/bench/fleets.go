package main

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"ajar/fleet"
)

// shape is a kind of fleet whose reports are made up.
type shape struct {
	// spec is the fleet file's entry, but for the interval. NAME stands for the fleet's name.
	spec      string
	providers []string
	families  []fleet.Family
	doors     int
}

var (
	twoProviders = []string{"cloudflare", "route53"}
	bothFamilies = []fleet.Family{fleet.IPv4, fleet.IPv6}

	oneDoor     = shape{`targets: ["https://NAME.test/health"]`, twoProviders[:1], bothFamilies[:1], 1}
	twentyDoors = shape{
		`hosts: [a, b, c, d, e], slo: 99.9, targets: ["https://{host}.NAME.test/health"]`, twoProviders,
		bothFamilies, 20,
	}
	fortyDoors = shape{
		`hosts: [a, b, c, d, e], targets: ["https://{host}.NAME.test/health", "https://{host}.NAME.example/health"]`,
		twoProviders, bothFamilies, 40,
	}
)

// eager is part of a fleet's entry, and has each change alert at once.
const eager = "down_after: 1, up_after: 1, flap_window: 1s, "

func fleetName(i int) string { return fmt.Sprintf("service-%d", i) }

// entries are lines for under `fleets:`.
func entries(spec string, count int, interval time.Duration) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "  %s: {interval: %s, %s}\n", fleetName(i), interval, forFleet(spec, i))
	}
	return text.String()
}

func (s shape) file(count int, interval time.Duration) string {
	return "fleets:\n" + entries(s.spec, count, interval)
}

// condition is how a fleet stands in a round.
type condition int

const (
	well condition = iota
	hostDown
	allDown
)

// findings are as full as a prober's, with addresses and a certificate for each host, and differ from fleet to fleet.
func (s shape) findings(f *fleet.Fleet, c condition) *fleet.Findings {
	endpoints, _ := f.Endpoints() // the fleet has been checked
	findings := &fleet.Findings{}
	today := fleet.At(time.Now().Truncate(fleet.Day))
	for i, e := range endpoints {
		hash := sha256.Sum256([]byte(e.ID))
		dead := c == allDown || c == hostDown && e.Host == endpoints[0].Host
		if !dead {
			findings.Certificates = append(findings.Certificates,
				fleet.Certificate{Fingerprint: fmt.Sprintf("%x", hash), Names: []string{e.Name},
					Issuer: "E7", Authority: "Let's Encrypt", NotBefore: today.Add(-30 * fleet.Day),
					NotAfter: today.Add(60 * fleet.Day)})
		}
		for _, provider := range s.providers {
			for _, family := range s.families {
				address := fmt.Sprintf("203.0.113.%d", hash[0])
				if family == fleet.IPv6 {
					address = fmt.Sprintf("2001:db8:%x::%x", hash[:2], i+1)
				}
				result := fleet.DoorResult{State: fleet.Open, Certificates: []int{len(findings.Certificates) - 1}}
				if dead {
					result = fleet.DoorResult{
						State:  fleet.Closed,
						Stage:  fleet.StageConnect,
						Detail: address + " refused the connection",
					}
				}
				result.Door = fleet.Door{
					Endpoint: e.ID,
					Host:     e.Host,
					Name:     e.Name,
					Protocol: e.Protocol,
					Provider: provider,
					Family:   family,
				}
				result.Addresses = []string{address}
				findings.Doors = append(findings.Doors, result)
			}
		}
	}
	return findings
}

// timings have round trips of 5 to 150 ms, and noise in every stage, so that they compress no better than real ones.
func timings(doors int) []fleet.Timing {
	near := func(usual time.Duration) time.Duration { return usual + rand.N(usual/3) }
	all := make([]fleet.Timing, doors)
	for i := range all {
		trip := time.Duration(5+i*29%146) * time.Millisecond
		all[i] = fleet.Timing{
			DNS:     near(20 * time.Millisecond),
			Connect: near(trip),
			TLS:     near(trip + 2*time.Millisecond),
			Reply:   near(trip + 30*time.Millisecond),
		}
	}
	return all
}
