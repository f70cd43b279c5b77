package store

import (
	"context"
	"crypto/rand"
	"strings"

	"ajar/fleet"
	"ajar/internal/refusal"
)

// UserID names a user. The empty one stands for the operator's command line.
type UserID string

// User is a person's account.
type User struct {
	ID    UserID
	Email string
	// PasswordHash is empty for one who signs in only by OIDC.
	PasswordHash string
	Added        fleet.Instant
	// Verified is when they proved that the address is theirs, or zero.
	Verified, SignedIn fleet.Instant
}

// newID is random, so that ids reveal nothing and are never used again.
func newID() string { return strings.ToLower(rand.Text()[:16]) }

// lockPeople makes changes to people take turns, so that a count holds until the commit. It
// also marks the database as in use, but gives the aggregators nothing new to mirror.
func (q *queries) lockPeople() {
	q.run(`UPDATE installation SET seq = CASE WHEN seq < 2 THEN 2 ELSE seq END`)
}

func (q *queries) count(query string, args ...any) (rows int) {
	q.query(`SELECT count(*) FROM `+query, args...).into(&rows)
	return rows
}

func (q *queries) users(where string, args ...any) (users []User) {
	var u User
	q.query(`SELECT id, email, password_hash, added_at, verified_at, signed_in_at FROM users WHERE `+where+` ORDER BY email`, args...).
		each(func() { users = append(users, u) }, &u.ID, &u.Email, &u.PasswordHash, &u.Added, &u.Verified, &u.SignedIn)
	return users
}

// user returns the zero User if none matches.
func (q *queries) user(where string, args ...any) User {
	if users := q.users(where, args...); len(users) > 0 {
		return users[0]
	}
	return User{}
}

// Users lists every account, by address.
func (s *Store) Users(ctx context.Context) (users []User, err error) {
	err = s.peek(ctx, "listing the users", func(q *queries) { users = q.users(`true`) })
	return users, err
}

// UserByEmail finds an account. With none, it returns the zero User.
func (s *Store) UserByEmail(ctx context.Context, email string) (user User, err error) {
	err = s.peek(ctx, "finding a user", func(q *queries) { user = q.user(`email = ?`, text(email)) })
	return user, err
}

// Newcomer is an account that is yet to be made.
type Newcomer struct {
	Email, PasswordHash string
}

func (q *queries) addUser(n Newcomer, now fleet.Instant) User {
	user := User{ID: UserID(newID()), Email: n.Email, PasswordHash: n.PasswordHash, Added: now}
	if q.run(`INSERT INTO users (id, email, password_hash, added_at, verified_at, signed_in_at) VALUES (?, ?, ?, ?, 0, 0) ON CONFLICT DO NOTHING`,
		user.ID, user.Email, user.PasswordHash, now) == 0 {
		q.fail(refusal.Conflict("%s has an account already. Sign in, or reset its password.", n.Email))
	}
	return user
}

// SignUp makes a user and their organisation, or neither.
func (s *Store) SignUp(ctx context.Context, n Newcomer, team string, now fleet.Instant) (user User, err error) {
	err = s.write(ctx, "signing up", func(q *queries) {
		q.lockPeople()
		user = q.addUser(n, now)
		q.found(user, team, now)
	})
	return user, err
}

// SetPassword changes a password, and ends the user's sessions and links.
func (s *Store) SetPassword(ctx context.Context, user User, passwordHash string, now fleet.Instant) error {
	return s.write(ctx, "changing a password", func(q *queries) {
		q.lockPeople()
		q.setPassword(user, passwordHash, now)
	})
}

func (q *queries) setPassword(user User, passwordHash string, now fleet.Instant) {
	if q.run(`UPDATE users SET password_hash = ? WHERE id = ? AND password_hash = ?`, passwordHash, user.ID, user.PasswordHash) == 0 {
		q.fail(errPasswordChanged)
	}
	q.run(`DELETE FROM sessions WHERE user_id = ?`, user.ID)
	q.run(`DELETE FROM links WHERE user_id = ? AND purpose <> ?`, user.ID, VerifyLink)
	q.auditUser(user, "user.password", now)
}

