package dashboard

// land leads to the user's oldest organisation, or to where they can make one.
func land(v *visit) error {
	if len(v.orgs) == 0 {
		return v.redirect(v.app("/account"))
	}
	return v.redirect(v.orgLink(v.orgs[0].Slug))
}

func showAccount(v *visit) error {
	verification, err := v.Accounts.UnsentVerification(v.ctx, v.user)
	if err != nil {
		return err
	}
	return v.show(screen{title: "Your account", section: "/account"}, accountPage(v, verification))
}

func changePassword(v *visit) error {
	session, err := v.Accounts.ChangePassword(v.ctx, v.c.RealIP(), v.user, v.posted.Get("current"), v.posted.Get("password"))
	if err != nil {
		return err
	}
	v.keep(session)
	return v.done(v.app("/account"), "Your password is changed, and you are signed out everywhere else.")
}

func askVerification(v *visit) error {
	if err := v.Accounts.AskVerification(v.ctx, v.user); err != nil {
		return err
	}
	return v.done(v.app("/account"), "A link is on its way to "+v.user.Email+".")
}

func addOrg(v *visit) error {
	org, err := v.Accounts.AddOrg(v.ctx, v.user, v.text("team"))
	if err != nil {
		return err
	}
	return v.redirect(v.orgLink(org.Slug))
}

func leave(v *visit) error {
	access, err := v.Accounts.AsMember(v.ctx, v.user, v.c.Param("org"))
	if err == nil {
		err = v.Accounts.Leave(v.ctx, access)
	}
	if err != nil {
		return err
	}
	return v.done(v.app("/account"), "You have left "+access.Name+".")
}

func deleteAccount(v *visit) error {
	if err := v.Accounts.DeleteAccount(v.ctx, v.c.RealIP(), v.user, v.posted.Get("password")); err != nil {
		return err
	}
	v.dropCookie(sessionCookie)
	return v.done(v.app("/sign-in"), "Your account is deleted.")
}
