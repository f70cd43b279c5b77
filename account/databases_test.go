package account_test

import (
	"fmt"
	"path"
	"sync"
	"testing"
	"time"

	"ajar/account"
	"ajar/fleet"
	"ajar/internal/refusal"
	"ajar/store"
	"ajar/test/pgtest"
)

func TestMain(m *testing.M) {
	defer pgtest.RemoveShared()
	m.Run()
}

// cluster is a rig, and other processes that share its database.
type cluster struct {
	*rig
	open func() *store.Store
}

func onBothDatabases(t *testing.T, test func(*testing.T, cluster)) {
	t.Parallel()
	pgtest.OnBoth(t, store.OpenSQLite, store.OpenPostgres, func(t *testing.T, open func() *store.Store) {
		test(t, cluster{rig: newRigOn(t, open()), open: open})
	})
}

// atOnce runs work in several processes together, and counts those that were not refused.
func (c cluster) atOnce(count int, work func(s *account.Service, i int) error) (succeeded int) {
	var all sync.WaitGroup
	errs := make([]error, count)
	for i := range count {
		s := &account.Service{Store: c.open(), OpenSignUp: true, Now: c.Now, Log: c.Log}
		all.Go(func() { errs[i] = work(s, i) })
	}
	all.Wait()
	for _, err := range errs {
		if _, refused := refusal.Of(err); !refused {
			c.succeeds(err)
			succeeded++
		}
	}
	return succeeded
}

func TestRacesBreakNoRule(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, c cluster) {
		ctx := t.Context()
		ann, first := c.owner("ann@example.com", "shop")
		_, second := c.member(first, "bob@example.com", store.Owner)
		equal(t, "owners who left", c.atOnce(2, func(s *account.Service, i int) error {
			return s.Leave(ctx, []account.Access{first, second}[i])
		}), 1)
		equal(t, "organisations made beside her first", c.atOnce(5, func(s *account.Service, _ int) error {
			return errorOf(s.AddOrg(ctx, ann, account.Team{Name: "Shop"}))
		}), 2)
		equal(t, "accounts with one address", c.atOnce(3, func(s *account.Service, _ int) error {
			return errorOf(s.SignUp(ctx, home, "cat@example.com", password, account.Team{Name: "Cat"}))
		}), 1)
		reset := path.Base(must(c.ResetLink(ctx, ann.Email)))
		equal(t, "resets by one link", c.atOnce(4, func(s *account.Service, i int) error {
			return errorOf(s.Reset(ctx, home, reset, fmt.Sprint(password, i)))
		}), 1)
		setup := path.Base(must(c.SetupLink(ctx)))
		equal(t, "operators", c.atOnce(4, func(s *account.Service, i int) error {
			return errorOf(s.Setup(ctx, home, setup, fmt.Sprint(i, "@example.com"), password))
		}), 1)
	})
}

func TestAccessThatWasReadEarlierIsCheckedAgain(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, c cluster) {
		ctx := t.Context()
		ann, owner := c.owner("ann@example.com", "shop")
		bob, demoted := c.member(owner, "bob@example.com", store.Owner)
		c.succeeds(c.ReplaceRole(ctx, owner, bob.User.ID, 0, store.Viewer))
		_, _, err := c.AddToken(ctx, demoted, account.NewToken{Name: "CI", Role: store.Editor})
		c.gives(refusal.KindForbidden, err)
		c.gives(refusal.KindForbidden, errorOf(c.Invite(ctx, home, demoted, "cat@example.com", store.Viewer)))

		must(c.ChangePassword(ctx, home, bob, password, "a second password"))
		c.gives(refusal.KindSignedOut, errorOf(c.ChangePassword(ctx, home, bob, password, "a third password")))

		operator := must(c.AsOperator(ctx, "shop"))
		token, secret, err := c.AddToken(ctx, operator, account.NewToken{Name: "CI ?", Role: store.Owner})
		c.succeeds(err)
		c.gives(refusal.KindNotFound, c.RevokeToken(ctx, must(c.AsOperator(ctx, store.OperatorSlug)), token.ID))
		c.gives(refusal.KindNotFound, c.RevokeToken(ctx, operator, "\x00\xff"))

		must(c.AddOrg(ctx, ann, account.Team{Name: "Second"}))
		must(c.AddOrg(ctx, ann, account.Team{Name: "Third"}))
		c.gives(refusal.KindForbidden, errorOf(c.AddOrg(ctx, ann, account.Team{Name: "Fourth"})))
		c.succeeds(c.Store.DeleteOrg(ctx, owner.Org, fleet.At(c.now)))
		c.gives(refusal.KindSignedOut, errorOf(c.AsToken(ctx, secret)))
		_, _, err = c.AddToken(ctx, operator, account.NewToken{Name: "CI", Role: store.Viewer})
		c.gives(refusal.KindForbidden, err)
		must(c.AddOrg(ctx, ann, account.Team{Name: "Fourth"}))
	})
}

