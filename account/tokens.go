package account

import (
	"cmp"
	"context"
	"slices"

	"ajar/internal/refusal"
	"ajar/store"
)

// maxTokens is how many API tokens an organisation may have.
const maxTokens = 100

// checkTokenAdmin admits editors, but of tokens only an owner's: a leaked deploy token
// must not be able to outlive its revocation by making another.
func (a Access) checkTokenAdmin() error {
	if a.byToken {
		return a.need(store.Owner)
	}
	return a.need(store.Editor)
}

// AddToken lets an editor or an owner make an API token of no higher role than their
// own. The secret is never shown again.
func (s *Service) AddToken(
	ctx context.Context, a Access, name string, role store.Role,
) (token store.Token, secret string, err error) {
	name, err = cleanName("token", name)
	if err := cmp.Or(a.checkTokenAdmin(), err, checkRole(role)); err != nil {
		return token, "", err
	}
	if role > a.Role {
		return token, "", refusal.Forbidden("A token cannot outrank its maker, and your role is %s.", a.Role)
	}
	err = s.edit(ctx, "making a token", func(tx transaction) error {
		maker, err := tx.recheck(a, role)
		if err != nil {
			return err
		}
		if len(tx.Tokens(a.Org)) >= maxTokens {
			return refusal.Forbidden("There are %d tokens, which is the most. Revoke one first.", maxTokens)
		}
		token = store.Token{Name: name, In: a.Membership, Maker: a.User, MakerEmail: maker.Email, Added: tx.now}
		token.In.Role = role
		secret = tx.AddToken(&token)
		tx.audit(a.Org, a.Actor, "token.add", withRole(name, role))
		return nil
	})
	if err != nil {
		return store.Token{}, "", err
	}
	return token, secret, nil
}

// Tokens lists the organisation's API tokens, to an editor or an owner.
func (s *Service) Tokens(ctx context.Context, a Access) ([]store.Token, error) {
	if err := a.checkTokenAdmin(); err != nil {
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
	if err := a.checkTokenAdmin(); err != nil {
		return err
	}
	return s.edit(ctx, "revoking a token", func(tx transaction) error {
		tokens := tx.Tokens(a.Org)
		i := slices.IndexFunc(tokens, func(t store.Token) bool { return t.ID == id })
		if i < 0 {
			return refusal.NotFound("There is no such token.")
		}
		if !a.MayRevoke(tokens[i]) {
			return refusal.Forbidden("Only an owner can revoke somebody else's token.")
		}
		tx.DeleteToken(id)
		tx.audit(a.Org, a.Actor, "token.revoke", tokens[i].Name)
		return nil
	})
}
