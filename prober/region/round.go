package region

import (
	"context"
	"time"

	"ajar/fleet"
	"ajar/fleet/wire"
	"ajar/prober"
	"ajar/prober/region/spool"
)

// job is one round of one fleet.
type job struct {
	installation, key string
	revision          fleet.Revision
	round             fleet.Round
	began             mark
}

// probe runs a round and spools its report, unless ctx ends first: cancelled attempts say
// nothing about the doors.
func (r *region) probe(ctx context.Context, j job, timeLeft time.Duration) (reported bool) {
	limited, cancel := context.WithTimeout(ctx, timeLeft)
	defer cancel()
	findings, timings := r.Prober.Probe(limited, prober.Job{
		Key: j.key, Fleet: j.revision.Fleet, Revision: j.revision.Number, Org: j.revision.Org, Unguarded: j.revision.FromFile,
		// Finding even one door takes a dozen queries, so a small quota does not shrink the limits.
		DoorQuota: max(j.revision.DoorQuota, prober.DefaultDoorQuota),
	})
	if ctx.Err() != nil {
		return false
	}
	if why := r.Clock.blindness(j.began, j.revision.Fleet.Timeout); why != "" {
		findings, timings = prober.Blinded(findings, why), make([]fleet.Timing, len(timings))
		r.losses.blinded.add(1, "this region "+why.Reason())
	}
	encoded := wire.EncodeFindings(findings)
	r.spool.Add(j.installation, spool.Entry{
		Report:   wire.Report{Fleet: j.revision.ID, Revision: j.revision.Number, Round: j.round, Timings: wire.EncodeTimings(timings)},
		Findings: encoded, Digest: wire.DigestOf(encoded), Era: j.began.era,
	})
	r.reported.raise()
	return true
}
