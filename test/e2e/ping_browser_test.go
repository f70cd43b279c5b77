package e2e_test

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"ajar/test/browsertest"
)

func TestABrowserChecksInOnlyByItsButton(t *testing.T) {
	t.Parallel()
	tab := browsertest.Start(t).Tab(t)
	s := newTimerSite(t)
	server := s.Serve()
	// Chromium says that it is opening a page only to a trusted address, so both kinds are tried.
	for _, base := range []string{server.URL, strings.Replace(server.URL, "127.0.0.1", "ajar."+browsertest.Domain, 1)} {
		tab.Do(chromedp.Navigate(base + "/ping/" + timerToken))
		tab.Await(`document.body.innerText.includes("Nothing was recorded")`)
	}
	wantText(t, s.Must("timer", "list"), "never")
	browsertest.Eval[bool](tab, `document.querySelector("button").click(), true`)
	tab.Await(`document.body.innerText.trim() == "ok"`)
	wantNoText(t, s.Must("timer", "list"), "never")
}
