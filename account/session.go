package account

import (
	"context"
	"time"

	"ajar/internal/refusal"
	"ajar/store"
)

// Session is a sign-in. Its Token goes in a cookie, and is stored only as a hash.
type Session struct {
	Token   string
	Expires time.Time
	User    store.User
}

func (s *Service) start(ctx context.Context, client string, user store.User) (Session, error) {
	expires := s.now().Add(SessionLifetime)
	token, err := s.Store.AddSession(ctx, user, s.now(), expires)
	if err != nil {
		return Session{}, err
	}
	s.limits.signedIn(client, user.Email)
	return Session{Token: token, Expires: expires.Time(), User: user}, nil
}

// SignIn checks a password. An unknown address gets the same answer as a wrong password.
func (s *Service) SignIn(ctx context.Context, client, email, password string) (Session, error) {
	email, err := cleanEmail(email)
	if err != nil {
		return Session{}, err
	}
	user, err := s.Store.UserByEmail(ctx, email)
	if err != nil {
		return Session{}, err
	}
	if err := s.guess(ctx, client, email, user.PasswordHash, password, refusal.SignedOut("The address or the password is wrong.")); err != nil {
		return Session{}, err
	}
	return s.start(ctx, client, user)
}

// guess tries a password. Only a wrong one counts against the limits.
func (s *Service) guess(ctx context.Context, client, email, hash, password string, wrong error) error {
	buckets := s.limits.guesses(client, email)
	if err := s.limits.take(s.Now(), buckets...); err != nil {
		return err
	}
	right, err := matches(ctx, hash, password)
	if right {
		s.limits.giveBack(buckets...)
	} else if err == nil {
		return wrong
	}
	return err
}

// confirm asks a signed-in user for their password again, if they have one.
func (s *Service) confirm(ctx context.Context, client string, user store.User, password string) error {
	if user.PasswordHash == "" {
		return nil
	}
	return s.guess(ctx, client, user.Email, user.PasswordHash, password, refusal.Forbidden("That is not your current password."))
}

// User finds who holds a session's token. If nobody does, the refusal's status is 401.
func (s *Service) User(ctx context.Context, sessionToken string) (store.User, error) {
	return inTurn(ctx, func() (store.User, error) { return s.Store.UserBySession(ctx, sessionToken, s.now()) })
}

// SignOut ends a session.
func (s *Service) SignOut(ctx context.Context, sessionToken string) error {
	return s.Store.DeleteSession(ctx, sessionToken)
}

// ChangePassword ends all of the user's sessions, and returns a new one. A user
// with no PasswordHash needs no current password.
func (s *Service) ChangePassword(ctx context.Context, client string, user store.User, current, password string) (Session, error) {
	if err := s.confirm(ctx, client, user, current); err != nil {
		return Session{}, err
	}
	hash, err := hashPassword(ctx, password)
	if err != nil {
		return Session{}, err
	}
	if err := s.Store.SetPassword(ctx, user, hash, s.now()); err != nil {
		return Session{}, err
	}
	user.PasswordHash = hash
	return s.start(ctx, client, user)
}

// DeleteAccount forgets a user, with the tokens and invitations that they made.
// It refuses an organisation's only owner.
func (s *Service) DeleteAccount(ctx context.Context, client string, user store.User, password string) error {
	if err := s.confirm(ctx, client, user, password); err != nil {
		return err
	}
	return s.Store.DeleteUser(ctx, user, s.now())
}
