package api

import (
	"context"
	"time"

	"ajar/account"
	"ajar/store"
)

func (r routes) people() {
	answer(r, operation("list-members", "GET /members", "List the members"), caller.listMembers)
	act(r, operation("set-role", "PATCH /members/{id}", "Change a member's role"), caller.setRole)
	act(r, operation("remove-member", "DELETE /members/{id}", "Remove a member, with the tokens and invitations that they made"), caller.removeMember)
	answer(r, operation("list-invitations", "GET /invitations", "List the open invitations"), caller.listInvitations)
	answer(r, creating(operation("invite", "POST /invitations", "Invite somebody, and get the link once")), caller.invite)
	act(r, operation("revoke-invitation", "DELETE /invitations/{id}", "Withdraw an invitation"), caller.revokeInvitation)
	answer(r, operation("list-tokens", "GET /tokens", "List the API tokens"), caller.listTokens)
	answer(r, creating(operation("add-token", "POST /tokens", "Make an API token, and get its secret once")), caller.addToken)
	act(r, operation("revoke-token", "DELETE /tokens/{id}", "Revoke an API token"), caller.revokeToken)
}

// Ranked is whatever has a role.
type Ranked struct {
	Role string `json:"role" enum:"viewer,editor,owner"`
}

func (r Ranked) role() store.Role {
	role, _ := account.ParseRole(r.Role) // the schema has been checked, and the service refuses zero
	return role
}

// Member is a user in the organisation.
type Member struct {
	ID       store.UserID `json:"id"`
	Email    string       `json:"email"`
	Verified bool         `json:"verified"`
	Ranked
	AddedAt time.Time `json:"added_at"`
}

func (c caller) listMembers(ctx context.Context, in *Paging) (List[Member], error) {
	all, err := c.accounts.Members(ctx, c.access)
	if err != nil {
		return List[Member]{}, err
	}
	return pageOf(in, all, func(m store.Member) string { return m.Email }, func(m store.Member) Member {
		return Member{m.User, m.Email, m.Verified, Ranked{m.Role.String()}, m.Added.Time()}
	})
}

// NewRole changes a member's role.
type NewRole struct {
	Ranked
	Was string `json:"was,omitempty" enum:"viewer,editor,owner" doc:"The role that was read. If the member has another by now, the answer is 409."`
}

type roleInput struct {
	ID   string `path:"id"`
	Body NewRole
}

func (c caller) setRole(ctx context.Context, in *roleInput) error {
	return c.accounts.ReplaceRole(ctx, c.access, store.UserID(in.ID), Ranked{in.Body.Was}.role(), in.Body.role())
}

func (c caller) removeMember(ctx context.Context, in *byID) error {
	return c.accounts.RemoveMember(ctx, c.access, store.UserID(in.ID))
}

// NewInvitation offers a role.
type NewInvitation struct {
	Email string `json:"email"`
	Ranked
}

// Invitation is an open invitation.
type Invitation struct {
	ID string `json:"id"`
	NewInvitation
	ExpiresAt   time.Time `json:"expires_at"`
	MailProblem string    `json:"mail_problem,omitempty" doc:"Why its mail has not gone out."`
}

// Invited is an invitation that has just been made.
type Invited struct {
	Invitation
	Link   string `json:"link" doc:"It is shown only now."`
	Mailed bool   `json:"mailed" doc:"A link is also on its way by mail."`
}

func showInvitation(i store.Invitation) Invitation {
	return Invitation{i.ID, NewInvitation{i.Email, Ranked{i.Role.String()}}, i.Expires.Time(), i.Unsent.Problem}
}

func (c caller) listInvitations(ctx context.Context, in *Paging) (List[Invitation], error) {
	all, err := c.accounts.Invitations(ctx, c.access)
	if err != nil {
		return List[Invitation]{}, err
	}
	return pageOf(in, all, func(i store.Invitation) string { return i.Email }, showInvitation)
}

func (c caller) invite(ctx context.Context, in *struct{ Body NewInvitation }) (Invited, error) {
	invited, err := c.accounts.Invite(ctx, c.address, c.access, in.Body.Email, in.Body.role())
	return Invited{showInvitation(invited.Invitation), invited.Link, invited.Mailed}, err
}

func (c caller) revokeInvitation(ctx context.Context, in *byID) error {
	return c.accounts.RevokeInvitation(ctx, c.access, in.ID)
}

// NewToken asks for an API token.
type NewToken struct {
	Name string `json:"name"`
	Ranked
}

// Token is an API token, without its secret.
type Token struct {
	ID string `json:"id"`
	NewToken
	MadeBy  string    `json:"made_by,omitempty" doc:"The member whose role it cannot outrank. The operator's tokens have none."`
	AddedAt time.Time `json:"added_at"`
}

// MadeToken is a token that has just been made.
type MadeToken struct {
	Token
	Secret string `json:"secret" doc:"It is shown only now."`
}

func showToken(t store.Token) Token {
	return Token{t.ID, NewToken{t.Name, Ranked{t.In.Role.String()}}, t.MakerEmail, t.Added.Time()}
}

func (c caller) listTokens(ctx context.Context, in *Paging) (List[Token], error) {
	all, err := c.accounts.Tokens(ctx, c.access)
	if err != nil {
		return List[Token]{}, err
	}
	return pageOf(in, all, func(t store.Token) string { return oldestFirst(t.Added, t.ID) }, showToken)
}

func (c caller) addToken(ctx context.Context, in *struct{ Body NewToken }) (MadeToken, error) {
	token, secret, err := c.accounts.AddToken(ctx, c.access, in.Body.Name, in.Body.role())
	return MadeToken{showToken(token), secret}, err
}

func (c caller) revokeToken(ctx context.Context, in *byID) error {
	return c.accounts.RevokeToken(ctx, c.access, in.ID)
}
