package account

import (
	"cmp"
	"context"
	"fmt"

	"ajar/fleet"
	"ajar/internal/refusal"
	"ajar/store"
)

// Invited is a new invitation. Its Link is never shown again.
type Invited struct {
	store.Invitation
	Link string
	// Mailed says that a link is also on its way by mail.
	Mailed bool
}

// Invite lets an owner offer a role. It replaces any open invitation to that address.
func (s *Service) Invite(ctx context.Context, client string, a Access, email string, role store.Role) (Invited, error) {
	email, err := cleanEmail(email)
	if err := cmp.Or(a.need(store.Owner), err, checkRole(role)); err != nil {
		return Invited{}, err
	}
	if err := s.limits.take(s.Now(), bucket{invitesByClient, network(client)}, bucket{invitesByMaker, cmp.Or(string(a.User), a.Slug)}); err != nil {
		return Invited{}, err
	}
	inviter, err := s.verifiedInviter(ctx, a)
	if err != nil {
		return Invited{}, err
	}
	invitation := store.Invitation{Membership: a.Membership, Email: email, Maker: a.User, Expires: s.now().Add(InvitationLifetime)}
	invitation.Role = role
	token, err := s.audited(a, "invitation.add", email+" as "+role.String()).AddInvitation(ctx, &invitation, s.now())
	if err != nil {
		return Invited{}, err
	}
	invited := Invited{Invitation: invitation, Link: s.link("invite", token), Mailed: s.CanMail && inviter != ""}
	if !invited.Mailed {
		return invited, nil
	}
	// It gives the slug, not the name, which could be any message at all.
	letter := s.letter(email, "You are invited to "+a.Slug+" on Ajar",
		fmt.Sprintf("%s invites you to %s on Ajar, as %s. To accept, open this link by %s:", inviter, a.Slug, role, fleet.Clock(invitation.Expires.Time())),
		"invite", "If you do not want to join, do nothing.")
	letter.Life = InvitationLifetime
	return invited, s.Store.MailInvitation(ctx, invitation, letter, s.now())
}

// verifiedInviter names the inviter, or is empty for one who may not have mail sent.
func (s *Service) verifiedInviter(ctx context.Context, a Access) (string, error) {
	if a.User == "" {
		return "The operator", nil
	}
	member, err := s.member(ctx, a, a.User)
	if !member.Verified {
		return "", err
	}
	return member.Email, nil
}

// Invitations lists the open invitations, to an owner.
func (s *Service) Invitations(ctx context.Context, a Access) ([]store.Invitation, error) {
	if err := a.need(store.Owner); err != nil {
		return nil, err
	}
	return s.Store.Invitations(ctx, a.Org, s.now())
}

// RevokeInvitation lets an owner withdraw an invitation.
func (s *Service) RevokeInvitation(ctx context.Context, a Access, id string) error {
	all, err := s.Invitations(ctx, a)
	invitation, err := find(all, err, store.ErrNoInvitation, func(i store.Invitation) bool { return i.ID == id })
	if err != nil {
		return err
	}
	return s.audited(a, "invitation.revoke", invitation.Email).DeleteInvitation(ctx, invitation)
}

// Invitation returns what a link's token offers. It spends nothing.
func (s *Service) Invitation(ctx context.Context, token string) (store.Invitation, error) {
	return s.Store.InvitationByLink(ctx, token, s.now())
}

// Accept gives the signed-in user what an invitation to their address offers.
func (s *Service) Accept(ctx context.Context, user store.User, token string) (store.Membership, error) {
	invitation, err := s.Invitation(ctx, token)
	if err != nil {
		return store.Membership{}, err
	}
	if invitation.Email != user.Email {
		return store.Membership{}, refusal.Forbidden("This invitation is for %s, and you are signed in as %s.", invitation.Email, user.Email)
	}
	return invitation.Membership, s.joining(invitation).Accept(ctx, invitation, user.ID, s.now())
}

// Join accepts an invitation with a new account, and signs it in. The inviter has the
// link too, so it does not verify the address.
func (s *Service) Join(ctx context.Context, client, token, password string) (Session, error) {
	invitation, err := s.Invitation(ctx, token)
	if err != nil {
		return Session{}, err
	}
	return s.enrol(ctx, client, password, func(hash string) (store.User, error) {
		return s.joining(invitation).Join(ctx, invitation, hash, s.now())
	})
}

func (s *Service) joining(i store.Invitation) *store.Store {
	return s.audited(Access{Membership: i.Membership, Actor: i.Email}, "member.join", i.Email+" as "+i.Role.String())
}
