package dashboard_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"sync/atomic"
	"testing"
)

func TestEveryChannelCanBeAddedAndTested(t *testing.T) {
	t.Parallel()
	var calls atomic.Int64
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		calls.Add(1)
		_, _ = io.WriteString(w, `{"ok":true}`)
	}))
	t.Cleanup(service.Close)
	const main = "/app/o/main"
	p := start(t, "").operator()
	address := service.URL + "/topic"
	typed := map[string][]string{
		"webhook": {"webhook", address, "generate", ""}, "slack": {"slack", address}, "discord": {"discord", address},
		"teams": {"teams", address},
		"ntfy":  {"ntfy", address, "token", "tk_1"}, "pagerduty": {"pagerduty", "key", "server", service.URL},
		"telegram": {"telegram", "-100", "token", "1:abc", "server", service.URL},
		"email":    {"email", "team@example.org"},
	}
	for _, link := range regexp.MustCompile(`/app/o/main/new/destination/(\w+)`).
		FindAllStringSubmatch(p.get(main+"/destinations").body, -1) {
		p.post(link[0], untouched(p.get(link[0]), typed[link[1]]...)...).want(http.StatusSeeOther)
	}
	for _, test := range regexp.MustCompile(`/app/o/main/destinations/[^/"]+/test`).
		FindAllString(p.get(main+"/destinations").body, -1) {
		p.post(test).want(http.StatusSeeOther)
	}
	if letters := len(p.mail.Letters("team@example.org", "TEST")); letters != 1 || int(calls.Load()) != len(typed)-1 {
		t.Errorf("%d channels sent %d mails and made %d calls", len(typed), letters, calls.Load())
	}
}