func TestAnAccountFromFirstToLast(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, c cluster) {
		ctx := t.Context()
		p := c.withProvider()
		ann, owner := c.owner("ann@example.com", "shop")
		bob, _ := c.member(owner, "bob@example.com", store.Owner)
		c.OpenSignUp = false

		c.succeeds(c.AskReset(ctx, home, bob.User.Email))
		reset := must(c.Reset(ctx, home, c.mailed(bob.User.Email, "reset"), password))
		c.gives(refusal.KindSignedOut, errorOf(c.User(ctx, bob.Token)))

		identity := person("sub\x00", bob.User.Email, true)
		equal(t, "the identity's user", must(c.signOn(p, identity)).User.ID, bob.User.ID)
		c.succeeds(c.DeleteAccount(ctx, home, reset, password))
		c.gives(refusal.KindForbidden, errorOf(c.signOn(p, identity)))

		operator := must(c.Setup(ctx, home, path.Base(must(c.SetupLink(ctx))), ann.Email, password))
		equal(t, "the operator", operator.User.ID, ann.ID)
	})
}

func TestTokensAndInvitationsAreBounded(t *testing.T) {
	r := newRig(t)
	ctx := t.Context()
	r.CanMail = false
	operator := must(r.AsOperator(ctx, store.OperatorSlug))
	invite := func(n int) error {
		r.wait(10 * time.Minute)
		return errorOf(r.Invite(ctx, home, operator, fmt.Sprint(n, "@example.com"), store.Viewer))
	}
	for n := range 100 {
		r.token(operator, store.Viewer)
		r.succeeds(invite(n))
	}
	_, _, err := r.AddToken(ctx, operator, account.NewToken{Name: "CI", Role: store.Viewer})
	r.gives(refusal.KindForbidden, err)
	r.gives(refusal.KindForbidden, invite(100))
	r.succeeds(invite(0))
	equal(t, "invitations", len(must(r.Invitations(ctx, operator))), 100)
}

func TestLimitsOnSigningInHoldAcrossAggregators(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, c cluster) {
		ctx := t.Context()
		c.signUp("ann@example.com", "shop")
		// tried has one guess made in each of so many processes, and counts those that were looked at.
		tried := func(count int, network func(i int) string) int {
			return c.atOnce(count, func(s *account.Service, i int) error {
				_, err := s.SignIn(ctx, network(i), "ann@example.com", "guess")
				if refused, _ := refusal.Of(err); refused.Kind == refusal.KindSignedOut {
					return nil
				}
				return err
			})
		}
		equal(t, "guesses from one network", tried(10, func(int) string { return elsewhere }), 8)
		for i := range 20 {
			c.gives(refusal.KindSignedOut, errorOf(c.SignIn(ctx, fmt.Sprint("10.0.0.", i), "ann@example.com", "guess")))
		}
		equal(t, "the account's last guesses", tried(4, func(i int) string { return fmt.Sprint("10.0.1.", i) }), 2)
		equal(t, "sign-ins from where she has been", c.atOnce(1, func(s *account.Service, _ int) error {
			return errorOf(s.SignIn(ctx, home, "ann@example.com", password))
		}), 1)
	})
}
