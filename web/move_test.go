package web_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"ajar/manage"
	"ajar/store"
)

func (in installation) caller(t *testing.T, slug string, role store.Role) manage.Caller {
	service := &manage.Service{Store: in.db, Now: time.Now, Live: in.aggregator.Publisher}
	return service.As(must(in.db.OrgBySlug(t.Context(), slug)).ID, "somebody", role)
}

func TestAPageThatHasMovedAnswersAtBothAddresses(t *testing.T) {
	in := newInstallation(t)
	ctx := t.Context()
	editor := in.caller(t, "acme", store.Editor)
	wantRefusal(t, editor.MovePage(ctx, "acme", "acme-inc"), "only an owner")
	wantRefusal(t, editor.MovePage(ctx, "acme-staff", "rival"), "taken")
	wantRefusal(t, editor.MovePage(ctx, "acme-staff", "acme"), "taken")
	wantRefusal(t, editor.MovePage(ctx, "acme-staff", "Acme staff"), "cannot be part of an address")
	wantRefusal(t, editor.MovePage(ctx, "rival-staff", "mine"), "no such page")
	wantRefusal(t, in.caller(t, "main", store.Owner).MovePage(ctx, "main", "ours"), "keeps its slug")
	must(0, editor.MovePage(ctx, "acme-staff", "acme-team"))
	must(0, in.caller(t, "acme", store.Owner).MovePage(ctx, "acme", "acme-inc"))
	_, err := editor.PutPage(ctx, "acme-staff", manage.PageEdit{})
	wantRefusal(t, err, "has moved to acme-team")
	must(0, in.aggregator.Step(ctx))

	member := []string{"Cookie", "ajar=" + in.sessions["acme"]}
	for _, root := range []string{"/s/acme/", "/s/acme-inc/", "http://status.acme.test/"} {
		if got := in.get(root + "badge/shop/status.svg").Code; got != http.StatusOK {
			t.Errorf("the badge at %s has status %d", root, got)
		}
	}
	for _, root := range []string{"/s/acme-staff/", "/s/acme-team/"} {
		if got := in.get(root+"fleets/payroll", member...).Code; got != http.StatusOK {
			t.Errorf("a member gets %d at %s", got, root)
		}
		hidden := in.get(strings.TrimSuffix(root, "/"))
		if hidden.Code != http.StatusNotFound || strings.Contains(hidden.Body.String(), "acme") {
			t.Errorf("a stranger gets %d at %s: %s", hidden.Code, root, hidden.Body)
		}
	}
}

func TestAnotherPageCanTakeOverAFormerAddress(t *testing.T) {
	in := newInstallation(t)
	ctx := t.Context()
	owner := in.caller(t, "acme", store.Owner)
	must(0, owner.MovePage(ctx, "acme", "acme-old"))
	must(0, owner.MovePage(ctx, "acme-staff", "acme"))
	must(0, in.aggregator.Step(ctx))
	if got := in.get("/s/acme/").Code; got != http.StatusNotFound {
		t.Errorf("the private page's new address has status %d", got)
	}
	if org := must(in.db.Org(ctx, owner.Org)); org.Slug != "acme-old" || len(org.Pages[0].FormerSlugs) > 0 {
		t.Errorf("the organisation is %s, and was %v", org.Slug, org.Pages[0].FormerSlugs)
	}
}

func TestAPageIsFoundAtOnceAfterItMoves(t *testing.T) {
	in := newInstallation(t)
	ctx := t.Context()
	must(0, in.caller(t, "acme", store.Owner).MovePage(ctx, "acme", "acme-inc"))
	stepped := make(chan error, 1)
	in.aggregator.Publisher.OnBehind = func() { stepped <- in.aggregator.Step(ctx) }
	for _, slug := range []string{"acme-inc", "acme"} {
		if page := must(in.aggregator.Publisher.FindPage(ctx, slug)); page == nil || page.Slug != "acme-inc" {
			t.Errorf("%s leads to %v", slug, page)
		}
	}
	must(0, <-stepped)
}
