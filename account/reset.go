package account

import (
	"context"

	"ajar/internal/refusal"
	"ajar/store"
)

// AskReset mails a reset link if the address has an account, and answers alike if not.
func (s *Service) AskReset(ctx context.Context, client, email string) error {
	if !s.CanMail {
		return refusal.Conflict("This Ajar sends no mail. Ask its operator for a reset link.")
	}
	email, err := cleanEmail(email)
	if err != nil {
		return err
	}
	if err := s.limits.take(s.Now(), bucket{resetsByClient, network(client)}, bucket{resetsByAccount, email}); err != nil {
		return err
	}
	letter := s.letter(email, "Reset your Ajar password", "To choose a new password, open this link within an hour:",
		"reset", "If you did not ask for it, do nothing. Your password stays as it is.")
	letter.Purpose = store.MailedResetLink
	letter.Life = mailedLife
	return s.Store.MailUser(ctx, letter, s.now())
}

// ResetLink returns a reset link for the operator to hand over.
func (s *Service) ResetLink(ctx context.Context, email string) (string, error) {
	email, err := cleanEmail(email)
	if err != nil {
		return "", err
	}
	user, err := s.Store.UserByEmail(ctx, email)
	if err != nil {
		return "", err
	}
	if user.ID == "" {
		return "", refusal.NotFound("%s has no account; `ajar user list` shows who has", email)
	}
	token, err := s.Store.AddLink(ctx, store.HandedResetLink, user.ID, s.now().Add(handedLife))
	if err != nil {
		return "", err
	}
	return s.link("reset", token), nil
}

// CheckReset returns whose password a link's token would reset. It spends nothing.
func (s *Service) CheckReset(ctx context.Context, token string) (store.User, error) {
	return s.Store.UserByResetLink(ctx, token, s.now())
}

// Reset sets a password, ends the user's sessions and returns a new one. A mailed link also
// verifies the address, and ends the tokens and invitations that the account made while unverified.
func (s *Service) Reset(ctx context.Context, client, token, password string) (Session, error) {
	if _, err := s.CheckReset(ctx, token); err != nil {
		return Session{}, err
	}
	hash, err := hashPassword(ctx, password)
	if err != nil {
		return Session{}, err
	}
	user, err := s.Store.ResetPassword(ctx, token, hash, s.now())
	if err != nil {
		return Session{}, err
	}
	return s.start(ctx, client, user)
}

// AskVerification mails the user a link that proves their address.
func (s *Service) AskVerification(ctx context.Context, user store.User) error {
	switch {
	case !s.CanMail:
		return refusal.Conflict("This Ajar sends no mail, so it cannot verify your address.")
	case user.Verified != 0:
		return refusal.Conflict("%s is verified already.", user.Email)
	}
	if err := s.limits.take(s.Now(), bucket{verifyingsByUser, user.Email}); err != nil {
		return err
	}
	letter := s.letter(user.Email, "Verify your address for Ajar", "To verify your address, open this link within a week:",
		"verify", "If you did not make this account, do nothing.")
	letter.Purpose = store.VerifyLink
	letter.Life = verifyLife
	return s.Store.MailUser(ctx, letter, s.now())
}

// UnsentVerification says why the mail that would verify the user's address has not gone out, if it has not.
func (s *Service) UnsentVerification(ctx context.Context, user store.User) (store.UnsentLetter, error) {
	return s.Store.UnsentVerification(ctx, user.ID)
}

// Verify spends a verification link. The user must be signed in: otherwise the address's
// owner could vouch, with one click, for an account that a stranger made in their name.
func (s *Service) Verify(ctx context.Context, user store.User, token string) error {
	return s.Store.Verify(ctx, user, token, s.now())
}
