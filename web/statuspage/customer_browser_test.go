package statuspage

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"

	"ajar/fleet"
	"ajar/test/browsertest"
	"ajar/test/fixture"
)

func TestTheCustomersViewInABrowser(t *testing.T) {
	browser := browsertest.Start(t)
	for _, test := range []struct {
		name string
		run  func(*testing.T, *browsertest.Tab)
	}{
		{"whole and accessible", customersPagesAreWholeAndAccessible},
		{"themes", theOwnersThemeHolds},
		{"updates", updatesAreInTheVisitorsZone},
		{"offline", doubtIsInThePagesLanguage},
		{"days", aBarSaysWhatItsDayHeld},
		{"banner", theBannerComesAndGoesWithAnIncident},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, browser.Tab(t)) })
	}
}

func customersPagesAreWholeAndAccessible(t *testing.T, tab *browsertest.Tab) {
	axe := browsertest.LoadAxe(t)
	pages := maps.Clone(companies())
	pages["long"] = fixture.NewCompany().Page()
	long := strings.Repeat("Kundenzufriedenheit", 4)
	site := &pages["long"].Site
	site.Title = long
	site.Accent = "#ffd400"
	site.Components[0] = fleet.Component{Name: "long", Title: long, Group: long, Description: long}
	pages["long"].Slug = "long"
	origin := listen(t, serve(pages))
	paths := []string{"ja/", "upkeep/", "outdated/", "founded/", "long/"}
	for _, path := range customerScreens {
		paths = append(paths, "de/"+path)
	}
	for _, path := range paths {
		tab.As(browsertest.Visitor{Width: 320})
		tab.Do(chromedp.Navigate(origin + "/s/" + path))
		for _, visitor := range []browsertest.Visitor{{Width: 320}, {Width: 1280, Dark: true}} {
			tab.As(visitor)
			if spilt := browsertest.Eval[[]string](tab, unfold+spilling); len(spilt) > 0 {
				t.Errorf("%s at %d px does not fit in %v", path, visitor.Width, spilt)
			}
			if violations := axe.Violations(tab); len(violations) > 0 {
				t.Errorf("%s as %+v: %q", path, visitor, violations)
			}
		}
	}
	for _, problem := range tab.Problems() {
		if !strings.Contains(problem, "404") {
			t.Errorf("the browser complained: %s", problem)
		}
	}
}

func theOwnersThemeHolds(t *testing.T, tab *browsertest.Tab) {
	for theme, want := range map[fleet.Theme]string{
		fleet.ThemeAuto: "light dark", fleet.ThemeLight: "light light", fleet.ThemeDark: "dark dark",
	} {
		page := *companies()["founded"]
		page.Site.Theme = theme
		tab.Do(chromedp.Navigate(listen(t, serveOne(&page))))
		var seen []string
		for _, dark := range []bool{false, true} {
			tab.As(browsertest.Visitor{Width: 800, Dark: dark})
			seen = append(seen, browsertest.Eval[string](tab,
				`getComputedStyle(document.querySelector(".card")).backgroundColor.includes("255") ? "light" : "dark"`))
		}
		if got := strings.Join(seen, " "); got != want {
			t.Errorf("theme %q is %s for visitors who like light and dark", theme, got)
		}
	}
}

func updatesAreInTheVisitorsZone(t *testing.T, tab *browsertest.Tab) {
	source := &changing{page: companies()["calm"]}
	tab.InZone("Asia/Tokyo")
	tab.Do(chromedp.Navigate(listen(t, serve(source))))
	tab.Await(`document.querySelector("#verdict time").textContent.match(/12 Jan 2027, (11|23):30.*GMT\+9/) !== null`)
	source.set(companies()["outage"])
	tab.Await(pollNow + ` && ` + headline + `.includes("Signing in is unavailable")`)
	tab.Await(`document.querySelector("article time").textContent.match(/(11|23):24.*GMT\+9/) !== null`)
}

func doubtIsInThePagesLanguage(t *testing.T, tab *browsertest.Tab) {
	var failure atomic.Int64
	h := serveOne(companies()["de"])
	tab.Do(chromedp.Navigate(listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if status := failure.Load(); status != 0 {
			w.WriteHeader(int(status))
			return
		}
		h.ServeHTTP(w, r)
	}))))
	const warning = ` && document.getElementById("offline").innerText`
	const doubted = `document.querySelector("h1 small").checkVisibility()`
	failure.Store(http.StatusBadGateway)
	tab.Await(pollNow + warning + `.includes("nicht aktualisieren") && ` + doubted)
	failure.Store(http.StatusNotFound)
	tab.Await(pollNow + warning + `.includes("keinen Zugriff") && document.title.startsWith("Zuletzt bekannt: Signing")`)
	failure.Store(0)
	tab.Await(pollNow + warning + ` === "" && document.title.startsWith("Signing") && !` + doubted)
}

func aBarSaysWhatItsDayHeld(t *testing.T, tab *browsertest.Tab) {
	tab.Do(chromedp.Navigate(listen(t, serveOne(companies()["calm"]))))
	const point = `((name, ago) => {
		const days = document.querySelector("#component-" + name + " .days"), box = days.getBoundingClientRect();
		const clientX = box.right - (ago + 0.5) * box.width / 90;
		days.dispatchEvent(new PointerEvent("pointermove", {bubbles: true, clientX}));
		return document.getElementById("tip").innerText.replaceAll("\u00a0", " ");
	})(%q, %d)`
	says(t, browsertest.Eval[string](tab, fmt.Sprintf(point, "checkout", 6)), "6 Jan 2027 (Wed)", "Unavailable: 14 min")
	says(t, browsertest.Eval[string](tab, fmt.Sprintf(point, "checkout", 5)), "Thu", "No downtime")
	says(t, browsertest.Eval[string](tab, fmt.Sprintf(point, "search", 60)), "No data")
}

func theBannerComesAndGoesWithAnIncident(t *testing.T, tab *browsertest.Tab) {
	source := &changing{page: companies()["outage"]}
	status := listen(t, serve(source))
	app := listen(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'none'; script-src "+status+"; connect-src "+status)
		_, _ = fmt.Fprintf(w, `<!DOCTYPE html><script src="%s/banner.js" data-components="api"></script>`+
			`<script src="%[1]s/banner.js"></script><p>The app`, status)
	}))
	const count = `document.querySelectorAll("ajar-banner").length`
	const banner = `document.querySelector("ajar-banner").shadowRoot`
	tab.Do(chromedp.Navigate(app))
	tab.Await(count + ` === 1`)
	says(t, browsertest.Eval[string](tab, banner+`.textContent + `+banner+`.querySelector("a").href`),
		"Signing in outage", "Identified", status+"/incidents/sign-in-outage")
	source.set(companies()["upkeep"])
	tab.Await(pollNow + ` && ` + count + ` === 0`)
	source.set(companies()["outage"])
	tab.Await(pollNow + ` && ` + count + ` === 1`)
	tab.Await(banner + `.querySelector("button").click() ?? ` + count + ` === 0`)
	if problems := tab.Problems(); len(problems) > 0 {
		t.Errorf("the browser complained: %q", problems)
	}
}
