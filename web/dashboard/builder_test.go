package dashboard_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"ajar/test/browsertest"
	"ajar/test/rig"
)

const (
	svgLogo   = `<svg xmlns="http://www.w3.org/2000/svg"/>`
	svgSource = `src="data:image/svg+xml;base64,`
)

func TestTheBuilderProposesNoPrivateFleet(t *testing.T) {
	t.Parallel()
	s := start(t, "timers:\n  backup: {period: 1d}\n  payroll: {period: 1d, public: false}\n")
	page := s.operator().post("/app/o/main/new/page", "view", "customers", "change", "add-fleets")
	page.want(http.StatusOK).find(`value="backup"[^>]* (name="components\[0\].title")`)
	if strings.Contains(page.body, "components[1].title") {
		t.Error("it proposes a second component")
	}
}

func TestTheBuilderLosesNothingAndPublishesOnlyByChoice(t *testing.T) {
	t.Parallel()
	s := start(t, operatorsFile)
	s.operator()
	p := s.signUp("ann@shop.test", "Shop")
	const path = shop + "/pages/shop"
	p.post(shop+"/new/timer", "name", "nightly", "period", "1h").want(http.StatusSeeOther)
	form := []string{
		"version", p.get(path).find(`name="version" value="([^"]+)"`), "view", "customers", "visibility", "public",
		"language", "de", "intro", "We are *here*.",
		"components[0].title", "", "components[1].title", "Your backups", "components[1].fleets", "nightly",
		"components[2].title", "電話", "links[0].title", "Help",
	}

	moved := p.upload(path, svgLogo, append(form, "change", "up 2")...).want(http.StatusOK, "We are *here*.")
	moved.find(`value="電話"[^>]* (name="components\[1\].title")`)
	moved.find(`(name="components\[2\].fleets" value="nightly" checked)`)
	logo := moved.find(`name="kept_file.logo" value="([^"]+)" checked`)

	form = append(form, "kept_file.logo", logo)
	refused := p.post(path, append(form, "links[0].url", "ftp://shop.test")...).
		want(http.StatusUnprocessableEntity, logo, `value="電話"`)
	refused.find(`(value="ftp://shop.test"[^>]* aria-invalid="true")`)

	form = append(form, "links[0].url", "https://shop.test/help")
	p.post(shop+"/preview?page=shop", form...).want(http.StatusOK, `lang="de"`, "Your backups", svgSource)
	if p.org().Pages[0].Site.ForCustomers() {
		t.Fatal("a preview saved the page")
	}
	p.post(path, form...).want(http.StatusSeeOther)
	saved := p.org().Pages[0].Site
	got := fmt.Sprint(saved.Components[0].Name, saved.Components[0].Fleets, saved.Components[1].Name, saved.Links)
	if got != "your-backups[nightly]component[{Help https://shop.test/help}]" || string(saved.Logo.Data) != svgLogo {
		t.Errorf("the page has %s, and the logo %s", got, saved.Logo.Data)
	}
	p.get(path).want(http.StatusOK, svgSource)
	p.get(shop+"/fleets/nightly").want(http.StatusOK, "Behind a component", "Your backups")

	doors := []string{
		"version", p.get(path).find(`name="version" value="([^"]+)"`),
		"view", "doors", "visibility", "public", "scope", "all",
	}
	p.post(path, doors...).want(http.StatusConflict, "Confirm that below")
	p.post(path, append(doors, "show_doors", "yes")...).want(http.StatusSeeOther)

	many := []string{"slug", "shop-large", "view", "customers"}
	for i := range 200 {
		for _, key := range []string{"title", "group", "description", "name"} {
			many = append(many, fmt.Sprintf("components[%d].%s", i, key), fmt.Sprint("c", i))
		}
		many = append(many, fmt.Sprintf("components[%d].fleets", i), "nightly")
	}
	p.upload(shop+"/new/page", svgLogo, many...).want(http.StatusSeeOther)
}

func TestBuildingACustomersPageInABrowser(t *testing.T) {
	t.Parallel()
	axe := browsertest.LoadAxe(t)
	tab := browsertest.Start(t).Tab(t)
	s := start(t, operatorsFile)
	w := &walker{Tab: tab, t: t, origin: s.origin, axe: axe}
	previewSays := func(text string) {
		t.Helper()
		rig.Await(t, "the preview to say "+text, func() bool {
			const shown = `document.querySelector("iframe:not([hidden])").contentDocument?.body?.textContent ?? ""`
			return strings.Contains(browsertest.Eval[string](tab, shown), text)
		})
	}
	w.As(desktop)
	w.open(s.setupLink)
	w.fill("email", "operator@example.org", "password", password)
	w.follow("Make the account")
	w.follow("Status pages")
	w.follow("Add a customers’ page")
	w.follow("Start with one for each fleet")
	previewSays("Check-in service")
	w.follow("Add a component")
	w.fill("slug", "customers", "components[1].title", "Phone support")
	browsertest.Eval[bool](tab, `document.querySelector(".builder").dispatchEvent(new Event("input", {bubbles: true}))`)
	previewSays("Phone support")
	w.see("builder", "From checkin")

	w.As(browsertest.Visitor{Width: desktop.Width, NoScript: true})
	w.follow("Down")
	w.fill("components[0].title", "Help by phone")
	w.click("Preview")
	previewSays("Help by phone")
	w.As(desktop)
	w.click("Public")
	w.enter("title")
	s.nobody().get("/s/customers/").want(http.StatusOK).find(`(?s)(Help by phone.*Check-in service)`)
	for _, problem := range w.Problems() {
		if !strings.Contains(problem, "responded with a status of 4") {
			t.Error(problem)
		}
	}
}