// claim gives an account to whoever has just proved its address. Until now it may have been
// a stranger's, so every way in that it had or gave out is ended.
func (q *queries) claim(user User, passwordHash string, now fleet.Instant) {
	q.setPassword(user, passwordHash, now)
	q.run(`UPDATE users SET verified_at = ? WHERE id = ?`, now, user.ID)
	q.run(`DELETE FROM identities WHERE user_id = ?`, user.ID)
	q.run(`DELETE FROM tokens WHERE maker = ?`, user.ID)
	q.run(`DELETE FROM invitations WHERE maker = ?`, user.ID)
	q.auditUser(user, "user.claim", now)
}

// auditUser tells each of a user's organisations of a change to the account.
func (q *queries) auditUser(user User, action string, now fleet.Instant) {
	for _, m := range q.memberships(`user_id = ?`, user.ID) {
		q.audit(&Entry{Org: m.Org, At: now, Actor: user.Email, Action: action, Subject: user.Email})
	}
}

// DeleteUser forgets an account, unless that would leave an organisation without an owner.
func (s *Store) DeleteUser(ctx context.Context, user User, now fleet.Instant) error {
	return s.write(ctx, "deleting an account", func(q *queries) {
		q.lockPeople()
		q.auditUser(user, "user.delete", now)
		for _, m := range q.memberships(`user_id = ?`, user.ID) {
			q.setRole(m.Org, user.ID, 0)
		}
		q.run(`DELETE FROM links WHERE user_id = ?`, user.ID)
		q.run(`DELETE FROM users WHERE id = ?`, user.ID)
	})
}

// Identity is who an OIDC provider says that somebody is.
type Identity struct {
	Issuer, Subject string
	// Email is empty if the provider gave none, and Verified if it vouches for it.
	Email    string
	Verified bool
}

// UserByIdentity finds an identity's account. A new identity joins the account of its verified
// address, or else gets a new one if sign-up is open or that address is invited.
func (s *Store) UserByIdentity(ctx context.Context, who Identity, openSignUp bool, now fleet.Instant) (user User, err error) {
	err = s.write(ctx, "signing in by OIDC", func(q *queries) {
		q.lockPeople()
		user = q.user(`id = (SELECT user_id FROM identities WHERE issuer = ? AND subject = ?)`, who.Issuer, text(who.Subject))
		if user.ID == "" {
			user = q.welcome(who, openSignUp, now)
			q.run(`INSERT INTO identities (issuer, subject, user_id) VALUES (?, ?, ?)`, who.Issuer, text(who.Subject), user.ID)
			q.auditUser(user, "user.link", now)
		}
		if who.Verified {
			q.run(`UPDATE users SET verified_at = ? WHERE id = ? AND email = ? AND verified_at = 0`, now, user.ID, who.Email)
		}
		user = q.user(`id = ?`, user.ID)
	})
	return user, err
}

func (q *queries) welcome(who Identity, openSignUp bool, now fleet.Instant) User {
	user := q.user(`email = ?`, who.Email)
	switch {
	case who.Email == "":
		q.fail(refusal.Forbidden("Your sign-in provider gave no mail address for you."))
	case !who.Verified && (user.ID != "" || !openSignUp):
		q.fail(refusal.Forbidden("Your sign-in provider has not verified %s. Verify it there, or sign in with a password.", who.Email))
	case user.ID == "" && !openSignUp && q.count(`invitations WHERE email = ? AND expires_at > ?`, who.Email, now) == 0:
		q.fail(refusal.Forbidden("%s has no account here, and sign-up is closed. Ask for an invitation.", who.Email))
	case user.ID == "":
		user = q.addUser(Newcomer{Email: who.Email}, now)
	case user.Verified == 0:
		q.claim(user, "", now)
	}
	return user
}
