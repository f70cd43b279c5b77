package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"ajar/fleet"
	"ajar/fleet/watch"
	"ajar/fleet/wire"
	"ajar/store"
	"ajar/store/mirror"
)

// ErrOtherInstallation means that an upload was made for another database's fleets.
var ErrOtherInstallation = errors.New("these reports were made for another installation of Ajar")

var errExpired = errors.New("its round is older than reports are kept")

// UploadTimeout lets a prober hear of a silent database before it gives up on the request.
const UploadTimeout = 10 * time.Second

// Upload stores a region's reports durably. The receipt lists those that are unfit; they
// harm no other. With an error, none is acknowledged.
func (in *Ingester) Upload(
	ctx context.Context, region store.Region, upload *wire.Upload, backlog int,
) (wire.Receipt, error) {
	state := in.state.Load()
	if state.Installation == "" {
		return wire.Receipt{}, errNotReady
	}
	if state.Installation != upload.Installation {
		return wire.Receipt{}, ErrOtherInstallation
	}
	b := batch{
		ingester: in,
		state:    state,
		upload:   upload,
		region:   region,
		now:      in.now(),
		digests:  make([]wire.Digest, len(upload.Findings)),
		unfit:    make([]error, len(upload.Findings)),
		doors:    map[store.FindingsKey]int{},
		foreign:  map[[2]int64]bool{},
	}
	err := b.store(ctx)
	if ctx.Err() == nil && !errors.Is(err, ErrTooMuch) {
		in.noteResult(err)
	}
	if err != nil {
		return wire.Receipt{}, err
	}
	if wire.IsProberID(upload.Prober) {
		key := store.ProberKey{Region: region.ID, Prober: upload.Prober}
		in.contacts.note(store.Contact{ProberKey: key, At: b.now, Backlog: backlog})
	}
	in.OnReports()
	return b.receipt, nil
}

// batch is one upload being checked.
type batch struct {
	ingester *Ingester
	state    *mirror.State
	upload   *wire.Upload
	region   store.Region
	now      fleet.Instant

	// digests and unfit are parallel to upload.Findings.
	digests []wire.Digest
	unfit   []error
	// doors counts the doors of the findings that this batch is about to store.
	doors map[store.FindingsKey]int
	// foreign holds the fleets and revisions that were looked up in vain.
	foreign  map[[2]int64]bool
	findings []store.Findings
	reports  []store.Incoming
	receipt  wire.Receipt
}

func (b *batch) store(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, UploadTimeout)
	defer cancel()
	for i, encoded := range b.upload.Findings {
		b.digests[i] = wire.DigestOf(encoded)
	}
	in := b.ingester
	for i, report := range b.upload.Reports {
		revision, err := b.revision(ctx, report)
		switch {
		case errors.Is(err, store.ErrNotFound):
			err = fmt.Errorf("fleet %d has no revision %d for this region", report.Fleet, report.Revision)
		case err != nil:
			return err
		default:
			err = b.add(report, revision)
		}
		if err != nil {
			refusal := wire.Refusal{Report: i, Reason: err.Error(), Expired: errors.Is(err, errExpired)}
			b.receipt.Refused = append(b.receipt.Refused, refusal)
		}
	}
	if len(b.reports) == 0 {
		return nil
	}
	if err := b.chargeStored(); err != nil {
		return err
	}
	if err := in.Store.AddReports(ctx, b.reports, b.findings); err != nil {
		return err
	}
	for key, doors := range b.doors {
		in.storedDoors.Add(key, doors)
	}
	in.accepted.Add(int64(len(b.reports)))
	return nil
}

// revision finds what a report was made for. A fleet that is not the region's is as good as unknown.
func (b *batch) revision(ctx context.Context, report wire.Report) (fleet.Revision, error) {
	key := [2]int64{int64(report.Fleet), report.Revision}
	if b.foreign[key] {
		return fleet.Revision{}, store.ErrNotFound
	}
	revision, err := b.ingester.revisions.Get(ctx, b.state, report.Fleet, report.Revision)
	switch {
	case err == nil && revision.Chooses(b.region.Region):
		return revision, nil
	case err != nil && !errors.Is(err, store.ErrNotFound):
		return revision, err
	}
	b.foreign[key] = true
	return fleet.Revision{}, cmp.Or(b.ingester.ChargeCostly(b.region), store.ErrNotFound)
}

// add queues a report for storing, or says why it is unfit.
func (b *batch) add(report wire.Report, revision fleet.Revision) error {
	round := report.Round
	switch {
	case revision.Fleet.Timer != nil:
		return errors.New("its fleet is a timer")
	case round.Start < b.now.Add(-b.ingester.Retention):
		return errExpired
	case round.Start > b.now.Add(watch.ClockSkew):
		return errors.New("its round is in the future")
	case round != revision.RoundAt(round.Start):
		return errors.New("its round is not one of the fleet's slots")
	case report.Findings < 0 || report.Findings >= len(b.digests):
		return errors.New("it points to findings that are not in the upload")
	}
	stored := store.Report{
		RoundKey: store.RoundKey{Fleet: report.Fleet, Round: round},
		Region:   b.region.ID,
		Revision: report.Revision,
		Digest:   b.digests[report.Findings],
		Timings:  report.Timings,
	}
	doors, err := b.addFindings(report.Findings, stored.FindingsKey())
	if err != nil {
		return err
	}
	if err := b.checkSize(0, doors); err != nil {
		return err
	}
	if err := wire.CheckTimings(report.Timings, doors); err != nil {
		return err
	}
	// Very short rounds get a little longer than their deadline, which a busy moment could miss.
	late := b.now > max(stored.Deadline(), round.End.Add(2*time.Second))
	incoming := store.Incoming{Report: stored, Shard: store.ShardOf(revision.Org), Late: late}
	if b.admitAnswers(len(report.Answers)) {
		incoming.Answers = report.Answers
	}
	b.reports = append(b.reports, incoming)
	return nil
}

// addFindings checks findings unless they are stored already, and counts their doors.
func (b *batch) addFindings(index int, key store.FindingsKey) (doors int, err error) {
	if doors, stored := b.ingester.storedDoors.Get(key); stored {
		return doors, nil
	}
	if doors, queued := b.doors[key]; queued || b.unfit[index] != nil {
		return doors, b.unfit[index]
	}
	encoded := b.upload.Findings[index]
	if err := b.checkSize(len(encoded), 0); err != nil {
		return 0, err
	}
	findings, err := b.ingester.Store.DecodeFindings(key.Digest, encoded)
	if err == nil {
		err = b.checkSize(0, len(findings.Doors))
	}
	b.unfit[index] = err
	if err != nil {
		return 0, err
	}
	b.doors[key] = len(findings.Doors)
	// What was uploaded may have a key in a target's query, and what was decoded does not.
	b.findings = append(b.findings, store.Findings{Key: key, Body: wire.EncodeFindings(findings)})
	return len(findings.Doors), nil
}
