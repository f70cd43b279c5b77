package judge

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"time"

	"ajar/fleet"
	"ajar/fleet/timeline"
	"ajar/store"
)

// judgedRound is a verdict and the reports behind it. Judging is pure and most rounds
// repeat the findings of the one before, so a fleet's last one usually serves for its next.
type judgedRound struct {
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
// The result's stored reports are this round's until the next call for the fleet.
func (p *pass) verdictOf(ctx context.Context, id fleet.ID, reports []store.Report) (*judgedRound, error) {
	// A report from a region or on a revision that is newer than the State comes back with its own arrival.
	reports = slices.DeleteFunc(reports, func(r store.Report) bool {
		return p.regionNames[r.Region] == "" || r.Revision > p.state.Fleets.Get(id).Number
	})
	slices.SortFunc(reports, func(a, b store.Report) int { return cmp.Compare(a.Region, b.Region) })
	cache := p.judge.cache.of(id)
	if cache.last != nil && slices.EqualFunc(cache.last.stored, reports, sameVote) {
		cache.last.stored = reports
		return cache.last, nil
	}
	judged, err := p.readVotes(ctx, reports)
	if err != nil || len(judged.voters) == 0 {
		return nil, err
	}
	judged.revision, err = p.judge.revisions.Get(ctx, p.state, id, fleet.Voting(judged.voters)[0].Revision)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	judged.verdict = fleet.Judge(judged.revision.Fleet, judged.voters)
	// After a restart or a shard's move most verdicts are as stored, and need no writing and mirroring again.
	if stored := p.state.Fleets.Get(id).Verdict; reflect.DeepEqual(stored, judged.verdict) {
		judged.verdict = stored
	}
	judged.outcome = timeline.NewOutcome(judged.verdict)
	judged.delay = judged.revision.Fleet.Interval - time.Millisecond
	for _, voter := range judged.voters {
		judged.delay = min(judged.delay, max(voter.Findings.Delay, 0))
	}
	cache.last = judged
	return judged, nil
}

// readVotes fills in stored and voters, without the reports whose findings have been deleted.
func (p *pass) readVotes(ctx context.Context, reports []store.Report) (*judgedRound, error) {
	judged := &judgedRound{}
	for _, report := range reports {
		findings, err := p.judge.Store.DecodedFindings(ctx, report.FindingsKey())
		if errors.Is(err, store.ErrNotFound) {
			continue
		}
		if err != nil {
			return nil, err
		}
		vote := fleet.Report{Revision: report.Revision, Region: p.regionNames[report.Region], Findings: findings}
		judged.stored = append(judged.stored, report)
		judged.voters = append(judged.voters, vote)
	}
	return judged, nil
}

func sameVote(a, b store.Report) bool {
	return a.Region == b.Region && a.Revision == b.Revision && a.Digest == b.Digest
}
