package store

import (
	"context"
	"sync/atomic"
	"weak"

	lru "github.com/hashicorp/golang-lru/v2"

	"ajar/fleet"
	"ajar/fleet/wire"
)

const (
	maxRecentFindings = 1 << 16
	maxRecentDoors    = 200_000
	// MaxKnownFindings has room for 50,000 fleets that each of five regions finds different.
	MaxKnownFindings = 1 << 18
)

// findingsCache holds decoded findings by the digest of their content, so no entry can go out of date.
type findingsCache struct {
	recent *lru.Cache[wire.Digest, *fleet.Findings]
	// doors weighs recent, whose entries range from one door to thousands.
	doors atomic.Int64
	// inUse finds the older ones that are in memory anyway, as the judge has those of each fleet's last round.
	inUse *lru.Cache[wire.Digest, weak.Pointer[fleet.Findings]]
}

func newFindingsCache() *findingsCache {
	c := &findingsCache{}
	evicted := func(digest wire.Digest, f *fleet.Findings) {
		c.doors.Add(-int64(len(f.Doors)))
		c.inUse.Add(digest, weak.Make(f))
	}
	// These fail only for a size under one.
	c.recent, _ = lru.NewWithEvict(maxRecentFindings, evicted)
	c.inUse, _ = lru.New[wire.Digest, weak.Pointer[fleet.Findings]](MaxKnownFindings)
	return c
}

// get returns nil for findings that have to be decoded.
func (c *findingsCache) get(digest wire.Digest) *fleet.Findings {
	if findings, ok := c.recent.Get(digest); ok {
		return findings
	}
	older, _ := c.inUse.Get(digest)
	return older.Value()
}

func (c *findingsCache) add(digest wire.Digest, findings *fleet.Findings) {
	present, _ := c.recent.ContainsOrAdd(digest, findings)
	if !present {
		c.doors.Add(int64(len(findings.Doors)))
	}
	for c.doors.Load() > maxRecentDoors {
		c.recent.RemoveOldest()
	}
}

// DecodeFindings is wire.DecodeFindings with a cache, so that findings that have just been
// uploaded cost their next reader no query. The result is shared, and must not be changed.
func (s *Store) DecodeFindings(digest wire.Digest, encoded []byte) (*fleet.Findings, error) {
	if findings := s.findings.get(digest); findings != nil {
		return findings, nil
	}
	findings, err := wire.DecodeFindings(encoded)
	if err != nil {
		return nil, err
	}
	s.findings.add(digest, findings)
	return findings, nil
}

// DecodedFindings reads findings through the cache of DecodeFindings, or fails with ErrNotFound.
func (s *Store) DecodedFindings(ctx context.Context, key FindingsKey) (findings *fleet.Findings, err error) {
	if findings := s.findings.get(key.Digest); findings != nil {
		return findings, nil
	}
	err = s.readDirect(ctx, "reading findings", func(q *queries) {
		findings, err = s.decodedFindings(q, key)
		q.fail(err)
	})
	return findings, err
}

// decodedFindings returns an error of the findings themselves, and leaves one of the database's in q.
func (s *Store) decodedFindings(q *queries, key FindingsKey) (*fleet.Findings, error) {
	if findings := s.findings.get(key.Digest); findings != nil {
		return findings, nil
	}
	encoded, found := q.findings(key)
	if !found {
		return nil, ErrNotFound
	}
	return s.DecodeFindings(key.Digest, encoded)
}

func (q *queries) findings(key FindingsKey) (body []byte, found bool) {
	found = q.query(`SELECT body FROM findings WHERE day = ? AND digest = ?`, key.Day, key.Digest[:]).into(&body)
	return body, found
}
