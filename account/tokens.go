package account

import (
	"cmp"
	"context"

	"ajar/internal/refusal"
	"ajar/store"
)

// mayKeepTokens admits editors, but of tokens only an owner's: a leaked deploy token
// must not be able to outlive its revocation by making another.
func (a Access) mayKeepTokens() error {
	if a.byToken {
		return a.need(store.Owner)
	}
	return a.need(store.Editor)
}

// AddToken lets an editor or an owner make an API token of no higher role than their
// own. The secret is never shown again.
func (s *Service) AddToken(ctx context.Context, a Access, name string, role store.Role) (token store.Token, secret string, err error) {
	name, err = cleanName("token", name)
	if err := cmp.Or(a.mayKeepTokens(), err, checkRole(role)); err != nil {
		return token, "", err
	}
	if role > a.Role {
		return token, "", refusal.Forbidden("A token cannot outrank its maker, and your role is %s.", a.Role)
	}
	token = store.Token{Name: name, In: a.Membership, Maker: a.User, Added: s.now()}
	token.In.Role = role
	secret, err = s.audited(a, "token.add", name+" as "+role.String()).AddToken(ctx, &token)
	if err != nil {
		return store.Token{}, "", err
	}
	return token, secret, nil
}

// Tokens lists the organisation's API tokens, to an editor or an owner.
func (s *Service) Tokens(ctx context.Context, a Access) ([]store.Token, error) {
	if err := a.mayKeepTokens(); err != nil {
		return nil, err
	}
	return s.Store.Tokens(ctx, a.Org)
}

// MayRevoke reports whether the token is theirs to revoke: any for an owner, and their own for an editor.
func (a Access) MayRevoke(token store.Token) bool {
	return a.Role == store.Owner || token.Maker == a.User
}

// RevokeToken ends an API token at once.
func (s *Service) RevokeToken(ctx context.Context, a Access, id string) error {
	all, err := s.Tokens(ctx, a)
	token, err := find(all, err, store.ErrNoToken, func(t store.Token) bool { return t.ID == id })
	if err != nil {
		return err
	}
	if !a.MayRevoke(token) {
		return refusal.Forbidden("Only an owner can revoke somebody else's token.")
	}
	return s.audited(a, "token.revoke", token.Name).DeleteToken(ctx, a.Org, id)
}
