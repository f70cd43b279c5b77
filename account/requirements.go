package account

import (
	"context"
	"errors"
	"slices"

	"ajar/internal/refusal"
	"ajar/internal/xslices"
	"ajar/store"
)

// ErrFactorRequired is the cause of a refusal to a member who lacks the second factor that their organisation requires.
var ErrFactorRequired = errors.New("requires a second factor")

var errSingleSignOnOnly = refusal.Forbidden("Passwords are turned off here. Use single sign-on.")

// RequiresSingleSignOn reports whether the operator has turned passwords off.
func (s *Service) RequiresSingleSignOn() bool { return s.OIDC != nil && s.OIDC.Required }

// UsesPassword reports whether a user has a password that works.
func (s *Service) UsesPassword(user store.User) bool {
	return user.PasswordHash != "" && !s.RequiresSingleSignOn()
}

func (s *Service) checkPasswordsWork() error {
	if s.RequiresSingleSignOn() {
		return errSingleSignOnOnly
	}
	return nil
}

// admits reports whether a session meets the operator's requirement, which may be newer than it is.
func (s *Service) admits(session store.Session) bool {
	return !s.RequiresSingleSignOn() ||
		session.Issuer == s.OIDC.Issuer && s.now().Sub(session.Added) < s.sessionLifetime()
}

// RequiringFactor picks the organisations that require a second factor.
func RequiringFactor(memberships []store.Membership) []store.Membership {
	return xslices.Filter(memberships, func(m store.Membership) bool { return m.RequiresFactor })
}

func checkFactor(user store.User, in store.Membership) error {
	if in.RequiresFactor && !user.HasFactor {
		return refusal.Forbidden("%s %w, and %s has none.", in.Name, ErrFactorRequired, user.Email)
	}
	return nil
}

// OpenOrgs lists those of a user's organisations whose requirements they meet.
func (s *Service) OpenOrgs(ctx context.Context, user store.User) ([]store.Membership, error) {
	memberships, err := s.Orgs(ctx, user)
	return slices.DeleteFunc(memberships, func(m store.Membership) bool { return checkFactor(user, m) != nil }), err
}

// suspension says why a token is held back, if it is. That lasts while its maker could not get in
// themselves, since it may have been made by somebody who had only their password.
func (s *Service) suspension(tx transaction, token store.Token) string {
	switch {
	case token.Maker == "":
		return ""
	case token.LacksFactor:
		return "The organisation requires a second factor. " +
			"This token works again once its maker, " + token.MakerEmail + ", has added one."
	case s.RequiresSingleSignOn() && !tx.HasIdentity(token.Maker, s.OIDC.Issuer):
		return "This Ajar requires single sign-on. " +
			"This token works again once its maker, " + token.MakerEmail + ", has signed in that way."
	}
	return ""
}

// checkMaker asks the database only while single sign-on is required.
func (s *Service) checkMaker(ctx context.Context, token store.Token) error {
	return s.read(ctx, "reading a token's maker", func(tx transaction) error {
		if reason := s.suspension(tx, token); reason != "" {
			return refusal.SignedOut("%s", reason)
		}
		return nil
	})
}

// RequiresFactor tells any member whether the organisation requires a second factor.
func (s *Service) RequiresFactor(ctx context.Context, a Access) (bool, error) {
	if err := a.need(store.Viewer); err != nil {
		return false, err
	}
	return s.Store.RequiresFactor(ctx, a.Org)
}

// RequireFactor lets an owner require a second factor of every member, or stop. They need one themselves first.
func (s *Service) RequireFactor(ctx context.Context, a Access, required bool) error {
	if err := a.need(store.Owner); err != nil {
		return err
	}
	return s.edit(ctx, "changing what members need", func(tx transaction) error {
		owner, err := tx.recheck(a, store.Owner)
		if err != nil || tx.RequiresFactor(a.Org) == required {
			return err
		}
		if required && a.User != "" && !owner.HasFactor {
			return refusal.Conflict("%s has no second factor, and would be shut out. Add one first.", owner.Email)
		}
		tx.SetRequiresFactor(a.Org, required)
		action := "org.factor.optional"
		if required {
			action = "org.factor.require"
		}
		tx.audit(a.Org, a.Actor, action, a.Slug)
		return nil
	})
}
