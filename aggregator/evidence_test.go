package aggregator_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"ajar/fleet"
	"ajar/fleet/wire"
	"ajar/store"
	ft "ajar/test/fleettest"
)

// uploadAnswered sends a report in which the first door's server said something.
func (r *rig) uploadAnswered(region int, round fleet.Round, findings *fleet.Findings, body string) {
	answer := fleet.Answer{Door: findings.Doors[0].Door.ID(), Address: "192.0.2.1", Status: 503, Body: body}
	answers := []fleet.Answer{answer}
	upload := &wire.Upload{
		Installation: r.installation,
		Findings:     [][]byte{wire.EncodeFindings(findings)},
		Reports: []wire.Report{{
			Fleet: r.fleets[0].ID, Revision: r.fleets[0].Number, Round: round,
			Timings: wire.EncodeTimings(ft.Timings(len(findings.Doors), 0)), Answers: wire.Marshal(&answers),
		}},
	}
	if receipt := must(r.a.Ingester.Upload(r.t.Context(), r.regions[region], upload, 0)); len(receipt.Refused) > 0 {
		r.t.Fatalf("the report was refused: %v", receipt.Refused)
	}
}

func (r *rig) keptAnswers() (kept []string) {
	for _, evidence := range must(r.db.Evidence(r.t.Context(), r.fleets[0].ID, 0, math.MaxInt64)) {
		for _, answer := range evidence.Answers {
			kept = append(kept, answer.Region+" "+answer.Body)
		}
	}
	return kept
}

func TestAnAnswerIsKeptWithItsChangeOfStateAndQuotedInItsAlarm(t *testing.T) {
	t.Parallel()
	f := trio()
	f.Runbook = "https://wiki.test/trio"
	r := newRig(t, 3, f)
	r.edit(func() { r.config.Site.URL = "https://status.test/" })
	r.rounds(1)
	for n := range 6 {
		// The first region's prober is too old to send answers.
		r.upload(0, r.report(r.current(), r.sees(ft.Closed())))
		r.uploadAnswered(2, r.current(), r.sees(ft.Closed()), fmt.Sprint("round ", n))
		r.restart()
		r.uploadAnswered(1, r.current(), r.sees(ft.Closed()), fmt.Sprint("round ", n))
		r.step()
		r.toNextRound()
	}
	if kept := r.keptAnswers(); !slices.Equal(kept, []string{"gcp round 0"}) {
		t.Errorf("the evidence has %q", kept)
	}
	data := r.expect("fleet.down")[0].Data
	if data.Answer == nil || data.Answer.Body != "round 2" || data.Notes[2] != "It said: round 2" {
		t.Errorf("the alarm has %+v, and the notes %q", data.Answer, data.Notes)
	}
	equal(t, "the page's link", data.URL, "https://status.test/incidents/"+data.Incident)
	equal(t, "the evidence's", data.DashboardURL,
		"https://status.test/app/o/"+store.OperatorSlug+"/incidents/"+data.Incident+"#evidence")
	equal(t, "the runbook", data.Runbook, f.Runbook)
}

func TestALateOutageKeepsItsFirstAnswer(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	r.rounds(1)
	first := r.current()
	r.wait(5 * interval)
	r.uploadAnswered(0, first.Next(), r.sees(ft.Closed()), "second")
	r.uploadAnswered(0, first, r.sees(ft.Closed()), "first")
	r.rounds(2)
	if kept := r.keptAnswers(); !slices.Contains(kept, "aws first") {
		t.Errorf("the evidence has %q", kept)
	}
}

func TestAnUnfitAnswerCostsNoVerdict(t *testing.T) {
	t.Parallel()
	for name, body := range map[string]string{"too long": strings.Repeat("x", 9000), "with escapes": "\x1b[2J"} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, 1, trio())
			for range 3 {
				r.uploadAnswered(0, r.current(), r.sees(ft.Closed()), body)
				r.step()
				r.toNextRound()
			}
			if answer := r.expect("fleet.down")[0].Data.Answer; answer != nil || len(r.keptAnswers()) > 0 {
				t.Errorf("the alarm has %+v, and the evidence %q", answer, r.keptAnswers())
			}
		})
	}
}
