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
	// quietUploads outlasts a retry, so that one lane's success does not end the other's trouble.
	quietUploads = 2 * longestRetry
)

// errNoContact holds reports back until a poll has vouched for the installation and the clock.
var errNoContact = errors.New("no recent contact with an aggregator")

// uploader empties the spool in two lanes, so that live reports never wait behind a backlog.
type uploader struct {
	*region
	trouble trouble
}

// lane is one source of batches.
type lane func(installation string) *spool.Batch

func (u *uploader) runLive(ctx context.Context) {
	for ctx.Err() == nil {
		began := time.Now()
		switch sent := u.step(ctx, u.spool.Live); {
		case sent == 0:
			u.reported.wait(ctx, usualRetry)
		case sent < fullBatch:
			sleep(ctx, uploadSpacing-time.Since(began))
		}
	}
}

func (u *uploader) runBacklog(ctx context.Context) {
	for ctx.Err() == nil {
		if polled := u.contact.nextPoll(); u.step(ctx, u.spool.Backlog) == 0 {
			await(ctx, polled)
		}
	}
}

// step uploads the lane's next batch, trying until it is through, and returns its size.
func (u *uploader) step(ctx context.Context, lend lane) int {
	for ctx.Err() == nil {
		polled := u.contact.nextPoll()
		sent, err := u.uploadNext(ctx, lend)
		switch {
		case err == nil:
			if sent > 0 && u.trouble.end(quietUploads) {
				u.Log.Info("uploads are going through again")
			}
			return sent
		case ctx.Err() == nil && !errors.Is(err, errNoContact):
			if u.trouble.begin(err) {
				u.Log.Warn("an upload failed; reports wait in the spool", "error", err)
			}
			// Whatever answers next may be another installation, so a poll comes first.
			polled = u.contact.nextPoll()
			sleep(ctx, retryDelay(err))
		}
		await(ctx, polled)
	}
	return 0
}

// drain uploads what it can without retrying.
func (u *uploader) drain(ctx context.Context) {
	for _, lend := range []lane{u.spool.Live, u.spool.Backlog} {
		for sent := 1; sent > 0; {
			var err error
			sent, err = u.uploadNext(ctx, lend)
			if err != nil || ctx.Err() != nil {
				return
			}
		}
	}
}

// uploadNext returns how many reports left the spool.
func (u *uploader) uploadNext(ctx context.Context, lend lane) (int, error) {
	installation, ok := u.contact.installation()
	if !ok {
		return 0, errNoContact
	}
	batch := lend(installation)
	if batch == nil {
		return 0, nil
	}
	// Only now is it certain that nothing in the batch is newer than the clock's confirmation.
	err := errNoContact
	if u.Clock.confirmed() {
		err = u.upload(ctx, installation, batch.Entries)
	}
	if err != nil {
		u.spool.Return(batch)
		return 0, err
	}
	u.spool.Done(batch)
	return len(batch.Entries), nil
}

func (u *uploader) upload(ctx context.Context, installation string, entries []spool.Entry) error {
	var sound, misfiled []spool.Entry
	for _, e := range entries {
		if u.Clock.misfiled(e.Era, e.Report.Round) {
			misfiled = append(misfiled, e)
		} else {
			sound = append(sound, e)
		}
	}
	if len(sound) > 0 {
		if err := u.send(ctx, installation, sound); err != nil {
			return err
		}
	}
	if len(misfiled) > 0 {
		u.losses.misfiled.add(len(misfiled), "the newest was filed under "+misfiled[0].Report.Round.Start.Time().Format(time.RFC3339))
	}
	return nil
}

// send halves an upload that is refused whole, until the report at fault stands alone.
func (u *uploader) send(ctx context.Context, installation string, entries []spool.Entry) error {
	backlog, _ := u.spool.Waiting(installation)
	receipt, err := u.Link.Upload(ctx, newUpload(installation, entries), backlog)
	switch {
	case !blamesRequest(err):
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
	places := map[wire.Digest]int{}
	for i, e := range entries {
		place, known := places[e.Digest]
		if !known {
			place = len(upload.Findings)
			places[e.Digest] = place
			upload.Findings = append(upload.Findings, e.Findings)
		}
		upload.Reports[i] = e.Report
		upload.Reports[i].Findings = place
	}
	return upload
}
