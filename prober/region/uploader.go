package region

import (
	"context"
	"errors"
	"time"

	"ajar/fleet/wire"
	"ajar/prober/region/spool"
)

const (
	// uploadSpacing gathers a busy region's reports into batches. An idle one's go at once.
	uploadSpacing = 100 * time.Millisecond
	// fullBatch is enough reports that waiting for more would save nothing.
	fullBatch = 200
	// uploadRecoveryTime outlasts a retry, so that one lane's success does not end the other's streak.
	uploadRecoveryTime = 2 * maxRetryDelay
)

// errNoRecentPoll holds reports back until a poll has confirmed the installation and the clock.
var errNoRecentPoll = errors.New("no recent contact with an aggregator")

// uploader empties the spool in two lanes, so that live reports never wait behind a backlog.
type uploader struct {
	*region
	failures failureStreak
}

// batchSource is the spool's Live or Backlog: one for each lane.
type batchSource func(installation string) *spool.Batch

func (u *uploader) runLive(ctx context.Context) {
	for ctx.Err() == nil {
		began := time.Now()
		switch sent := u.step(ctx, u.spool.Live); {
		case sent == 0:
			u.reported.wait(ctx, minRetryDelay)
		case sent < fullBatch:
			sleep(ctx, uploadSpacing-time.Since(began))
		}
	}
}

func (u *uploader) runBacklog(ctx context.Context) {
	for ctx.Err() == nil {
		polled := u.polls.nextPoll()
		if u.step(ctx, u.spool.Backlog) == 0 {
			await(ctx, polled)
		}
	}
}

// step uploads the lane's next batch, trying until it is through, and returns its size.
func (u *uploader) step(ctx context.Context, source batchSource) int {
	for ctx.Err() == nil {
		polled := u.polls.nextPoll()
		sent, err := u.uploadNext(ctx, source)
		switch {
		case err == nil:
			if sent > 0 && u.failures.end(uploadRecoveryTime) {
				u.Log.Info("uploads are going through again")
			}
			return sent
		case ctx.Err() == nil && !errors.Is(err, errNoRecentPoll):
			if u.failures.add(err) {
				u.Log.Warn("an upload failed; reports wait in the spool", "error", err)
			}
			// Whatever answers next may be another installation, so a poll comes first.
			polled = u.polls.nextPoll()
			sleep(ctx, retryDelay(err))
		}
		await(ctx, polled)
	}
	return 0
}

// drain uploads what it can without retrying.
func (u *uploader) drain(ctx context.Context) {
	for _, source := range []batchSource{u.spool.Live, u.spool.Backlog} {
		for sent := 1; sent > 0; {
			var err error
			sent, err = u.uploadNext(ctx, source)
			if err != nil || ctx.Err() != nil {
				return
			}
		}
	}
}

// uploadNext returns how many reports left the spool.
func (u *uploader) uploadNext(ctx context.Context, source batchSource) (int, error) {
	installation, ok := u.polls.installation()
	if !ok {
		return 0, errNoRecentPoll
	}
	batch := source(installation)
	if batch == nil {
		return 0, nil
	}
	// This comes after the batch is taken, so that it covers every report in it.
	err := errNoRecentPoll
	if u.Clock.verified() {
		err = u.upload(ctx, installation, batch.Entries)
	}
	if err != nil {
		u.spool.Return(batch)
		return 0, err
	}
	u.spool.Done(batch)
	return len(batch.Entries), nil
}

// upload sends the entries, but for those that the clock has shown to be misfiled.
func (u *uploader) upload(ctx context.Context, installation string, entries []spool.Entry) error {
	var valid, misfiled []spool.Entry
	for _, e := range entries {
		if u.Clock.misfiled(e.ClockGeneration, e.Report.Round) {
			misfiled = append(misfiled, e)
		} else {
			valid = append(valid, e)
		}
	}
	if len(valid) > 0 {
		if err := u.send(ctx, installation, valid); err != nil {
			return err
		}
	}
	if len(misfiled) > 0 {
		newest := misfiled[0].Report.Round.Start.Time()
		u.losses.misfiled.add(len(misfiled), "the newest was filed under "+newest.Format(time.RFC3339))
	}
	return nil
}

// send halves an upload that is refused whole, until the report at fault stands alone.
func (u *uploader) send(ctx context.Context, installation string, entries []spool.Entry) error {
	backlog, _ := u.spool.Waiting(installation)
	upload := newUpload(installation, entries)
	upload.Prober = u.id
	receipt, err := u.Link.Upload(ctx, upload, backlog)
	switch {
	case !isBadRequest(err):
		if err == nil && len(receipt.Refused) > 0 {
			u.losses.refused.add(len(receipt.Refused), receipt.Refused[0].Reason)
		}
		return err
	case len(entries) == 1:
		u.losses.refused.add(1, err.Error())
		return nil
	}
	half := len(entries) / 2
	if err := u.send(ctx, installation, entries[:half]); err != nil {
		return err
	}
	return u.send(ctx, installation, entries[half:])
}

func newUpload(installation string, entries []spool.Entry) *wire.Upload {
	upload := &wire.Upload{Installation: installation, Reports: make([]wire.Report, len(entries))}
	indexes := map[wire.Digest]int{}
	for i, e := range entries {
		index, known := indexes[e.Digest]
		if !known {
			index = len(upload.Findings)
			indexes[e.Digest] = index
			upload.Findings = append(upload.Findings, e.Findings)
		}
		upload.Reports[i] = e.Report
		upload.Reports[i].Findings = index
	}
	return upload
}
