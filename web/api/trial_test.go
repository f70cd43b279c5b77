package api_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"ajar/client"
	"ajar/config"
	"ajar/store"
)

func TestTheClientTriesAFleet(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	editor := r.as("main", store.Editor)
	c := must(client.New(r.server.URL, editor.token, false))
	spec := config.Spec{Targets: []config.TargetSpec{{URL: "shop.test", Status: []config.Status{"204"}}}}
	trial := must(c.Try(t.Context(), "web", spec))
	equal(t, "the state", trial.State, "down")
	equal(t, "the number of doors", len(trial.Doors), 4)
	equal(t, "the rule", trial.Doors[0].Exchanges[0].Rules[0], client.RuleOutcome{Key: "status", Rule: "204"})
	editor.expect(http.StatusNotFound, "GET /fleets/web", "")

	spec.Targets[0].Method = "NOT ONE"
	_, err := c.Try(t.Context(), "web", spec)
	refusal, _ := errors.AsType[*client.Error](err)
	if refusal == nil || !strings.HasPrefix(refusal.Message, "targets[0].method: ") {
		t.Errorf("a mistake gave %v", err)
	}
}
