package dashboard_test

import (
	"net/http"
	"testing"
)

func TestMaintenanceIsPlannedOnlyForTheFutureAndCanBeCancelled(t *testing.T) {
	s := start(t, "")
	ana := s.signUp("ana@example.org", "Shop")
	ana.post(shop+"/new/yaml", "name", "web", "yaml", "targets: [shop.test]").want(http.StatusSeeOther)
	plan := func(start string) reply {
		return ana.post(shop+"/maintenance", "fleet", "web", "title", "New disk", "length", "1h", "start", start)
	}
	for _, start := range []string{"2001-03-20T22:00", "soon"} {
		plan(start).want(http.StatusUnprocessableEntity, "Give a date and time that is yet to come", "New disk")
	}
	plan("2099-03-20T22:00").want(http.StatusSeeOther)
	page := ana.get(shop+"/maintenance").want(http.StatusOK, "New disk", "20 Mar 2099")
	version := page.find(`name="version" value="([^"]+)"`)

	cancel := func(version, place string) reply {
		return ana.post(shop+"/maintenance/web/cancel", "version", version, "place", place)
	}
	for _, place := range []string{"1", "-1", "first"} {
		cancel(version, place).want(http.StatusNotFound, "There is no such maintenance.")
	}
	if cancel("older", "0").status == http.StatusSeeOther {
		t.Error("a plan was cancelled from an outdated page")
	}
	cancel(version, "0").want(http.StatusSeeOther)
	if plans := s.stored("web").Maintenance; len(plans) != 0 {
		t.Errorf("the fleet still has %v", plans)
	}
}
