package fleet_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"ajar/fleet"
	ft "ajar/test/fleettest"
)

var (
	trio  = ft.Fleet("trio", 30*time.Second, "a", "b", "c")
	doors = ft.Doors(trio)
)

func sees(faults ...ft.Fault) *fleet.Findings { return ft.Findings(doors, faults...) }

// onSystem is what a region finds when it must use the system resolver.
func onSystem(faults ...ft.Fault) *fleet.Findings {
	findings := sees(faults...)
	for i := range findings.Doors {
		findings.Doors[i].Door.Provider = fleet.SystemProvider
	}
	return findings
}

// outlined replaces the doors of an endpoint with the one door of a prober that knows no more of it.
func outlined(findings *fleet.Findings, outline fleet.DoorResult) *fleet.Findings {
	findings.Doors = slices.DeleteFunc(findings.Doors, func(r fleet.DoorResult) bool {
		return r.Door.Endpoint == outline.Door.Endpoint
	})
	findings.Doors = append(findings.Doors, outline)
	return findings
}

func reports(regions ...*fleet.Findings) []fleet.Report {
	list := make([]fleet.Report, len(regions))
	for i, findings := range regions {
		list[i] = fleet.Report{Region: fmt.Sprintf("r%02d", i), Revision: 2, Findings: findings}
	}
	return list
}

func TestJudge(t *testing.T) {
	well := sees()
	shut := sees(ft.Closed())
	blind := sees(ft.Blind())
	only := func(host string) *fleet.Findings { return sees(ft.Closed(), ft.Open(host)) }
	dead := sees(ft.Set(fleet.DoorResult{State: fleet.Open, DeadAddress: true}, "a"))
	slow := sees(ft.Set(fleet.DoorResult{State: fleet.Open, Slow: true}, "a"))
	mailOutline := fleet.DoorResult{State: fleet.Closed, Stage: fleet.StageDNS,
		Door: fleet.Door{
			Endpoint: "mx:beta.test",
			Host:     "beta.test",
			Name:     "beta.test",
			Protocol: fleet.SMTP,
			Provider: "beta",
		}}
	noProvider := fleet.DoorResult{
		Door: fleet.Door{Endpoint: "https://a.alpha.test/", Host: "a", Name: "a.alpha.test", Protocol: fleet.HTTPS},
	}
	nineShut := slices.Repeat([]*fleet.Findings{shut}, 9)
	oldRevision := reports(append(nineShut, well)...)
	oldRevision[9].Revision = 1

	tests := []struct {
		name          string
		need          int
		standby       string
		reports       []fleet.Report
		want          fleet.State
		closed, spare int
		lockedOut     int
	}{
		{name: "no report", want: fleet.Unknown},
		{name: "all open", reports: reports(well), want: fleet.Up, spare: 2},
		{name: "one door open is enough", reports: reports(sees(ft.Closed(), ft.Open("a", "smtp", "beta", "IPv6"))),
			want: fleet.Degraded, closed: 23},
		{name: "all closed", reports: reports(shut), want: fleet.Down, closed: 24, lockedOut: 1},
		{name: "blindness is not an outage", reports: reports(blind, blind), want: fleet.Unknown},
		{name: "a family that nobody can test degrades nothing", reports: reports(sees(ft.Blind("IPv6"))),
			want: fleet.Up, spare: 2},
		{name: "one closed door of three votes is outvoted", reports: reports(sees(ft.Closed("a")), well, well),
			want: fleet.Up, spare: 2},
		{name: "one region of three is locked out", reports: reports(shut, well, well), want: fleet.Degraded, spare: 2,
			lockedOut: 1},
		{name: "one region of two is locked out", reports: reports(shut, well), want: fleet.Degraded, spare: 2,
			lockedOut: 1},
		{name: "two of three are locked out", reports: reports(shut, shut, well), want: fleet.Down, closed: 24,
			lockedOut: 2},
		{name: "blind regions do not dilute an outage", reports: reports(shut, blind, blind), want: fleet.Down,
			closed: 24, lockedOut: 1},
		{name: "each region reaches a different host", reports: reports(only("a"), only("b"), only("c")),
			want: fleet.Degraded, closed: 24},
		{name: "regions without port 25 borrow the mail doors", want: fleet.Degraded, closed: 12, spare: 2,
			reports: reports(sees(ft.Closed("https"), ft.Blind("smtp")), sees(ft.Closed("https"), ft.Blind("smtp")),
				sees(ft.Closed("https")))},
		{name: "a tenth region on system DNS cannot rescue nine", reports: reports(append(nineShut, onSystem())...),
			want: fleet.Down, closed: 24, lockedOut: 9},
		{name: "nor can one on an old revision", reports: oldRevision, want: fleet.Down, closed: 24, lockedOut: 9},
		{name: "need two with one open", need: 2, reports: reports(only("a")), want: fleet.Down, closed: 16,
			lockedOut: 1},
		{name: "need two with one open and the rest untested", need: 2,
			reports: reports(sees(ft.Blind(), ft.Open("a"))), want: fleet.Up},
		{name: "need two where regions on system DNS can test one", need: 2, want: fleet.Up,
			reports: reports(onSystem(ft.Blind(), ft.Open("a")), onSystem(ft.Blind(), ft.Open("a")), well)},
		{name: "need two with two open", need: 2, reports: reports(sees(ft.Closed("c"))), want: fleet.Degraded,
			closed: 8},
		{name: "a shut standby degrades nothing", standby: "c", reports: reports(sees(ft.Closed("c"))), want: fleet.Up,
			closed: 8, spare: 1},
		{name: "an open standby keeps the fleet available", standby: "c", reports: reports(only("c")),
			want: fleet.Degraded, closed: 16},
		{name: "most regions saw a dead address", reports: reports(dead, dead, well), want: fleet.Degraded, spare: 2},
		{name: "one of two saw a dead address", reports: reports(dead, well), want: fleet.Up, spare: 2},
		{name: "most regions found a door slow", reports: reports(slow, slow, well), want: fleet.Degraded, spare: 2},
		{name: "a new prober that cannot reach a provider is outvoted",
			reports: reports(outlined(sees(), mailOutline), well, well), want: fleet.Up, spare: 2},
		{name: "and counts on the doors that another knows", reports: reports(outlined(sees(), mailOutline),
			outlined(sees(), mailOutline), well), want: fleet.Degraded, closed: 6, spare: 2},
		{name: "a prober that found no providers borrows the others' doors", want: fleet.Degraded, closed: 22,
			reports: reports(outlined(sees(ft.Closed()), noProvider),
				sees(ft.Closed(), ft.Open("a", "https", "alpha")))},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			f := ft.Fleet("trio", trio.Interval, "a", "b", "c")
			f.Need = max(test.need, 1)
			f.Hosts[2].Standby = test.standby == "c"
			v := fleet.Judge(f, test.reports)
			got := fmt.Sprint(v.State, v.CountDoors(fleet.Closed), v.Spare, len(v.RegionsWith(fleet.Closed)))
			if want := fmt.Sprint(test.want, test.closed, test.spare, test.lockedOut); got != want {
				t.Errorf("state, closed doors, spare hosts and regions locked out are %s, want %s", got, want)
			}
		})
	}
}

