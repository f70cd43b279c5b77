package store

import (
	"bytes"
	"errors"
	"fmt"
	"sync"
	"testing"

	"ajar/internal/refusal"
)

func refused(t *testing.T, what string, err error) {
	t.Helper()
	if _, ok := refusal.Of(err); !ok {
		t.Fatalf("%s gave %v, want a refusal", what, err)
	}
}

func errorOf[T any](_ T, err error) error { return err }

// staffed makes an organisation that Ann founded and Bob also owns.
func staffed(t *testing.T, s *Store) (org Membership, ann, bob User) {
	ctx := t.Context()
	ann = must(s.SignUp(ctx, Newcomer{Email: "ann@example.com", PasswordHash: "a"}, "Ann's ‘shop’; ?", noon))
	org = must(s.Memberships(ctx, ann.ID))[0]
	invitation := Invitation{Membership: org, Email: "bob@example.com", Maker: ann.ID, Expires: noon + 1}
	equal(t, "the invitation", must(s.InvitationByLink(ctx, must(s.AddInvitation(ctx, &invitation, noon)), noon)), invitation)
	return org, ann, must(s.Join(ctx, invitation, "b", noon))
}

func testPeople(t *testing.T, open open) {
	s := migrated(t, open)
	ctx := t.Context()
	org, ann, bob := staffed(t, s)
	check(t, s.Verify(ctx, ann, must(s.AddLink(ctx, VerifyLink, ann.ID, noon+1)), noon))
	equal(t, "the members", must(s.Members(ctx, org.Org)), []Member{{ann.ID, ann.Email, true, Owner, noon}, {bob.ID, bob.Email, false, Owner, noon}})

	token := Token{Name: "CI ?", In: org, Maker: bob.ID, Added: noon}
	secret := must(s.AddToken(ctx, &token))
	check(t, s.SetRole(ctx, org.Org, bob.ID, Viewer))
	token.In.Role = Viewer
	equal(t, "the token", must(s.TokenBySecret(ctx, secret)), token)
	refused(t, "revoking from another organisation", s.DeleteToken(ctx, Operator, token.ID))
	refused(t, "a token's id with a NUL", s.DeleteToken(ctx, org.Org, "\x00\xff"))

	session := must(s.AddSession(ctx, bob, noon, noon+1))
	equal(t, "the session's user", must(s.UserBySession(ctx, session, noon)).ID, bob.ID)
	equal(t, "verified by a mailed reset", must(s.ResetPassword(ctx, must(s.AddLink(ctx, MailedResetLink, bob.ID, noon+1)), "new", noon)).Verified, noon)
	refused(t, "the old session", errorOf(s.UserBySession(ctx, session, noon)))
	refused(t, "a sign-in that checked the old password", errorOf(s.AddSession(ctx, bob, noon, noon+1)))

	equal(t, "the identity's user", must(s.UserByIdentity(ctx, Identity{"issuer", "sub\x00", bob.Email, true}, false, noon)).ID, bob.ID)
	check(t, s.DeleteUser(ctx, bob, noon))
	refused(t, "the identity of a deleted account", errorOf(s.UserByIdentity(ctx, Identity{"issuer", "sub\x00", bob.Email, true}, false, noon)))
	equal(t, "the operator", must(s.Setup(ctx, must(s.AddLink(ctx, SetupLink, "", noon+1)), Newcomer{ann.Email, "op"}, noon)).ID, ann.ID)
}

func testFounding(t *testing.T, open open) {
	s := migrated(t, open)
	ctx := t.Context()
	first, ann, _ := staffed(t, s)
	secret := must(s.AddToken(ctx, &Token{In: first}))
	equal(t, "organisations made at once", atOnce(open, 5, func(s *Store, _ int) error { return errorOf(s.Found(ctx, ann, "Shop", noon)) }), MostFounded-1)
	check(t, s.DeleteOrg(ctx, first.Org, noon))
	refused(t, "a deleted organisation's token", errorOf(s.TokenBySecret(ctx, secret)))
	refused(t, "a new token for it", errorOf(s.AddToken(ctx, &Token{In: first})))
	must(s.Found(ctx, ann, "Shop", noon))
	equal(t, "her organisations", len(must(s.Memberships(ctx, ann.ID))), MostFounded)
}

// atOnce runs work in several processes' stores together, and counts those that were not refused.
func atOnce(open open, count int, work func(s *Store, i int) error) (succeeded int) {
	var all sync.WaitGroup
	errs := make([]error, count)
	for i := range count {
		s := open()
		all.Go(func() { errs[i] = work(s, i) })
	}
	all.Wait()
	for _, err := range errs {
		if _, ok := refusal.Of(err); !ok {
			succeeded += must(1, err)
		}
	}
	return succeeded
}

func testPeopleRaces(t *testing.T, open open) {
	s := migrated(t, open)
	ctx := t.Context()
	org, ann, bob := staffed(t, s)
	equal(t, "owners who left", atOnce(open, 2, func(s *Store, i int) error { return s.SetRole(ctx, org.Org, []User{ann, bob}[i].ID, 0) }), 1)
	reset := must(s.AddLink(ctx, HandedResetLink, ann.ID, noon+1))
	setup := must(s.AddLink(ctx, SetupLink, "", noon+1))
	equal(t, "resets by one link", atOnce(open, 4, func(s *Store, i int) error { return errorOf(s.ResetPassword(ctx, reset, fmt.Sprint(i), noon)) }), 1)
	equal(t, "operators", atOnce(open, 4, func(s *Store, i int) error {
		return errorOf(s.Setup(ctx, setup, Newcomer{Email: fmt.Sprint(i, "@example.com")}, noon))
	}), 1)
}

func testPeopleAreExportedAndExpire(t *testing.T, open open) {
	from := migrated(t, newSQLite(t))
	ctx := t.Context()
	org, ann, _ := staffed(t, from)
	must(from.UserByIdentity(ctx, Identity{"issuer", "cat", "cat@example.com", true}, true, noon))
	old := must(from.AddSession(ctx, ann, noon, noon+1))
	fresh := must(from.AddSession(ctx, ann, noon, noon+2))
	must(from.AddInvitation(ctx, &Invitation{Membership: org, Email: "dan@example.com", Expires: noon + 1}, noon))
	secret := must(from.AddToken(ctx, &Token{In: org}))
	link := must(from.AddLink(ctx, HandedResetLink, ann.ID, noon+1))

	s := open()
	dump := export(t, from)
	check(t, s.Import(ctx, bytes.NewReader(dump), quiet))
	equal(t, "the export after an import", export(t, s), dump)
	check(t, s.DeleteExpired(ctx, lead(t, s, "a"), noon+1))
	refused(t, "an old session", errorOf(s.UserBySession(ctx, old, noon)))
	refused(t, "an old link", errorOf(s.UserByResetLink(ctx, link, noon)))
	equal(t, "invitations", len(must(s.Invitations(ctx, org.Org, noon))), 0)
	must(s.UserBySession(ctx, fresh, noon))
	must(s.TokenBySecret(ctx, secret))

	used := migrated(t, newSQLite(t))
	must(used.AddToken(ctx, &Token{In: Membership{Org: Operator, Role: Editor}}))
	if err := used.Import(ctx, bytes.NewReader(dump), quiet); !errors.Is(err, ErrNotEmpty) {
		t.Fatalf("importing over a token gave %v", err)
	}
}
