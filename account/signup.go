package account

import (
	"cmp"
	"context"
	"slices"

	"ajar/internal/refusal"
	"ajar/store"
)

// SetupLink returns a link that makes the operator's account, or "" once there is one.
func (s *Service) SetupLink(ctx context.Context) (string, error) {
	if has, err := s.Store.HasOperator(ctx); has || err != nil {
		return "", err
	}
	token, err := s.Store.AddLink(ctx, store.SetupLink, "", s.now().Add(setupLife))
	if err != nil {
		return "", err
	}
	return s.link("setup", token), nil
}

// CheckSetup refuses the token of a setup link that would not work. It spends nothing.
func (s *Service) CheckSetup(ctx context.Context, token string) error {
	return s.Store.CheckSetup(ctx, token, s.now())
}

// Setup makes the operator's account, which owns store.Operator, and signs it in.
func (s *Service) Setup(ctx context.Context, client, token, email, password string) (Session, error) {
	email, err := cleanEmail(email)
	if err := cmp.Or(s.CheckSetup(ctx, token), err); err != nil {
		return Session{}, err
	}
	hash, err := hashPassword(ctx, password)
	if err != nil {
		return Session{}, err
	}
	entry := store.Entry{Org: store.Operator, At: s.now(), Actor: email, Action: "member.join", Subject: email + " as owner"}
	user, err := s.Store.Audited(entry).Setup(ctx, token, store.Newcomer{Email: email, PasswordHash: hash}, s.now())
	if err != nil {
		return Session{}, err
	}
	return s.start(ctx, client, user)
}

// SignUp makes an account and its organisation, signs it in, and mails a link to verify the address.
func (s *Service) SignUp(ctx context.Context, client, email, password, team string) (Session, error) {
	if !s.OpenSignUp {
		return Session{}, refusal.Forbidden("Sign-up is closed. Ask for an invitation.")
	}
	email, badEmail := cleanEmail(email)
	team, badTeam := cleanName("team", team)
	if err := cmp.Or(badEmail, badTeam); err != nil {
		return Session{}, err
	}
	return s.enrol(ctx, client, password, func(hash string) (store.User, error) {
		return s.Store.SignUp(ctx, store.Newcomer{Email: email, PasswordHash: hash}, team, s.now())
	})
}

// enrol is what every new account with an unproved address goes through.
func (s *Service) enrol(ctx context.Context, client, password string, add func(hash string) (store.User, error)) (Session, error) {
	if err := checkPassword(password); err != nil {
		return Session{}, err
	}
	if err := s.limits.take(s.Now(), bucket{signUpsByClient, network(client)}); err != nil {
		return Session{}, err
	}
	hash, err := hashPassword(ctx, password)
	if err != nil {
		return Session{}, err
	}
	user, err := add(hash)
	if err != nil {
		return Session{}, err
	}
	_ = s.AskVerification(ctx, user) // with no mail or too much of it, the account works unverified
	return s.start(ctx, client, user)
}

// AddOperatorsOrg makes an organisation for the operator. With an owner's address, it
// also returns the link that invites them.
func (s *Service) AddOperatorsOrg(ctx context.Context, name, owner string) (slug, link string, err error) {
	name, err = cleanName("organisation", name)
	if err == nil && owner != "" {
		_, err = cleanEmail(owner)
	}
	if err != nil {
		return "", "", err
	}
	slug = store.Slug(name)
	id, err := s.Store.AddOrg(ctx, slug, name)
	if err != nil || owner == "" {
		return slug, "", err
	}
	invited, err := s.Invite(ctx, "", asOperator(id, slug), owner, store.Owner)
	return slug, invited.Link, err
}

// MayAddOrg reports whether a member of these organisations may make another.
// While sign-up is closed, only the operator may.
func (s *Service) MayAddOrg(memberships []store.Membership) bool {
	return s.OpenSignUp || slices.ContainsFunc(memberships, func(m store.Membership) bool { return m.Org == store.Operator && m.Role == store.Owner })
}

// AddOrg makes an organisation that the user owns.
func (s *Service) AddOrg(ctx context.Context, user store.User, team string) (store.Membership, error) {
	memberships, err := s.Orgs(ctx, user)
	if err != nil {
		return store.Membership{}, err
	}
	if !s.MayAddOrg(memberships) {
		return store.Membership{}, refusal.Forbidden("Only the operator makes organisations here.")
	}
	team, err = cleanName("team", team)
	if err != nil {
		return store.Membership{}, err
	}
	return s.Store.Found(ctx, user, team, s.now())
}
