package store

import (
	"context"
	"crypto/rand"

	"ajar/fleet"
	"ajar/internal/refusal"
)

// MostTokens is how many API tokens an organisation may have.
const MostTokens = 100

// Token is what is known of an API token once it has been shown.
type Token struct {
	ID, Name string
	// In is what it may do, and where.
	In    Membership
	Maker UserID
	// MakerEmail is empty for the operator's command line.
	MakerEmail string
	Added      fleet.Instant
}

// ErrNoToken refuses a change to a token that the organisation does not have.
var ErrNoToken = refusal.NotFound("There is no such token.")

// AddToken fills in the token's id, and returns its secret.
func (s *Store) AddToken(ctx context.Context, t *Token) (secret string, err error) {
	t.ID = newID()
	secret = "ajar_" + rand.Text()
	return secret, s.write(ctx, "making a token", func(q *queries) {
		q.lockPeople()
		q.holdRole(t.In.Org, t.Maker, t.In.Role)
		if q.count(`tokens WHERE org_id = ?`, t.In.Org) >= MostTokens {
			q.fail(refusal.Forbidden("There are %d tokens, which is the most. Revoke one first.", MostTokens))
		}
		q.run(`INSERT INTO tokens (id, hash, org_id, name, role, maker, added_at) VALUES (?, ?, ?, ?, ?, ?, ?)`,
			t.ID, HashToken(secret), t.In.Org, text(t.Name), int(t.In.Role), t.Maker, t.Added)
		t.MakerEmail = q.user(`id = ?`, t.Maker).Email
	})
}

func (q *queries) tokens(where string, arg any) (all []Token) {
	var t Token
	q.query(`SELECT t.id, t.name, org_id, o.slug, o.name, role, maker, coalesce(u.email, ''), t.added_at
		FROM tokens t JOIN orgs o ON o.id = org_id LEFT JOIN users u ON u.id = maker WHERE `+where+` ORDER BY t.added_at, t.id`, arg).
		each(func() { all = append(all, t) }, &t.ID, &t.Name, &t.In.Org, &t.In.Slug, &t.In.Name, &t.In.Role, &t.Maker, &t.MakerEmail, &t.Added)
	return all
}

// Tokens lists an organisation's API tokens, the oldest first.
func (s *Store) Tokens(ctx context.Context, org OrgID) (all []Token, err error) {
	err = s.peek(ctx, "listing the tokens", func(q *queries) { all = q.tokens(`org_id = ?`, org) })
	return all, err
}

// TokenBySecret finds the token that a client has presented.
func (s *Store) TokenBySecret(ctx context.Context, secret string) (found Token, err error) {
	err = s.peek(ctx, "reading a token", func(q *queries) {
		if all := q.tokens(`hash = ?`, HashToken(secret)); len(all) > 0 {
			found = all[0]
		} else {
			q.fail(refusal.SignedOut("This API token is not known, or was revoked."))
		}
	})
	return found, err
}

// DeleteToken revokes an API token.
func (s *Store) DeleteToken(ctx context.Context, org OrgID, id string) error {
	return s.write(ctx, "revoking a token", func(q *queries) {
		if q.run(`DELETE FROM tokens WHERE org_id = ? AND id = ?`, org, text(id)) == 0 {
			q.fail(ErrNoToken)
		}
	})
}
