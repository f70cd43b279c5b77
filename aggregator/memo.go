package aggregator

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"ajar/fleet"
	"ajar/fleet/timeline"
	"ajar/store"
)

// memo is a fleet's last verdict and the reports behind it. Judging is pure and most rounds
// repeat the findings of the one before, so most verdicts need no working out.
type memo struct {
	revision fleet.Revision
	// stored and voters are the same reports, before and after their findings were read.
	stored  []store.Report
	voters  []fleet.Report
	verdict *fleet.Verdict
	// shown is the verdict as pages get it, once it has been the newest.
	shown *fleet.Verdict
	// outcome is the verdict's outside maintenance.
	outcome *timeline.Outcome
	// delay is the least of the voters' Findings.Delay.
	delay time.Duration
}

// verdictOf judges a round's reports. It returns nil if they or their fleet have been deleted meanwhile.
// The memo's stored reports are this round's until the next call for the fleet.
func (p *pass) verdictOf(ctx context.Context, id fleet.ID, reports []store.Report) (*memo, error) {
	// A report from a region or on a revision that is newer than the mirror comes back with its own arrival.
	reports = slices.DeleteFunc(reports, func(r store.Report) bool {
		return p.regionNames[r.Region] == "" || r.Revision > p.mirror.fleets[id].Number
	})
	slices.SortFunc(reports, func(a, b store.Report) int { return cmp.Compare(a.Region, b.Region) })
	if last := p.memos[id]; last != nil && slices.EqualFunc(last.stored, reports, sameVote) {
		last.stored = reports
		return last, nil
	}
	m := &memo{}
	for _, report := range reports {
		findings, err := p.intake.findings(ctx, report.FindingsKey())
		if errors.Is(err, store.ErrNotFound) {
			continue
		} else if err != nil {
			return nil, err
		}
		m.stored = append(m.stored, report)
		m.voters = append(m.voters, fleet.Report{Revision: report.Revision, Region: p.regionNames[report.Region], Findings: findings})
	}
	if len(m.voters) == 0 {
		return nil, nil
	}
	var err error
	m.revision, err = p.intake.revision(ctx, id, fleet.Voting(m.voters)[0].Revision)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	m.verdict = fleet.Judge(m.revision.Fleet, m.voters)
	m.outcome = timeline.NewOutcome(m.verdict)
	m.delay = m.revision.Fleet.Interval - time.Millisecond
	for _, voter := range m.voters {
		m.delay = min(m.delay, max(voter.Findings.Delay, 0))
	}
	p.memos[id] = m
	return m, nil
}

func sameVote(a, b store.Report) bool {
	return a.Region == b.Region && a.Revision == b.Revision && a.Digest == b.Digest
}
