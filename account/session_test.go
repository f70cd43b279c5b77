package account_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"path"
	"strings"
	"testing"
	"time"

	"ajar/account"
	"ajar/store"
)

func TestTheFirstStartsLinkWorksOnce(t *testing.T) {
	r := newRig(t)
	ctx := t.Context()
	squatter, _ := r.signUp("op@example.com", "squat")
	link := must(r.SetupLink(ctx))
	second := must(r.SetupLink(ctx))
	equal(t, "the link", strings.HasPrefix(link, "https://ajar.test/app/setup/"), true)
	r.gives(404, errorOf(r.Setup(ctx, home, "GUESS", "op@example.com", password)))
	r.gives(422, errorOf(r.Setup(ctx, home, path.Base(link), "op@example.com", "short")))

	session := must(r.Setup(ctx, home, path.Base(link), "op@example.com", "the operator's own"))
	equal(t, "the role", must(r.AsMember(ctx, session.User, store.OperatorSlug)).Role, store.Owner)
	equal(t, "verified", session.User.Verified != 0, true)
	r.gives(401, errorOf(r.User(ctx, squatter.Token)))
	r.gives(404, r.CheckSetup(ctx, path.Base(link)))
	r.gives(404, errorOf(r.Setup(ctx, home, path.Base(second), "eve@example.com", password)))
	equal(t, "the next start's link", must(r.SetupLink(ctx)), "")
}

func TestSignUp(t *testing.T) {
	r := newRig(t)
	ctx := t.Context()
	ann, _ := r.signUp(" Ann <Ann@Example.com>\n", "  The  Shop ")
	equal(t, "the organisation", fmt.Sprint(must(r.Orgs(ctx, ann.User))), "[{2 the-shop The Shop owner}]")
	bob, _ := r.signUp("bob@example.com", "The Shop")
	equal(t, "a taken slug gets a suffix", strings.HasPrefix(must(r.Orgs(ctx, bob.User))[0].Slug, "the-shop-"), true)
	r.gives(404, errorOf(r.AsMember(ctx, bob.User, "the-shop")))

	r.gives(409, errorOf(r.SignUp(ctx, home, "ann@example.com", password, "Again")))
	for _, bad := range [][3]string{
		{"nobody", password, "A"}, {"a@example.com, b@example.com", password, "A"}, {`"a b"@example.com`, password, "A"}, {"\u212a@example.com", password, "A"},
		{"a@example.com", "123456789", "A"}, {"a@example.com", strings.Repeat("a", 257), "A"},
		{"a@example.com", password, " "}, {"a@example.com", password, "A\x00"}, {"a@example.com", password, strings.Repeat("A", 61)},
	} {
		r.gives(422, errorOf(r.SignUp(ctx, home, bad[0], bad[1], bad[2])))
	}
	equal(t, "organisations", len(must(r.Store.Orgs(ctx))), 3)

	r.OpenSignUp = false
	r.gives(403, errorOf(r.SignUp(ctx, home, "cat@example.com", password, "Cat")))
	r.gives(403, errorOf(r.AddOrg(ctx, ann.User, "Second")))
}

func TestSessions(t *testing.T) {
	r := newRig(t)
	ctx := t.Context()
	first, _ := r.signUp("ann@example.com", "shop")
	wrong := errorOf(r.SignIn(ctx, home, "ann@example.com", "not the password"))
	unknown := errorOf(r.SignIn(ctx, home, "who@example.com", password))
	r.gives(401, wrong)
	equal(t, "the answer for an unknown address", unknown.Error(), wrong.Error())

	second := must(r.SignIn(ctx, home, "ANN@example.com ", password))
	r.gives(0, r.SignOut(ctx, second.Token))
	r.gives(401, errorOf(r.User(ctx, second.Token)))
	r.gives(403, errorOf(r.ChangePassword(ctx, home, first.User, "not the password", "caf\u00e9 au lait")))
	third := must(r.ChangePassword(ctx, home, first.User, password, "caf\u00e9 au lait"))
	r.gives(401, errorOf(r.User(ctx, first.Token)))
	r.gives(401, errorOf(r.SignIn(ctx, home, "ann@example.com", password)))
	r.gives(0, errorOf(r.SignIn(ctx, home, "ann@example.com", "cafe\u0301 au lait")))

	r.wait(account.SessionLifetime - time.Second)
	r.gives(0, errorOf(r.User(ctx, third.Token)))
	r.wait(time.Second)
	r.gives(401, errorOf(r.User(ctx, third.Token)))
}

func TestGuessesRunOutButNeverLockTheUserOut(t *testing.T) {
	r := newRig(t)
	ctx := t.Context()
	r.signUp("ann@example.com", "shop")
	guess := func(client string) error { return errorOf(r.SignIn(ctx, client, "ann@example.com", "guess")) }
	for i := range 8 {
		r.gives(401, guess(fmt.Sprintf("2001:db8::%d", i+1)))
	}
	r.gives(429, errorOf(r.SignIn(ctx, "2001:db8::ffff", "ann@example.com", password)))
	r.gives(0, errorOf(r.SignIn(ctx, "203.0.113.1", "ann@example.com", password)))

	for i := range 22 {
		r.gives(401, guess(fmt.Sprintf("2001:db8:%d::1", i+1)))
	}
	r.gives(429, guess(elsewhere))
	r.gives(0, errorOf(r.SignIn(ctx, home, "ann@example.com", password)))
	r.gives(0, r.AskReset(ctx, elsewhere, "ann@example.com"))
	r.gives(0, errorOf(r.Reset(ctx, elsewhere, r.mailed("ann@example.com", "reset"), password)))
	r.wait(2 * time.Minute)
	r.gives(401, guess("2001:db8::1"))
}

