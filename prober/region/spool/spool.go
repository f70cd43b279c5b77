// Package spool holds a region's reports until an aggregator has committed them.
//
// Reports are gathered in segments, each with one append-only file. A report that is
// committed before the next Flush never costs a write. Only Flush writes and only Backlog
// reads, and neither holds the lock meanwhile, so a slow or full disk delays no live report.
// A crash may bring back reports that were committed; an aggregator ignores repeats.
package spool

import (
	"encoding/hex"
	"log/slog"
	"slices"
	"sync"
	"time"

	"ajar/fleet"
	"ajar/fleet/wire"
)

// Entry is a report in the spool.
type Entry struct {
	// Report.Findings means nothing outside the spool.
	Report wire.Report
	// Findings is the result of wire.EncodeFindings, and Digest is its digest.
	Findings []byte
	Digest   wire.Digest
	// ClockGeneration is the region's clock's, when the report was made.
	ClockGeneration uint64
}

// Limits bound a spool, in bytes.
type Limits struct {
	Disk int64
	// Memory bounds the reports that the disk would not take.
	Memory int64
}

// Spool is safe for one caller of Backlog, one of Flush and the reserve's methods, and any number of the rest.
type Spool struct {
	dir    string
	limits Limits
	log    *slog.Logger
	// reserveUsed is how many bytes of the reserve hold reports. It belongs to Flush's caller.
	reserveUsed int

	// mu guards the fields below, and every segment.
	mu sync.Mutex
	// segments are oldest first.
	segments []*segment
	next     uint64
	// draining is the segment that Backlog last drew on. It stays in memory, or it would
	// forget which of its reports are done.
	draining *segment
}

// ownerOf names an installation in a way that is safe in a file name.
func ownerOf(installation string) string {
	digest := wire.DigestOf([]byte(installation))
	return hex.EncodeToString(digest[:])
}

// Add takes a report made for the installation.
func (s *Spool) Add(installation string, e Entry) {
	owner := ownerOf(installation)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.head(owner, e.Report.Round.Start).add(e)
}

// head returns the segment that takes new reports.
func (s *Spool) head(owner string, from fleet.Instant) *segment {
	if n := len(s.segments); n > 0 {
		last := s.segments[n-1]
		if !last.sealed && last.owner == owner {
			return last
		}
		last.sealed = true
	}
	head := &segment{segmentName: segmentName{number: s.next, owner: owner, from: from}, content: newContent()}
	s.next++
	s.segments = append(s.segments, head)
	return head
}

// Waiting counts the installation's reports that are in no batch, and those of other installations.
func (s *Spool) Waiting(installation string) (own, foreign int) {
	owner := ownerOf(installation)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, seg := range s.segments {
		if seg.owner == owner {
			own += seg.pending - seg.lent
		} else {
			foreign += seg.pending
		}
	}
	return own, foreign
}

// A report is live for its first seconds. The two ages overlap so that none falls between.
const (
	liveUntil   = 3 * time.Second
	backlogFrom = 2 * time.Second
)

// Live lends the installation's reports of the last few seconds, newest first, or returns nil.
func (s *Spool) Live(installation string) *Batch {
	owner := ownerOf(installation)
	now := time.Now()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, seg := range slices.Backward(s.segments) {
		if seg.owner != owner || seg.content == nil {
			continue
		}
		if batch := seg.lend(seg.addedBefore(now.Add(-liveUntil)), len(seg.records)); batch != nil {
			return batch
		}
	}
	return nil
}

// Backlog lends the newest of the installation's reports that are no longer live, or returns nil.
func (s *Spool) Backlog(installation string) *Batch {
	owner := ownerOf(installation)
	for {
		batch, unread := s.lendBacklog(owner)
		if unread == nil || !s.load(unread) {
			return batch
		}
	}
}

// lendBacklog returns a batch, or else the segment to read from disk first.
func (s *Spool) lendBacklog(owner string) (*Batch, *segment) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, seg := range slices.Backward(s.segments) {
		if seg.owner != owner || seg.pending == seg.lent {
			continue
		}
		if seg.content == nil {
			s.draining = seg
			return nil, seg
		}
		if batch := seg.lend(0, seg.addedBefore(time.Now().Add(-backlogFrom))); batch != nil {
			s.draining = seg
			return batch, nil
		}
	}
	return nil, nil
}

// Batch is reports on loan for one upload. It ends in Done or Return.
type Batch struct {
	Entries []Entry

	segment *segment
	indexes []int
}

// Done removes the batch's reports for good.
func (s *Spool) Done(b *Batch) { s.endLoan(b, done) }

// Return puts the batch's reports back, to be lent again.
func (s *Spool) Return(b *Batch) { s.endLoan(b, waiting) }

func (s *Spool) endLoan(b *Batch, to state) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, i := range b.indexes {
		b.segment.records[i].state = to
	}
	b.segment.lent -= len(b.indexes)
	if to == done {
		b.segment.pending -= len(b.indexes)
	}
}
