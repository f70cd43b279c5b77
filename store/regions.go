package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/netip"
	"regexp"

	"ajar/fleet"
	"ajar/fleet/wire"
)

// LocalRegion is the region of the prober that is built into `ajar serve`.
const LocalRegion = "local"

// Region is one prober's place.
type Region struct {
	ID        int64
	Name      string
	TokenHash string
	Added     fleet.Instant
	Revoked   fleet.Instant
	// Seen is when its prober last called an aggregator, and Backlog how many reports it had spooled.
	Seen    fleet.Instant
	Backlog int
	// Silent is Seen as it was when the region was announced as silent, and zero otherwise.
	Silent fleet.Instant
	// Sources are the addresses that its probes come from, as far as is known.
	Sources []netip.Addr
}

// State is the region's standing, in a word or two.
func (r Region) State() string {
	switch {
	case r.Revoked != 0:
		return "revoked"
	case r.Seen == 0:
		return "not started"
	case r.Silent != 0:
		return "silent"
	}
	return "live"
}

// HashToken is how a token is stored. Tokens are random, so a fast hash is enough.
func HashToken(token string) string {
	hash := sha256.Sum256([]byte(token))
	return hex.EncodeToString(hash[:])
}

var regionName = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,62}$`)

// AddRegion makes a region, or brings back a revoked one, and returns its new token.
func (s *Store) AddRegion(ctx context.Context, name string, now fleet.Instant) (token string, err error) {
	if name == LocalRegion {
		return "", fmt.Errorf("%q is the region built into `ajar serve`; choose another name", name)
	}
	if !regionName.MatchString(name) {
		return "", fmt.Errorf("%q is not a region name; "+
			"use up to 63 lower-case letters, digits, dots and dashes, like aws-us-east-1", name)
	}
	token = "ajar_region_" + rand.Text()
	err = s.write(ctx, "adding region "+name, func(q *queries) {
		added := q.addRegion(name, HashToken(token), now)
		if !added {
			q.fail(fmt.Errorf("it exists already; for a new token, first run `ajar region revoke %s`", name))
		}
	})
	return token, err
}

// AddLocalRegion makes sure that the built-in region exists.
func (s *Store) AddLocalRegion(ctx context.Context, now fleet.Instant) error {
	return s.write(ctx, "adding the built-in region", func(q *queries) { q.addRegion(LocalRegion, "", now) })
}

func (q *queries) addRegion(name, tokenHash string, now fleet.Instant) bool {
	q.nextSeq()
	return q.run(`INSERT INTO regions (id, name, token_hash, added_at, revoked_at, seen_at, backlog, silent_at)
		VALUES ((SELECT coalesce(max(id), 0) + 1 FROM regions), ?, ?, ?, 0, 0, 0, 0)
		ON CONFLICT (name) DO UPDATE
		SET token_hash = excluded.token_hash, added_at = excluded.added_at, revoked_at = 0, seen_at = 0
		WHERE regions.revoked_at <> 0`, name, tokenHash, now) > 0
}

// RevokeRegion ends a region's token. Its past reports keep their votes.
func (s *Store) RevokeRegion(ctx context.Context, name string, now fleet.Instant) error {
	return s.write(ctx, "revoking region "+name, func(q *queries) {
		q.nextSeq()
		revoked := q.run(`UPDATE regions SET token_hash = '', revoked_at = ?, backlog = 0, sources = ''
			WHERE name = ?`, now, name)
		if revoked == 0 {
			q.fail(fmt.Errorf("%w; `ajar region list` shows the regions", ErrNotFound))
		}
	})
}

// Regions lists every region, revoked ones too, by name.
func (s *Store) Regions(ctx context.Context) (regions []Region, err error) {
	err = s.readDirect(ctx, "listing the regions", func(q *queries) { regions = q.regions() })
	return regions, err
}

func (q *queries) regions() (regions []Region) {
	var r Region
	var sources string
	q.query(`SELECT id, name, token_hash, added_at, revoked_at, seen_at, backlog, silent_at, sources
		FROM regions ORDER BY name`).each(func() {
		r.Sources = wire.ParseAddrs(sources)
		regions = append(regions, r)
	}, &r.ID, &r.Name, &r.TokenHash, &r.Added, &r.Revoked, &r.Seen, &r.Backlog, &r.Silent, &sources)
	return regions
}

// UpdateSources replaces a region's source addresses with what update makes of the stored ones.
func (s *Store) UpdateSources(ctx context.Context, region int64, update func([]netip.Addr) []netip.Addr) error {
	return s.write(ctx, "noting a region's addresses", func(q *queries) {
		var stored string
		// The idle update locks the row, on both databases.
		q.query(`UPDATE regions SET sources = sources WHERE id = ? RETURNING sources`, region).into(&stored)
		sources := update(wire.ParseAddrs(stored))
		q.run(`UPDATE regions SET sources = ? WHERE id = ? AND revoked_at = 0`, wire.FormatAddrs(sources), region)
	})
}

// Contact is a call from a region's prober.
type Contact struct {
	Region  int64
	At      fleet.Instant
	Backlog int
}

// NoteContacts records that regions are alive. They must come in the order of their
// ids, so that two aggregators cannot deadlock.
func (s *Store) NoteContacts(ctx context.Context, contacts []Contact) error {
	return s.write(ctx, "noting which regions called", func(q *queries) {
		for _, c := range contacts {
			q.run(`UPDATE regions SET seen_at = ?, backlog = ? WHERE id = ?`, c.At, c.Backlog, c.Region)
		}
	})
}
