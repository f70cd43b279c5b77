package dashboard_test

import (
	"net/http"
	"testing"
	"time"
)

func TestASettingThatEqualsItsDefaultOutlivesOtherEdits(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	p := s.signUp("owner@example.org", "Shop")
	s.allowShortRounds()
	edit := func(name string, changes ...string) {
		path := shop + "/fleets/" + name + "/edit"
		p.post(path, untouched(p.get(path), changes...)...).want(http.StatusSeeOther)
	}
	p.post(shop+"/new/form", "name", "typed", "targets[0].url", "shop.test", "timeout", "10s").want(http.StatusSeeOther)
	p.post(shop+"/new/form", "name", "untyped", "targets[0].url", "shop.test").want(http.StatusSeeOther)
	p.post(shop+"/new/timer", "name", "job", "period", "1d", "grace", "1h").want(http.StatusSeeOther)
	p.post(shop+"/new/yaml", "name", "spaced", "yaml", "targets: [{url: shop.test, status: 200 - 204}]").
		want(http.StatusSeeOther)
	edit("spaced")
	edit("typed", "interval", "15s")
	edit("untyped", "interval", "15s")
	edit("job", "period", "2h")

	got := [3]time.Duration{p.stored("typed").Timeout, p.stored("untyped").Timeout, p.stored("job").Timer.Grace}
	if want := [3]time.Duration{10 * time.Second, 5 * time.Second, time.Hour}; got != want {
		t.Errorf("the timeouts and the grace are %v, want %v", got, want)
	}
	p.get(shop+"/fleets/typed/yaml").want(http.StatusOK, "timeout: 10s")
}
