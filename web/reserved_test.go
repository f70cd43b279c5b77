package web_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"ajar/account"
	"ajar/config"
	"ajar/fleet"
	"ajar/store"
)

func (in installation) edit(t *testing.T, slug string, edit func(*store.Setup)) error {
	org := must(in.db.OrgBySlug(t.Context(), slug))
	return in.db.Edit(t.Context(), org.ID, fleet.At(time.Now()), func(s *store.Setup) error {
		edit(s)
		return nil
	})
}

func (in installation) deleteOrg(t *testing.T, slug string) {
	must(0, in.db.DeleteOrg(t.Context(), must(in.db.OrgBySlug(t.Context(), slug)).ID, fleet.At(time.Now())))
}

func addPage(slug string) func(*store.Setup) {
	return func(s *store.Setup) { s.Pages = append(s.Pages, store.Page{Slug: slug}) }
}

func keepMainPage(s *store.Setup) { s.Pages = s.Pages[:1] }

func useFile(text string) func(*store.Setup) {
	return func(s *store.Setup) { s.Replace(must(config.Parse("", []byte(text), config.Options{})).Config, false) }
}

func wantRefusal(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("got %v, want a refusal with %q", err, words)
	}
}

func TestAPagesAddressNeverPassesToAnotherOrganisation(t *testing.T) {
	in := newInstallation(t)
	must(0, in.edit(t, "acme", keepMainPage))
	wantRefusal(t, in.edit(t, "rival", addPage("acme-staff")), "taken")
	must(0, in.edit(t, "acme", addPage("acme-staff")))

	in.deleteOrg(t, "acme")
	wantRefusal(t, in.edit(t, "rival", addPage("acme")), "taken")
	wantRefusal(t, in.edit(t, "rival", addPage("acme-staff")), "taken")
	_, err := in.db.AddOrg(t.Context(), "acme", "Acme")
	wantRefusal(t, err, "taken")
	team := account.Team{Name: "acme"}
	session := must(in.accounts.SignUp(t.Context(), "192.0.2.1", "new@example.org", "a long enough password", team))
	if slug := must(in.accounts.Orgs(t.Context(), session.User))[0].Slug; !strings.HasPrefix(slug, "acme-") {
		t.Errorf("a new team of that name got %s", slug)
	}

	must(0, in.db.FreeAddress(t.Context(), "acme", 1))
	must(in.db.AddOrg(t.Context(), "acme", "Acme"))
}

func TestADomainThatWasGivenUpShowsNobodysFleet(t *testing.T) {
	in := newInstallation(t)
	must(0, in.edit(t, "main", useFile(`fleets: {shop: {targets: [a.test]}}`)))
	want := func(host string, status int) {
		t.Helper()
		must(0, in.aggregator.Step(t.Context()))
		if got := in.get("http://" + host + "/badge/shop/status.svg").Code; got != status {
			t.Fatalf("the badge at %s has status %d, want %d", host, got, status)
		}
	}
	want("status.acme.test", http.StatusOK)
	must(0, in.edit(t, "acme", keepMainPage))
	want("staff.acme.test", http.StatusNotFound)
	in.deleteOrg(t, "acme")
	want("status.acme.test", http.StatusNotFound)
	must(0, in.aggregator.Restore(must(io.ReadAll(in.aggregator.Save()))))
	_, found := in.aggregator.Publisher.PageAt("status.acme.test")
	if found || !in.aggregator.Publisher.GivenUp("status.acme.test") {
		t.Error("the saved snapshot has forgotten the domain")
	}

	must(0, in.edit(t, "rival", func(s *store.Setup) {
		s.Pages[0].Domain = "status.acme.test"
		s.Pages[0].Proved = true
	}))
	want("status.acme.test", http.StatusOK)
	must(0, in.db.FreeAddress(t.Context(), "staff.acme.test", 1))
	want("staff.acme.test", http.StatusOK)
}

func TestAnOldJobCannotCheckInForAnotherOrganisation(t *testing.T) {
	in := newInstallation(t)
	timer := useFile(`timers: {backup: {period: 1d, token: Nightly-Backup-Token}}`)
	must(0, in.edit(t, "acme", timer))
	must(0, in.edit(t, "acme", useFile(`timers: {backup: {period: 1d}}`)))
	wantRefusal(t, in.edit(t, "rival", timer), "another timer")
	must(0, in.edit(t, "acme", timer))
	in.deleteOrg(t, "acme")
	wantRefusal(t, in.edit(t, "rival", timer), "another timer")
}

func TestAnOrganisationReservesOnlySoManyAddresses(t *testing.T) {
	in := newInstallation(t)
	var err error
	for i := 0; err == nil && i < 200; i++ {
		must(0, in.edit(t, "acme", keepMainPage))
		err = in.edit(t, "acme", addPage(fmt.Sprint("page-", i)))
	}
	if !errors.Is(err, store.ErrTooManyReserved) {
		t.Fatalf("got %v", err)
	}
	must(0, in.edit(t, "acme", addPage("page-7")))
}
