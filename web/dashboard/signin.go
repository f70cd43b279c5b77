package dashboard

import (
	"errors"
	"net/url"

	"ajar/internal/refusal"
)

func showSetup(v *visit) error {
	if err := v.Accounts.CheckSetup(v.ctx, v.c.Param("token")); err != nil {
		return err
	}
	return v.show(screen{title: "Set up"}, setupPage(v))
}

func setUp(v *visit) error {
	return v.enter(v.Accounts.Setup(v.ctx, v.c.RealIP(), v.c.Param("token"), v.text("email"), v.posted.Get("password")))
}

func showSignIn(v *visit) error { return v.show(screen{title: "Sign in"}, signInPage(v)) }

func signIn(v *visit) error {
	return v.enter(v.Accounts.SignIn(v.ctx, v.c.RealIP(), v.text("email"), v.posted.Get("password")))
}

func signOut(v *visit) error {
	if err := v.Accounts.SignOut(v.ctx, v.cookie(sessionCookie)); err != nil {
		return err
	}
	v.dropCookie(sessionCookie)
	return v.redirect(v.onward("/sign-in"))
}

func showSignUp(v *visit) error {
	if !v.Accounts.OpenSignUp {
		return refusal.Forbidden("Sign-up is closed here. Ask an owner of your team for an invitation.")
	}
	return v.show(screen{title: "Sign up"}, signUpPage(v))
}

func signUp(v *visit) error {
	return v.enter(v.Accounts.SignUp(v.ctx, v.c.RealIP(), v.text("email"), v.posted.Get("password"), v.text("team")))
}

// beginOIDC is a link and not a form, since the policy lets no form lead to another site.
func beginOIDC(v *visit) error {
	provider, attempt, err := v.Accounts.BeginOIDC(v.ctx)
	if err != nil {
		return err
	}
	v.setCookie(attemptCookie, url.Values{"attempt": {attempt}, "next": {v.c.QueryParam("next")}}.Encode(), attemptLife)
	return v.redirect(provider)
}

func finishOIDC(v *visit) error {
	kept, _ := url.ParseQuery(v.cookie(attemptCookie)) // FinishOIDC refuses what is not an attempt
	v.dropCookie(attemptCookie)
	session, err := v.Accounts.FinishOIDC(v.ctx, v.c.RealIP(), kept.Get("attempt"), v.c.QueryParams())
	if err != nil {
		return err
	}
	v.keep(session)
	return v.redirect(v.within(kept.Get("next")))
}

func showForgot(v *visit) error { return v.show(screen{title: "Forgotten password"}, forgotPage(v)) }

func askReset(v *visit) error {
	if err := v.Accounts.AskReset(v.ctx, v.c.RealIP(), v.text("email")); err != nil {
		return err
	}
	return v.done(v.app("/sign-in"), "If that address has an account, a link to reset its password is on its way.")
}

func showReset(v *visit) error {
	user, err := v.Accounts.CheckReset(v.ctx, v.c.Param("token"))
	if err != nil {
		return err
	}
	return v.show(screen{title: "New password"}, resetPage(v, user.Email))
}

func reset(v *visit) error {
	return v.enter(v.Accounts.Reset(v.ctx, v.c.RealIP(), v.c.Param("token"), v.posted.Get("password")))
}

func showVerify(v *visit) error { return v.show(screen{title: "Verify your address"}, verifyPage(v)) }

func verify(v *visit) error {
	if err := v.Accounts.Verify(v.ctx, v.user, v.c.Param("token")); err != nil {
		return err
	}
	return v.done(v.app(""), "Your address is verified.")
}

func showInvitation(v *visit) error {
	invitation, err := v.Accounts.Invitation(v.ctx, v.c.Param("token"))
	if err == nil {
		err = v.identify()
	}
	if err != nil && !errors.Is(err, errSignedOut) {
		return err
	}
	return v.show(screen{title: "Join " + invitation.Name}, invitationPage(v, invitation))
}

func acceptInvitation(v *visit) error {
	token := v.c.Param("token")
	if err := v.identify(); errors.Is(err, errSignedOut) {
		return v.enter(v.Accounts.Join(v.ctx, v.c.RealIP(), token, v.posted.Get("password")))
	} else if err != nil {
		return err
	}
	joined, err := v.Accounts.Accept(v.ctx, v.user, token)
	if err != nil {
		return err
	}
	return v.done(v.orgLink(joined.Slug), "You have joined "+joined.Name+".")
}
