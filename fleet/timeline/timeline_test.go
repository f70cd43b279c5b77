package timeline

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"ajar/fleet"
)

const start = fleet.Instant(1_798_891_200_000)

func outcome(state fleet.State, revision int64, windows ...fleet.Window) *Outcome {
	for i := range windows {
		windows[i].End = start
	}
	plain := NewOutcome(&fleet.Verdict{
		State:    state,
		Revision: revision,
		Hosts:    []fleet.HostVerdict{{Name: "a", State: state}},
	})
	return plain.Under(fleet.RoundWindows{Period: fleet.Period{End: start}, Windows: windows})[0].Outcome
}

type stretch struct {
	length  time.Duration
	outcome *Outcome
}

func build(stretches ...stretch) (t Timeline, end fleet.Instant) {
	end = start
	for _, s := range stretches {
		if s.outcome != nil {
			t = t.Record(fleet.Period{Start: end, End: end.Add(s.length)}, s.outcome)
		}
		end = end.Add(s.length)
	}
	return t, end
}

func TestUptime(t *testing.T) {
	up := outcome(fleet.Up, 1)
	degraded := outcome(fleet.Degraded, 1)
	down := outcome(fleet.Down, 1)
	unknown := outcome(fleet.Unknown, 1)
	tests := []struct {
		name      string
		stretches []stretch
		subject   Subject
		want      string
	}{
		{"nothing yet", nil, Fleet, "no data 0 0"},
		{"the monitor was off", []stretch{{time.Hour, up}, {5 * time.Hour, nil}, {time.Hour, up}}, Fleet,
			"100% 28.5 0"},
		{"the probers were blind", []stretch{{time.Hour, up}, {time.Hour, unknown}}, Fleet, "100% 50 0"},
		{"degraded is available", []stretch{{time.Hour, degraded}, {time.Hour, down}}, Fleet, "50% 100 3600"},
		{"one second in a year", []stretch{{365*fleet.Day - time.Second, up}, {time.Second, down}}, Fleet,
			"99.999% 100 1"},
		{"one millisecond in ten years", []stretch{{3650 * fleet.Day, up}, {time.Millisecond, down}}, Fleet,
			"99.999% 100 1"},
		{"maintenance is set apart", []stretch{{time.Hour, up}, {time.Hour, outcome(fleet.Down, 1, fleet.Window{})}},
			Fleet, "100% 100 0"},
		{"a host's window excuses the host", []stretch{{time.Hour, up},
			{time.Hour, outcome(fleet.Down, 1, fleet.Window{Hosts: []string{"a"}})}}, Host("a"), "100% 100 0"},
		{"but never the fleet", []stretch{{time.Hour, up},
			{time.Hour, outcome(fleet.Down, 1, fleet.Window{Hosts: []string{"a"}})}}, Fleet, "50% 100 3600"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			line, end := build(test.stretches...)
			u := line.Uptime(test.subject, 0, end)
			if got := fmt.Sprint(u, " ", u.Coverage(), u.DownSeconds()); got != test.want {
				t.Errorf("percent, coverage and seconds down are %q, want %q", got, test.want)
			}
		})
	}
}

func TestAWindowCutsSpans(t *testing.T) {
	line, end := build(stretch{time.Hour, outcome(fleet.Down, 1)}, stretch{time.Hour, outcome(fleet.Up, 1)})
	if u := line.Uptime(Fleet, end.Add(-80*time.Minute), end); u != (Uptime{Up: time.Hour, Down: 20 * time.Minute}) {
		t.Errorf("got %+v", u)
	}
	if got := line.LastDown(Fleet); got != start.Add(time.Hour) {
		t.Errorf("the last downtime ended at %d", got)
	}
}

// randomRounds returns rounds in no order, and the outcome that each instant should end with.
func randomRounds(random *rand.Rand) (rounds []Span, want [60]string) {
	for i, length := range []fleet.Instant{6, 2, 5} {
		for at := fleet.Instant(0); at+length <= 60; at += length {
			if random.IntN(2) == 0 {
				o := outcome(fleet.State(random.IntN(4)), int64(i+1))
				rounds = append(rounds, Span{at, at + length, o})
				copy(want[at:], slices.Repeat([]string{o.Encoded()}, int(length)))
			}
		}
	}
	random.Shuffle(len(rounds), func(i, j int) { rounds[i], rounds[j] = rounds[j], rounds[i] })
	return rounds, want
}

// Rounds of three revisions with different intervals overlap. In any order, each instant
// must go to the newest revision, and the stored rows must follow by Diff and by Overwrite.
func TestRecordingInAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	for range 300 {
		rounds, want := randomRounds(random)
		var line, follower Timeline
		rows := map[fleet.Instant]Span{}
		for _, round := range rounds {
			before := slices.Clone(line)
			line = line.Record(fleet.Period{Start: round.Start, End: round.End}, round.Outcome)
			written, deleted := line.Diff(before)
			for _, at := range deleted {
				delete(rows, at)
			}
			for _, span := range written {
				rows[span.Start] = span
				follower = follower.Overwrite(span)
			}
		}
		var got [60]string
		for i, span := range line {
			copy(got[span.Start:], slices.Repeat([]string{span.Outcome.Encoded()}, int(span.End-span.Start)))
			if i > 0 && line[i-1].End == span.Start && line[i-1].Outcome.Encoded() == span.Outcome.Encoded() ||
				rows[span.Start].End != span.End {
				t.Fatalf("span %d of %v is not joined, or not stored", i, line)
			}
		}
		written, deleted := line.Diff(follower)
		if got != want || len(rows) != len(line) || len(written)+len(deleted) > 0 {
			t.Fatalf("rounds %v gave %v, and a follower has %v", rounds, line, follower)
		}
	}
}