func TestOneClientCannotSignUpWithoutEnd(t *testing.T) {
	r := newRig(t)
	r.CanMail = false
	for i := range 10 {
		must(r.SignUp(t.Context(), home, fmt.Sprint(i, "@example.com"), password, "Team"))
	}
	r.gives(429, errorOf(r.SignUp(t.Context(), "::ffff:"+home, "more@example.com", password, "Team")))
	r.gives(0, errorOf(r.SignUp(t.Context(), elsewhere, "more@example.com", password, "Team")))
}

func TestResetByMail(t *testing.T) {
	r := newRig(t)
	ctx := t.Context()
	ann, access := r.owner("ann@example.com", "shop")
	token := r.token(access, store.Editor)
	old := must(r.SignIn(ctx, home, ann.Email, password))
	var links []string
	for range 3 {
		r.gives(0, r.AskReset(ctx, elsewhere, "who@example.com"))
		r.gives(0, r.AskReset(ctx, elsewhere, ann.Email))
		links = append(links, r.mailed(ann.Email, "reset"))
	}
	r.gives(429, r.AskReset(ctx, home, ann.Email))
	r.gives(429, r.AskReset(ctx, home, "who@example.com"))

	r.gives(0, errorOf(r.Reset(ctx, home, links[0], "a new password")))
	r.gives(401, errorOf(r.User(ctx, old.Token)))
	r.gives(0, errorOf(r.AsToken(ctx, token)))
	for _, link := range links {
		r.gives(404, errorOf(r.Reset(ctx, home, link, password)))
	}

	r.wait(time.Hour)
	r.gives(0, r.AskReset(ctx, home, ann.Email))
	late := r.mailed(ann.Email, "reset")
	r.wait(time.Hour)
	r.gives(404, errorOf(r.CheckReset(ctx, late)))
}

func TestAHandedResetLinkProvesNoAddress(t *testing.T) {
	r := newRig(t)
	ctx := t.Context()
	_, verify := r.signUp("ann@example.com", "shop")
	r.gives(404, errorOf(r.Reset(ctx, home, verify, password)))
	r.gives(404, errorOf(r.ResetLink(ctx, "who@example.com")))
	session := must(r.Reset(ctx, home, path.Base(must(r.ResetLink(ctx, "ann@example.com"))), "a new password"))
	equal(t, "verified", session.User.Verified, 0)
}

func TestAnAddressesOwnerTakesItBackFromAStranger(t *testing.T) {
	r := newRig(t)
	ctx := t.Context()
	stranger, verify := r.signUp("ann@example.com", "squat")
	access := must(r.AsMember(ctx, stranger.User, "squat"))
	token := r.token(access, store.Owner)
	invited := must(r.Invite(ctx, home, access, "eve@example.com", store.Owner))
	equal(t, "an unverified inviter's link was mailed", invited.Mailed, false)
	bob, _ := r.signUp("bob@example.com", "other")
	r.gives(403, r.Verify(ctx, bob.User, verify))

	r.gives(0, r.AskReset(ctx, elsewhere, "ann@example.com"))
	ann := must(r.Reset(ctx, elsewhere, r.mailed("ann@example.com", "reset"), "ann's own password"))
	equal(t, "verified", ann.User.Verified != 0, true)
	r.gives(401, errorOf(r.User(ctx, stranger.Token)))
	r.gives(401, errorOf(r.AsToken(ctx, token)))
	r.gives(404, errorOf(r.Invitation(ctx, path.Base(invited.Link))))
}

func TestTheDatabaseHoldsNoSecret(t *testing.T) {
	r := newRig(t)
	ctx := t.Context()
	session, verify := r.signUp("ann@example.com", "shop")
	access := must(r.AsMember(ctx, session.User, "shop"))
	secrets := []string{password, session.Token, verify, r.token(access, store.Owner), path.Base(must(r.SetupLink(ctx))),
		path.Base(must(r.ResetLink(ctx, "ann@example.com"))), path.Base(must(r.Invite(ctx, home, access, "bob@example.com", store.Viewer)).Link)}
	var dump bytes.Buffer
	r.gives(0, r.Store.Export(ctx, &dump, func(string, int64) {}))
	everything := string(must(io.ReadAll(must(gzip.NewReader(&dump)))))
	equal(t, "a password hash is there", strings.Contains(everything, "$argon2id$v=19$m=19456,t=2,p=1$"), true)
	for i, secret := range secrets {
		equal(t, fmt.Sprint("secret ", i, " is there"), strings.Contains(everything, secret), false)
	}
}
