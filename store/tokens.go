package store

import (
	"context"
	"crypto/rand"

	"ajar/fleet"
)

// Token is what is known of an API token once it has been shown.
type Token struct {
	ID, Name string
	// In is what it may do, and where.
	In    Membership
	Maker UserID
	// MakerEmail is empty for the operator's command line.
	MakerEmail string
	Added      fleet.Instant
	// Expires is zero if it never does, and Used if no use is on record.
	Expires, Used fleet.Instant
	// LacksFactor means that the organisation requires a second factor, and the maker, if any, has none.
	LacksFactor bool
	// Suspended is not stored. A list sets it to why the token is held back, if it is.
	Suspended string
}

// Label tells the token from others of its name, by the start of its id.
func (t Token) Label() string { return t.Name + " " + fleet.Mark(t.ID) }

// Expired reports whether the token has stopped working.
func (t Token) Expired(now fleet.Instant) bool { return t.Expires != 0 && t.Expires <= now }

// AddToken fills in the token's id, and returns its secret.
func (tx AccountsTx) AddToken(t *Token) (secret string) {
	t.ID = newID()
	secret = "ajar_" + rand.Text()
	tx.q.run(`INSERT INTO tokens (id, hash, org_id, name, role, maker, added_at, expires_at)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
		t.ID, HashToken(secret), t.In.Org, text(t.Name), int(t.In.Role), t.Maker, t.Added, t.Expires)
	return secret
}

func (q *queries) tokens(where string, arg any) []Token {
	var t Token
	rows := q.query(`SELECT t.id, t.name, org_id, o.slug, o.name, role, maker, coalesce(users.email, ''),
		t.added_at, t.expires_at, t.used_at, o.requires_factor <> 0 AND NOT `+hasFactor+`
		FROM tokens t JOIN orgs o ON o.id = org_id LEFT JOIN users ON users.id = maker
		WHERE `+where+` ORDER BY t.added_at, t.id`, arg)
	return collect(rows, &t, &t.ID, &t.Name, &t.In.Org, &t.In.Slug, &t.In.Name, &t.In.Role, &t.Maker, &t.MakerEmail,
		&t.Added, &t.Expires, &t.Used, &t.LacksFactor)
}

// Tokens lists an organisation's API tokens, the oldest first.
func (tx AccountsTx) Tokens(org OrgID) []Token { return tx.q.tokens(`org_id = ?`, org) }

// Tokens lists an organisation's API tokens, the oldest first.
func (s *Store) Tokens(ctx context.Context, org OrgID) ([]Token, error) {
	return fetch(ctx, s, "listing the tokens", func(q *queries) []Token { return q.tokens(`org_id = ?`, org) })
}

// TokenBySecret finds the token that a client has presented, or fails with ErrNotFound.
func (s *Store) TokenBySecret(ctx context.Context, secret string) (Token, error) {
	return fetch(ctx, s, "reading a token", func(q *queries) Token {
		return only(q, q.tokens(`hash = ?`, HashToken(secret)))
	})
}

// NoteTokenUse records when a token was last used.
func (s *Store) NoteTokenUse(ctx context.Context, id string, now fleet.Instant) error {
	return s.write(ctx, "noting a token's use", func(q *queries) {
		q.run(`UPDATE tokens SET used_at = ? WHERE id = ?`, now, id)
	})
}

// DeleteToken revokes an API token.
func (tx AccountsTx) DeleteToken(id string) { tx.q.run(`DELETE FROM tokens WHERE id = ?`, id) }
