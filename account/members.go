package account

import (
	"cmp"
	"context"

	"ajar/store"
)

// Members lists the organisation's members, to any of them.
func (s *Service) Members(ctx context.Context, a Access) ([]store.Member, error) {
	if err := a.need(store.Viewer); err != nil {
		return nil, err
	}
	return s.Store.Members(ctx, a.Org)
}

func (s *Service) member(ctx context.Context, a Access, user store.UserID) (store.Member, error) {
	members, err := s.Store.Members(ctx, a.Org)
	return find(members, err, store.ErrNoMember, func(m store.Member) bool { return m.User == user })
}

// ReplaceRole lets an owner change a member's role. Tokens that the member made come down with it.
// The member must still have the role that the owner saw. With zero, any will do.
func (s *Service) ReplaceRole(ctx context.Context, a Access, user store.UserID, seen, role store.Role) error {
	member, err := s.member(ctx, a, user)
	if err := cmp.Or(a.need(store.Owner), checkRole(role), err); err != nil {
		return err
	}
	return s.audited(a, "member.role", member.Email+" as "+role.String()).ReplaceRole(ctx, a.Org, user, seen, role)
}

// RemoveMember lets an owner remove a member, with the tokens and invitations that they made.
func (s *Service) RemoveMember(ctx context.Context, a Access, user store.UserID) error {
	member, err := s.member(ctx, a, user)
	if err := cmp.Or(a.need(store.Owner), err); err != nil {
		return err
	}
	return s.audited(a, "member.remove", member.Email).SetRole(ctx, a.Org, user, 0)
}

// Leave removes the member whose access AsMember gave.
func (s *Service) Leave(ctx context.Context, a Access) error {
	return s.audited(a, "member.leave", a.Actor).SetRole(ctx, a.Org, a.User, 0)
}
