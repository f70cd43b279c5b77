package explain

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"ajar/fleet"
)

func judged(f *fleet.Fleet, findings *fleet.Findings) *fleet.Verdict {
	return fleet.Judge(f, []fleet.Report{{Region: "here", Findings: findings}})
}

// redundant has HTTPS and mail on each host, under two domains, two providers and both families.
func redundant(clouds ...string) (*fleet.Fleet, *fleet.Findings) {
	f := &fleet.Fleet{Need: 1}
	findings := &fleet.Findings{Certificates: []fleet.Certificate{{Fingerprint: "1", Authority: "Let's Encrypt"}}}
	for i, cloud := range clouds {
		host := fmt.Sprint("h", i)
		f.Hosts = append(f.Hosts, fleet.Host{
			Name:   host,
			Labels: map[string]string{"cloud": cloud, "region": "r" + host},
		})
		for n := range 16 {
			domain := []string{"example.com", "example.co.uk"}[n&1]
			d := fleet.Door{Host: host, Name: host + "." + domain, Protocol: fleet.HTTPS,
				Endpoint: "https://" + host + "." + domain,
				Provider: []string{"cloudflare", "route53"}[n>>1&1],
				Family:   []fleet.Family{fleet.IPv4, fleet.IPv6}[n>>2&1]}
			if n >= 8 {
				d.Protocol = fleet.SMTP
				d.Endpoint = "mx:mail." + domain
			}
			findings.Doors = append(findings.Doors, fleet.DoorResult{
				Door:         d,
				State:        fleet.Open,
				Certificates: []int{0},
			})
		}
	}
	return f, findings
}

func sentences(a Analysis) string {
	lines := []string{a.Summary()}
	for _, point := range a.SinglePoints {
		lines = append(lines, point.String())
	}
	for _, cut := range a.Cuts {
		lines = append(lines, cut.String())
	}
	return strings.TrimSpace(strings.Join(append(lines, a.Notes...), "\n"))
}

func TestAnalysis(t *testing.T) {
	tests := []struct {
		name  string
		need  int
		state func(fleet.Door) fleet.DoorState
		want  string
	}{
		{"all is well", 1, func(fleet.Door) fleet.DoorState { return fleet.Open }, `
No single failure that Ajar knows of would take this fleet down. It would go down on losing all 5 of its open hosts.
Every HTTPS certificate comes from one issuer, Let's Encrypt.
DNS provider cloudflare and DNS provider route53
domain example.co.uk and domain example.com
IPv4 and IPv6
cloud aws, cloud gcp and cloud hetzner`},
		{"closed and untested doors are no way in", 1, func(d fleet.Door) fleet.DoorState {
			if d.Protocol == fleet.SMTP {
				return fleet.Untested
			} else if d.Provider == "route53" || d.Host > "h1" {
				return fleet.Closed
			}
			return fleet.Open
		}, `
One failure could take this fleet down, and so would losing both of its open hosts.
Every open door relies on cloud hetzner.
Every open door relies on DNS provider cloudflare.
Every certificate comes from one issuer, Let's Encrypt.
domain example.co.uk and domain example.com
IPv4 and IPv6
This leaves out 32 doors already closed.
This leaves out 40 doors that could not be tested.`},
		{"need counts", 4, func(fleet.Door) fleet.DoorState { return fleet.Open }, `
One failure could take this fleet down, and so would losing any 2 of its 5 open hosts.
Losing cloud aws would leave too few hosts.
Losing cloud hetzner would leave too few hosts.
Every HTTPS certificate comes from one issuer, Let's Encrypt.
DNS provider cloudflare and DNS provider route53
domain example.co.uk and domain example.com
IPv4 and IPv6`},
		{"down", 1, func(fleet.Door) fleet.DoorState { return fleet.Closed }, "The fleet is already down."},
		{"blind", 1, func(fleet.Door) fleet.DoorState { return fleet.Untested },
			"No door could be tested, so there is nothing to go on."},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			f, findings := redundant("hetzner", "hetzner", "aws", "aws", "gcp")
			f.Need = test.need
			for i := range findings.Doors {
				findings.Doors[i].State = test.state(findings.Doors[i].Door)
			}
			if a := Analyse(f, judged(f, findings)); sentences(a) != strings.TrimSpace(test.want) || a.More {
				t.Errorf("got, with more %v:\n%s", a.More, sentences(a))
			}
		})
	}
}

func TestSentencesHoldNoAddress(t *testing.T) {
	for _, address := range []string{"192.0.2.7", "2001:db8::7"} {
		f := &fleet.Fleet{
			Need: 1,
			Hosts: []fleet.Host{
				{Name: address, Labels: map[string]string{"gateway": "via " + address}},
				{Name: "b", Labels: map[string]string{"gateway": "via " + address}},
			},
		}
		findings := &fleet.Findings{Certificates: []fleet.Certificate{{Authority: address}}, Doors: []fleet.DoorResult{
			{Door: fleet.Door{Endpoint: "a", Host: address, Name: address, Protocol: fleet.TLS,
				Provider: address + ":53", Family: fleet.IPv4}, State: fleet.Open, Certificates: []int{0}},
			{Door: fleet.Door{Endpoint: "b", Host: "b", Name: address, Protocol: fleet.TCP,
				Provider: fleet.SystemProvider, Family: fleet.IPv6}, State: fleet.Open},
		}}
		got := sentences(Analyse(f, judged(f, findings)))
		if strings.Contains(got, address) || !strings.Contains(got, "server-1") {
			t.Errorf("got:\n%s", got)
		}
	}
}

func huge(need int) (*fleet.Fleet, *fleet.Verdict) {
	clouds := make([]string, 625)
	for i := range clouds {
		clouds[i] = fmt.Sprint("c", i%50)
	}
	f, findings := redundant(clouds...)
	f.Need = need
	return f, judged(f, findings)
}

func TestTenThousandDoorsGiveABoundedAnswer(t *testing.T) {
	for _, need := range []int{1, 300, 600, 625} {
		a := Analyse(huge(need))
		if len(a.Cuts) > maxCuts || len(a.SinglePoints) > 2*maxSinglePoints || a.HostsToLose != 626-need {
			t.Errorf("need %d gave:\n%s", need, sentences(a))
		}
		text := sentences(a)
		if !strings.Contains(text, "cloudflare and DNS provider route53") || !strings.Contains(text, "one issuer") {
			t.Errorf("need %d missed the plainest answer:\n%s", need, text)
		}
	}
}

func BenchmarkTenThousandDoors(b *testing.B) {
	f, v := huge(300)
	for b.Loop() {
		Analyse(f, v)
	}
}

func TestIndependent(t *testing.T) {
	three := []float64{0.9, 0.8, 0.5}
	for need, want := range map[int]float64{
		1: 1 - 0.1*0.2*0.5,
		2: 0.9*0.8 + 0.9*0.2*0.5 + 0.1*0.8*0.5,
		3: 0.36,
		9: 0.36,
	} {
		if got := Independent(three, need); math.Abs(got-want) > 1e-12 {
			t.Errorf("need %d: got %v, want %v", need, got, want)
		}
	}
	if Independent(nil, 1) != 0 || Independent([]float64{1, 0.5}, 1) != 1 ||
		Independent(slices.Repeat([]float64{0.9999}, 9), 1) >= 1 {
		t.Error("certainty was claimed or denied wrongly")
	}
}