func TestHostsAndPathsHaveTheirOwnVerdicts(t *testing.T) {
	v := fleet.Judge(trio, reports(sees(ft.Closed("https"), ft.Closed("b"), ft.Blind("IPv6"))))
	got := fmt.Sprint(v.Hosts, v.Paths)
	want := "[{a degraded false} {b down false} {c degraded false}] [{IPv4 degraded} {IPv6 unknown} {HTTPS down} {SMTP degraded} " +
		"{DNS provider alpha degraded} {DNS provider beta degraded}]"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestOrderOfReportsCannotChangeAVerdict(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 200 {
		var regions []*fleet.Findings
		for range 1 + random.IntN(4) {
			regions = append(regions, sees(func(r *fleet.DoorResult) {
				r.State = fleet.DoorState(random.IntN(3))
				r.Detail = fmt.Sprint(random.Int())
			}))
		}
		list := reports(regions...)
		want := fleet.Judge(trio, list)
		random.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
		if diff := cmp.Diff(want, fleet.Judge(trio, list)); diff != "" {
			t.Fatal(diff)
		}
	}
}

func BenchmarkJudge(b *testing.B) {
	f := ft.Fleet("five", time.Minute, "a", "b", "c", "d", "e")
	all := ft.Doors(f)
	list := reports(ft.Findings(all), ft.Findings(all, ft.Closed("a")), ft.Findings(all, ft.Blind("IPv6")))
	for b.Loop() {
		fleet.Judge(f, list)
	}
}
