package dashboard

import (
	"ajar/account"
	"ajar/store"
)

func showMembers(v *visit) error {
	members, err := v.Accounts.Members(v.ctx, v.access)
	var invitations []store.Invitation
	if err == nil && v.isOwner() {
		invitations, err = v.Accounts.Invitations(v.ctx, v.access)
	}
	if err != nil {
		return err
	}
	return v.show(screen{title: "Members", section: "/members"}, membersPage(v, members, invitations))
}

func invite(v *visit) error {
	role, err := account.ParseRole(v.text("role"))
	if err != nil {
		return err
	}
	invited, err := v.Accounts.Invite(v.ctx, v.c.RealIP(), v.access, v.text("email"), role)
	if err != nil {
		return err
	}
	v.secret = &secret{"The invitation for " + invited.Email, "Ajar has not mailed it, so send them this link yourself. It works once, within a week.", invited.Link}
	if invited.Mailed {
		v.secret.advice = "A link is on its way to them by mail, or you can send them this one. It works once, within a week."
	}
	return v.display(showMembers)
}

func revokeInvitation(v *visit) error {
	if err := v.Accounts.RevokeInvitation(v.ctx, v.access, v.c.Param("id")); err != nil {
		return err
	}
	return v.done(v.link("/members"), "The invitation is withdrawn.")
}

func setRole(v *visit) error {
	role, err := account.ParseRole(v.text("role"))
	if err == nil {
		seen, _ := account.ParseRole(v.text("was")) // zero expects no role in particular
		err = v.Accounts.ReplaceRole(v.ctx, v.access, store.UserID(v.c.Param("id")), seen, role)
	}
	if err != nil {
		return err
	}
	return v.done(v.link("/members"), "The role is now "+role.String()+".")
}

func removeMember(v *visit) error {
	if err := v.Accounts.RemoveMember(v.ctx, v.access, store.UserID(v.c.Param("id"))); err != nil {
		return err
	}
	return v.done(v.link("/members"), "The member is removed.")
}

func showTokens(v *visit) error {
	tokens, err := v.Accounts.Tokens(v.ctx, v.access)
	if err != nil {
		return err
	}
	return v.show(screen{title: "API tokens", section: "/tokens"}, tokensPage(v, tokens))
}

func addToken(v *visit) error {
	role, err := account.ParseRole(v.text("role"))
	if err != nil {
		return err
	}
	token, value, err := v.Accounts.AddToken(v.ctx, v.access, v.text("name"), role)
	if err != nil {
		return err
	}
	v.secret = &secret{"The token " + token.Name, "Copy it now. Ajar keeps only its hash, and cannot show it again.", value}
	return v.display(showTokens)
}

func revokeToken(v *visit) error {
	if err := v.Accounts.RevokeToken(v.ctx, v.access, v.c.Param("id")); err != nil {
		return err
	}
	return v.done(v.link("/tokens"), "The token is revoked.")
}
