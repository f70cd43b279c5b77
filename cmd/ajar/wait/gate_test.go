package wait_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"ajar/cmd/ajar/wait"
	"ajar/config"
	"ajar/fleet"
	"ajar/test/fleettest"
)

func fleetsOf(t *testing.T, text string) []*fleet.Fleet {
	cfg, err := config.Parse("x", []byte("fleets:\n"+text), config.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return cfg.Fleets
}

const web = "  web: {hosts: [a, b, c], need: 2, targets: ['{host}.example']}\n"

func round(faults ...fleettest.Fault) wait.Round {
	return wait.Round{
		Doors: fleettest.Findings(fleettest.Doors(fleettest.Fleet("web", time.Second, "a", "b", "c")), faults...).Doors,
	}
}

func blind(why fleet.Blindness, words ...string) fleettest.Fault {
	return fleettest.Set(fleet.DoorResult{Blindness: why}, words...)
}

type script map[string][]wait.Round

// play gives each fleet a round a second, and repeats its last. It returns how many the gate took, or 0 if it held.
func (s script) play(t *testing.T, g wait.Gate, fleets string) (rounds int, said string, err error) {
	synctest.Test(t, func(t *testing.T) {
		var progress strings.Builder
		g.Timeout = time.Minute + time.Millisecond
		g.Progress = &progress
		g.Source = func(ctx context.Context, f *fleet.Fleet, deliver func(wait.Round)) error {
			for i := 0; ctx.Err() == nil; i++ {
				select {
				case <-time.After(time.Second):
					deliver(s[f.Name][min(i, len(s[f.Name])-1)])
				case <-ctx.Done():
				}
			}
			return nil
		}
		start := time.Now()
		if err = g.Wait(t.Context(), fleetsOf(t, fleets)); err == nil {
			rounds = int(time.Since(start) / time.Second)
		}
		said = progress.String()
	})
	return rounds, said, err
}

func TestWhenTheGateOpens(t *testing.T) {
	open := round()
	closed := round(fleettest.Closed("a", "https", "IPv6"))
	for name, c := range map[string]struct {
		others bool
		rounds []wait.Round
		want   int
		says   string
	}{
		"after up_after good rounds": {false, []wait.Round{open}, 2, "good round 2 of 2"},
		"which must be in a row":     {false, []wait.Round{open, closed, open, {Missed: "gap"}, open}, 6, "gap"},
		"never with one door closed": {false, []wait.Round{closed}, 0, "6 of 8 doors open"},
		"whatever other hosts do": {false, []wait.Round{round(fleettest.Closed("b"), fleettest.Closed("c"))},
			2, "8 of 8"},
		"past doors that cannot be tested": {false, []wait.Round{round(blind(fleet.NoPort25, "smtp"))}, 2,
			"skipped: smtp"},
		"never with nothing tested": {false, []wait.Round{round(blind(fleet.NoIPv4))}, 0,
			"no door of A can be tested"},
		"not by losing sight of a door": {false, []wait.Round{closed, round(blind(fleet.NoIPv6, "IPv6"))}, 0,
			"closed when last tested"},
		"not on a spoilt round": {false, []wait.Round{round(blind(fleet.Overloaded, "smtp")), open}, 3,
			"not tested in this round"},
		"never without doors": {false, []wait.Round{{}}, 0, "no door leads to A"},
		"others meet the need": {true,
			[]wait.Round{round(fleettest.Closed("a"), fleettest.Closed("b", "IPv6"))}, 2, "2 hosts open"},
		"the host is not one of them": {true, []wait.Round{round(fleettest.Closed("b"))}, 0,
			"1 host open, and it needs 2"},
		"nor is an untested host": {true, []wait.Round{round(blind(fleet.NoIPv4, "b"))}, 0, "skipped"},
		"others lack a protocol": {true, []wait.Round{round(fleettest.Closed("https"), fleettest.Open("a"))},
			2, "no other host is open over HTTPS"},
	} {
		t.Run(name, func(t *testing.T) {
			rounds, said, err := script{"web": c.rounds}.play(t, wait.Gate{Host: "A", Others: c.others}, web)
			if rounds != c.want || errors.Is(err, wait.ErrHeld) != (c.want == 0) || !strings.Contains(said, c.says) {
				t.Errorf("took %d rounds, with %v:\n%.900s", rounds, err, said)
			}
		})
	}
}

const versioned = "  web: {hosts: [a, b, c], targets: [{url: '{host}.example', agree: json.version}]}\n"

func TestExpectHoldsTheGateUntilEveryAddressHasTheValue(t *testing.T) {
	has := func(value string, words ...string) fleettest.Fault {
		readings := []fleet.Reading{{Address: "192.0.2.1", Value: fleet.ShortValue(value)}}
		return fleettest.Set(fleet.DoorResult{State: fleet.Open, Topic: "json.version", Readings: readings}, words...)
	}
	long := strings.Repeat("2", 200)
	old := round(has("1", "https"))
	deployed := round(has("1", "https"), has("2", "a", "https"))
	for name, c := range map[string]struct {
		expect []string
		rounds []wait.Round
		want   int
		says   string
	}{
		"once it answers":              {[]string{"2"}, []wait.Round{old, old, deployed}, 4, `is "1" at 192.0.2.1, and not "2"`},
		"not on the other hosts' word": {[]string{"2"}, []wait.Round{round(has("2"), has("1", "a"))}, 0, `is "1"`},
		"nor with one door behind":     {[]string{"2"}, []wait.Round{round(has("2"), has("1", "IPv6"))}, 0, `is "1"`},
		"nor on part of the value":     {[]string{"2"}, []wait.Round{round(has("2.1"))}, 0, `is "2.1"`},
		"nor when it cannot be read": {[]string{"2"}, []wait.Round{round(blind(fleet.NoIPv4, "https"))}, 0,
			"no door has given a value"},
		"a long value":   {[]string{long}, []wait.Round{round(has(long + "1")), round(has(long))}, 3, "…"},
		"several values": {[]string{"2", "7"}, []wait.Round{round(has("2"), has("7", "beta"))}, 2, "2 of 2"},
	} {
		t.Run(name, func(t *testing.T) {
			rounds, said, err := script{"web": c.rounds}.play(t, wait.Gate{Host: "a", Expect: c.expect}, versioned)
			if rounds != c.want || errors.Is(err, wait.ErrHeld) != (c.want == 0) || !strings.Contains(said, c.says) {
				t.Errorf("took %d rounds, with %v:\n%.900s", rounds, err, said)
			}
		})
	}
	withOther := script{"web": {deployed}, "plain": {round()}}
	fleets := versioned + strings.Replace(web, "web", "plain", 1)
	if _, said, err := withOther.play(t, wait.Gate{Host: "a", Expect: []string{"2"}}, fleets); err != nil {
		t.Errorf("a fleet with no agree held the gate: %v\n%.900s", err, said)
	}
}

func TestAnExpectThatCannotWorkIsRefusedAtOnce(t *testing.T) {
	for want, c := range map[string]struct {
		gate   wait.Gate
		fleets string
	}{
		"nothing to read":          {wait.Gate{Host: "a", Expect: []string{"2"}}, web},
		"--expect is empty":        {wait.Gate{Host: "a", Expect: []string{""}}, versioned},
		"does not go with --other": {wait.Gate{Host: "a", Expect: []string{"2"}, Others: true}, versioned},
	} {
		_, _, err := script{"web": {round()}}.play(t, c.gate, c.fleets)
		if err == nil || errors.Is(err, wait.ErrHeld) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestEveryFleetWithTheHostMustPassAtOnce(t *testing.T) {
	fleets := web + strings.Replace(web, "web", "mail", 1) + "  unrelated: {targets: z.example}\n"
	open := round()
	closed := round(fleettest.Closed())
	rounds, _, err := (script{"web": {open, open, closed}, "mail": {closed, closed, closed, open}}).play(t,
		wait.Gate{Host: "a"}, fleets)
	if rounds != 0 {
		t.Errorf("passed in %d rounds: %v", rounds, err)
	}
	if rounds, _, err := (script{"web": {open}, "mail": {round(blind(fleet.NoPort25))}}).play(t, wait.Gate{Host: "a"},
		fleets); rounds != 2 {
		t.Errorf("a fleet that cannot be tested held the gate: %v", err)
	}
}

func TestQuestionsThatNeedNoWaiting(t *testing.T) {
	exchanger := wait.Round{
		Doors: []fleet.DoorResult{{Door: fleet.Door{Host: "mx1.example", Family: fleet.IPv4}, State: fleet.Open}},
	}
	rounds := script{"mail": slices.Repeat([]wait.Round{exchanger}, 2)}
	const mail = "  mail: {targets: 'mx:a.example'}\n"
	for _, c := range []struct {
		gate         wait.Gate
		fleets, want string
		held         bool
	}{
		{wait.Gate{Host: "d"}, web + mail, "the hosts are a, b and c", false},
		{wait.Gate{Host: "mx2.example"}, mail, "the hosts are mx1.example", false},
		{wait.Gate{Host: "a", Others: true}, strings.Replace(web, "2", "3", 1), "can never spare one", true},
	} {
		_, _, err := rounds.play(t, c.gate, c.fleets)
		if err == nil || !strings.Contains(err.Error(), c.want) || errors.Is(err, wait.ErrHeld) != c.held {
			t.Errorf("%s gave %v", c.gate.Host, err)
		}
	}
	if _, _, err := rounds.play(t, wait.Gate{Host: "mx1.example"}, mail); err != nil {
		t.Error(err)
	}
}

func TestAHostThatFailsOneOfItsPathsIsNoSpare(t *testing.T) {
	broken := round()
	for _, d := range broken.Doors {
		if d.Door.Host == "b" {
			d.Door.Endpoint += "?second"
			d.State = fleet.Closed
			broken.Doors = append(broken.Doors, d)
		}
	}
	slices.SortFunc(broken.Doors, func(a, b fleet.DoorResult) int { return a.Door.Compare(b.Door) })
	if rounds, said, _ := (script{"web": {broken}}).play(t, wait.Gate{Host: "a", Others: true}, web); rounds != 0 {
		t.Errorf("the gate opened: %s", said)
	}
}

func TestALoadBalancerIsNoSpare(t *testing.T) {
	open := func(hosts ...string) script {
		var r wait.Round
		for _, host := range hosts {
			r.Doors = append(r.Doors, fleet.DoorResult{Door: fleet.Door{Host: host}, State: fleet.Open})
		}
		return script{"web": {r}}
	}
	const balanced = "  web: {hosts: [a, b], targets: ['{host}.example', www.example]}\n"
	gate := wait.Gate{Host: "a", Others: true}
	if rounds, said, _ := open("a", "www.example").play(t, gate, balanced); rounds != 0 {
		t.Errorf("the gate opened for the last host behind the balancer: %s", said)
	}
	if _, said, err := open("a", "b", "www.example").play(t, gate, balanced); err != nil {
		t.Errorf("the gate held with a spare: %s", said)
	}
	if _, said, err := open("a", "www.example").play(t, gate, strings.Replace(balanced, ", b", "", 1)); err != nil {
		t.Errorf("the gate held for a fleet whose only other host is a target: %s", said)
	}
}
