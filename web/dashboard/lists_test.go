package dashboard_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"ajar/cmd/ajar/serve"
)

func TestLongListsArePaged(t *testing.T) {
	t.Parallel()
	var file strings.Builder
	file.WriteString("fleets:\n")
	for i := range 5000 {
		fmt.Fprintf(&file, "  f%04d: {targets: [shop.test], interval: 1h}\n", i)
	}
	p := start(t, file.String(), func(o *serve.Options) { o.Probers = nil }).operator()
	const main = "/app/o/main"
	p.await(main+"/fleets", `(1 to 50 of 5000)`)
	p.get(main+"/fleets?page=100").want(http.StatusOK, "f4999", "4951 to 5000")
	p.get(main+"/fleets?page=-3&q=F12").want(http.StatusOK, "f1200", "1 to 50 of 100", "?page=2&q=F12")
	p.get(main+"/fleets?state=down").want(http.StatusOK, "Nothing matches")
	for _, path := range []string{
		"", "/fleets", "/maintenance", "/new/incident", "/pages/main", "/new/destination/slack", "/settings",
		"/regions", "/fleets/nothing",
	} {
		if page := p.get(main + path); len(page.body) > 150<<10 || page.status >= 500 {
			t.Errorf("%s gave %d and %d bytes", path, page.status, len(page.body))
		}
	}

	for i := range 60 {
		p.post(main+"/tokens", "name", fmt.Sprint("token-", i), "role", "viewer").want(http.StatusOK)
	}
	older := p.get(main+"/audit").want(http.StatusOK, "token-59 ", "token-10 ").find(`rel="next" href="([^"]+)"`)
	page := p.get(older).want(http.StatusOK, "token-9 ", "token-0 ")
	if strings.Contains(page.body, "token-10 ") || strings.Contains(page.body, `rel="next"`) {
		t.Errorf("the second page is wrong: %s", page)
	}
}
