package store

import (
	"context"
	"crypto/rand"

	"ajar/fleet"
	"ajar/internal/refusal"
)

// Purpose is what a link that works once is for.
type Purpose string

// The purposes. A reset link that the operator hands over proves nothing about the address.
const (
	SetupLink       Purpose = "setup"
	VerifyLink      Purpose = "verify"
	MailedResetLink Purpose = "mailed reset"
	HandedResetLink Purpose = "handed reset"
)

var errSpentLink = refusal.NotFound("This link has been used or has run out. Ask for a new one.")

// AddLink returns the token of a new link. Earlier links stay good, so that a stranger
// who asks for more cannot spoil the one that the user is about to open.
func (s *Store) AddLink(ctx context.Context, purpose Purpose, user UserID, expires fleet.Instant) (token string, err error) {
	err = s.write(ctx, "making a link", func(q *queries) { token = q.addLink(purpose, string(user), expires) })
	return token, err
}

func (q *queries) addLink(purpose Purpose, owner string, expires fleet.Instant) (token string) {
	token = rand.Text()
	q.run(`INSERT INTO links (hash, purpose, user_id, expires_at) VALUES (?, ?, ?, ?)`, HashToken(token), purpose, owner, expires)
	return token
}

func (q *queries) link(token string, now fleet.Instant) (purpose Purpose, user UserID) {
	q.query(`SELECT purpose, user_id FROM links WHERE hash = ? AND expires_at > ?`, HashToken(token), now).into(&purpose, &user)
	return purpose, user
}

func (q *queries) hasOperator() bool {
	return q.count(`members WHERE org_id = ? AND role = ?`, Operator, int(Owner)) > 0
}

// HasOperator reports whether the operator's organisation has an owner.
func (s *Store) HasOperator(ctx context.Context) (has bool, err error) {
	err = s.peek(ctx, "looking for the operator", func(q *queries) { has = q.hasOperator() })
	return has, err
}

func (q *queries) checkSetup(token string, now fleet.Instant) {
	if purpose, _ := q.link(token, now); purpose != SetupLink || q.hasOperator() {
		q.fail(refusal.NotFound("This link has been used or has run out. Until the operator has an account, each start of Ajar prints a new one."))
	}
}

// CheckSetup refuses a setup link that would not work.
func (s *Store) CheckSetup(ctx context.Context, token string, now fleet.Instant) error {
	return s.peek(ctx, "reading a link", func(q *queries) { q.checkSetup(token, now) })
}

// Setup makes the operator's account. If somebody has signed up with its address, it takes that one over.
func (s *Store) Setup(ctx context.Context, token string, n Newcomer, now fleet.Instant) (user User, err error) {
	err = s.write(ctx, "making the operator's account", func(q *queries) {
		q.lockPeople()
		q.checkSetup(token, now)
		q.run(`DELETE FROM links WHERE purpose = ?`, SetupLink)
		user = q.user(`email = ?`, n.Email)
		if user.ID == "" {
			user = q.addUser(n, now)
		}
		q.claim(user, n.PasswordHash, now)
		q.addMember(Operator, user.ID, Owner, now)
		user = q.user(`id = ?`, user.ID)
	})
	return user, err
}

func (q *queries) resetting(token string, now fleet.Instant) (user User, mailed bool) {
	purpose, id := q.link(token, now)
	if purpose != MailedResetLink && purpose != HandedResetLink {
		q.fail(errSpentLink)
	}
	return q.user(`id = ?`, id), purpose == MailedResetLink
}

// UserByResetLink finds whose password a link would reset.
func (s *Store) UserByResetLink(ctx context.Context, token string, now fleet.Instant) (user User, err error) {
	err = s.peek(ctx, "reading a link", func(q *queries) { user, _ = q.resetting(token, now) })
	return user, err
}

// ResetPassword spends a reset link.
func (s *Store) ResetPassword(ctx context.Context, token, passwordHash string, now fleet.Instant) (user User, err error) {
	err = s.write(ctx, "resetting a password", func(q *queries) {
		q.lockPeople()
		before, mailed := q.resetting(token, now)
		if mailed && before.Verified == 0 {
			q.claim(before, passwordHash, now)
		} else {
			q.setPassword(before, passwordHash, now)
		}
		if before.Verified == 0 {
			// Its provider never vouched for the address, so the identity may be a stranger's.
			q.run(`DELETE FROM identities WHERE user_id = ?`, before.ID)
		}
		user = q.user(`id = ?`, before.ID)
	})
	return user, err
}

// Verify spends a user's own verification link.
func (s *Store) Verify(ctx context.Context, user User, token string, now fleet.Instant) error {
	return s.write(ctx, "verifying an address", func(q *queries) {
		q.lockPeople()
		switch purpose, id := q.link(token, now); {
		case purpose != VerifyLink:
			q.fail(errSpentLink)
		case id != user.ID:
			q.fail(refusal.Forbidden("This link is not for %s. Sign in with the address that it was sent to.", user.Email))
		}
		q.run(`DELETE FROM links WHERE user_id = ? AND purpose = ?`, user.ID, VerifyLink)
		q.run(`UPDATE users SET verified_at = ? WHERE id = ?`, now, user.ID)
		q.auditUser(user, "user.verify", now)
	})
}
