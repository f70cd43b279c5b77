package fleet_test

import (
	"strings"
	"testing"

	"ajar/fleet"
)

// seen reads doors written as "HOST ENDPOINT STATE", with "v6" after one of that family.
func seen(lines ...string) *fleet.Findings {
	findings := new(fleet.Findings)
	for _, line := range lines {
		words := strings.Fields(line)
		endpoint := strings.ReplaceAll(words[1], "_", " ")
		protocol, _, _ := strings.Cut(endpoint, ":")
		door := fleet.Door{
			Host:     words[0],
			Endpoint: endpoint,
			Name:     words[0] + ".test",
			Protocol: fleet.Protocol(protocol),
			Provider: "alpha",
			Family:   fleet.IPv4,
		}
		if len(words) > 3 {
			door.Family = fleet.IPv6
		}
		result := fleet.DoorResult{
			Door:  door,
			State: map[string]fleet.DoorState{"open": fleet.Open, "closed": fleet.Closed}[words[2]],
		}
		switch {
		case words[2] == "silent":
			result.State = fleet.Closed
			result.Stage = fleet.StageConnect
		case result.State == fleet.Untested:
			result.Blindness = fleet.Blindness(words[2])
		}
		findings.Doors = append(findings.Doors, result)
	}
	return findings
}

func TestWhatCountsAsAWayIn(t *testing.T) {
	for _, c := range []struct {
		name    string
		regions []*fleet.Findings
		want    fleet.State
	}{
		{"two paths of one server must both pass",
			[]*fleet.Findings{seen("a https://a.test/health open", "a https://a.test/me closed")}, fleet.Down},
		{"so must two queries", []*fleet.Findings{seen("a https://a.test/?a open", "a https://a.test/?b closed")},
			fleet.Down},
		{"and two methods", []*fleet.Findings{seen("a https://a.test/ open", "a https://a.test/_#2 closed")},
			fleet.Down},
		{"and two record types", []*fleet.Findings{seen("a dns:a.test?type=A open", "a dns:a.test?type=MX closed")},
			fleet.Down},
		{"two hosts that each fail one path let nobody in", []*fleet.Findings{seen(
			"a https://a.test/health open", "a https://a.test/me closed", "b https://b.test/health closed",
			"b https://b.test/me open")}, fleet.Down},
		{"another host that passes both is a way in", []*fleet.Findings{seen(
			"a https://a.test/health open", "a https://a.test/me closed", "b https://b.test/health open",
			"b https://b.test/me open")}, fleet.Degraded},
		{"so is another family", []*fleet.Findings{seen(
			"a https://a.test/health open", "a https://a.test/me closed", "a https://a.test/health open v6",
			"a https://a.test/me open v6")}, fleet.Degraded},
		{"and another port", []*fleet.Findings{seen("a https://a.test/ open", "a https://a.test:8443/ closed")},
			fleet.Degraded},
		{"and another protocol", []*fleet.Findings{seen("a http://a.test/ open", "a https://a.test/ closed")},
			fleet.Degraded},
		{"a path that nobody could test flatters nothing",
			[]*fleet.Findings{seen("a https://a.test/health open", "a https://a.test/me challenged")}, fleet.Unknown},
		{"another region can test it", []*fleet.Findings{
			seen("a https://a.test/health open", "a https://a.test/me challenged"),
			seen("a https://a.test/health open", "a https://a.test/me open")}, fleet.Up},
		{"a failing path closes the server, whatever its other paths say",
			[]*fleet.Findings{seen("a https://a.test/health challenged", "a https://a.test/me closed")}, fleet.Down},
		{"a host that turns the prober away may be letting clients in",
			[]*fleet.Findings{seen("a https://a.test/ closed", "b https://b.test/ rate_limited")}, fleet.Unknown},
		{"unless another region finds it closed", []*fleet.Findings{
			seen("a https://a.test/ closed", "b https://b.test/ challenged"),
			seen("a https://a.test/ closed", "b https://b.test/ closed")}, fleet.Down},
		{"which it has not by failing to reach it", []*fleet.Findings{
			seen("a https://a.test/ closed", "b https://b.test/ silent"),
			seen("a https://a.test/ closed", "b https://b.test/ challenged"),
			seen("a https://a.test/ closed", "b https://b.test/ challenged")}, fleet.Unknown},
		{"a host that was never heard from excuses nothing",
			[]*fleet.Findings{seen("a https://a.test/ closed", "b https://b.test/ ipv6 v6")}, fleet.Down},
	} {
		if got := fleet.Judge(&fleet.Fleet{Need: 1}, reports(c.regions...)).State; got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}
