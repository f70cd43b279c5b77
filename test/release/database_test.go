package release

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"ajar/aggregator"
	"ajar/aggregator/jobs"
	"ajar/fleet"
	"ajar/fleet/wire"
	"ajar/store"
)

type listedFleet struct {
	Name, State string
	FromFile    bool `json:"from_file"`
}

func (f listedFleet) line() string { return fmt.Sprint(f.Name, " ", f.State, " file=", f.FromFile) }

func TestFleetsAndTimersAreKept(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db *store.Store) {
		s := serve(t, db)
		wantList(s, keys.OperatorToken, "/fleets", listedFleet.line, "web degraded file=true", "db up file=true",
			"paths up file=true", "plain up file=true", "backup up file=true", "watchdog up file=true")
		wantList(s, keys.OwnerToken, "/fleets", listedFleet.line, "applied up file=false", "checkout down file=false",
			"defaults up file=false", "internal up file=false", "export up file=false", "late down file=false")

		operator := bearer(keys.OperatorToken)
		owner := bearer(keys.OwnerToken)
		s.want("/api/v1/fleets/web", operator, http.StatusOK, "hetzner", "127.0.0.1:5302", "99.9", "0 4 * * TUE",
			"welcome")
		s.want("/api/v1/fleets/backup", operator, http.StatusOK, "0 3 * * *", `"grace":"2h"`)
		s.want("/api/v1/fleets/backup/status", operator, http.StatusOK, `"checked_in_at":"2027-01-02T13:17:22.815Z"`)
		s.want("/api/v1/fleets/checkout", owner, http.StatusOK, `"method":"POST"`, `"body":"(hidden)"`,
			`"interval":"3s"`)
		s.want("/api/v1/certificates", operator, http.StatusOK, "*.shop.test", "Fixture CA")
		s.want("/api/v1/maintenance", owner, http.StatusOK, "Moving racks")
		s.want("/api/v1/quota", owner, http.StatusOK, `"fleets":{"used":6,"most":30}`)
		for _, token := range []string{"backup-0123456789", "export-0123456789", keys.WatchdogToken} {
			s.want("/ping/"+token, nil, http.StatusOK)
		}
	})
}

func TestRegionsStillGetTheSecrets(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db *store.Store) {
		s := serve(t, db)
		s.want(wire.AssignmentPath, bearer(keys.RegionToken), http.StatusOK, `"region":"aws"`,
			"Bearer operator-header-secret",
			"Bearer tenant-header-secret", "applied-header-secret", "card=body-secret", "key=query-secret",
			"url-secret")
		s.want(wire.AssignmentPath, bearer(keys.RevokedRegionToken), http.StatusUnauthorized)
	})
}

type listedIncident struct {
	Fleet, Host, Title string
	End                time.Time
	Updates            []struct{ Status string }
}

func (i listedIncident) line() string {
	return fmt.Sprintf("%s/%s/%s open=%t %v", i.Fleet, i.Host, i.Title, i.End.IsZero(), i.Updates)
}

func wantHistory(s site) {
	s.t.Helper()
	s.want("/api/v1/fleets/db/status", bearer(keys.OperatorToken), http.StatusOK, `"down_seconds":6`)
	s.want("/api/v1/incidents/4273jwxw3fmz/evidence", bearer(keys.OperatorToken), http.StatusOK,
		`"state":"down"`, "500")
	s.want("/incidents/4273jwxw3fmz", nil, http.StatusOK, "<strong>disk</strong>", "<td>It filled</td>")
}

func TestIncidentsAndUptimeAreKept(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db *store.Store) {
		s := serve(t, db)
		wantHistory(s)
		wantList(s, keys.OperatorToken, "/incidents", listedIncident.line, "web/b/ open=true []",
			"db// open=false [{postmortem}]")
		wantList(s, keys.OwnerToken, "/incidents", listedIncident.line, "checkout// open=true []",
			"late// open=true []",
			"//Slow payments open=true [{investigating} {identified}]")
	})
}

func TestHistoryOutlivesRetention(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db *store.Store) {
		later := keys.StoppedAt.AddDate(0, 4, 0)
		s := newSite(t, db, later, "").run()
		await(t, "the lease", func() bool { return s.aggregator.Judge.Fence() != 0 })
		sweeper := jobs.Jobs{Store: db, Retention: aggregator.DefaultRetention, Now: clockAt(later), Log: quiet}
		check(t, sweeper.Sweep(t.Context(), s.aggregator.Judge.Fence()))
		wantHistory(newSite(t, db, later, "").run())
	})
}

func TestPagesAreAsPublicAsTheyWere(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db *store.Store) {
		s := serve(t, db)
		s.want("/", nil, http.StatusOK, "Example status", "Website", "Nightly backup")
		s.want("/badge/db/uptime.svg", nil, http.StatusOK, "%")
		s.want("/api/v1/pages/main", bearer(keys.OperatorToken), http.StatusOK, "#0b7a55", "Europe/Berlin",
			"data:image/svg+xml")
		s.want("/s/the-shop/", nil, http.StatusOK, "Shop status", "Checkout", "Slow payments", "Café orders")
		s.want("/s/shop-staff/", nil, http.StatusNotFound)
		s.want("/s/shop-staff/", bearer(keys.ViewerToken), http.StatusOK, "Staff only", "internal")
		s.want("/s/closed-down/", nil, http.StatusNotFound)
		s.want("https://status.shop.test/", nil, http.StatusOK, "For customers")
		body := s.want("/s/shop-customers/status.json", nil, http.StatusOK, "checkout")
		if strings.Contains(body, "internal") {
			t.Error("a page shows a fleet that was not picked for it")
		}
	})
}

type listedPerson struct{ Email, Name, Role string }

func (p listedPerson) line() string { return p.Email + p.Name + " " + p.Role }

func TestPeopleKeepTheirAccess(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db *store.Store) {
		s := serve(t, db)
		wantList(s, keys.OwnerToken, "/members", listedPerson.line, "owner@example.org owner",
			"viewer@example.org viewer")
		wantList(s, keys.OwnerToken, "/tokens", listedPerson.line, "admin owner", "reader viewer")
		s.want("/api/v1/audit", bearer(keys.OwnerToken), http.StatusOK, "file.apply", "token.revoke", "domain.prove")
		s.want("/api/v1/audit", bearer(keys.ViewerToken), http.StatusForbidden)
		s.want("/api/v1/fleets", bearer(keys.RevokedToken), http.StatusUnauthorized)
		s.want("/api/v1/fleets", bearer(keys.DeletedToken), http.StatusUnauthorized)
		s.want("/app/o/the-shop/fleets", http.Header{"Cookie": {keys.Session}}, http.StatusOK, "Checkout")
		s.want("/app/invite/"+keys.Invitation, nil, http.StatusOK, "The Shop")

		form := url.Values{"email": {"operator@example.org"}, "password": {keys.Password}}
		header := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}
		response := s.ask(http.MethodPost, "/app/sign-in", header, []byte(form.Encode()))
		if response.Code != http.StatusSeeOther {
			t.Errorf("signing in has status %d", response.Code)
		}
	})
}

func TestSubscribersAreKept(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db *store.Store) {
		got := must(db.Subscriber(t.Context(), keys.Subscription))
		if got.Email != "reader@example.org" || got.Page != "main" {
			t.Errorf("the subscriber is %+v", got)
		}
		response := serve(t, db).ask(http.MethodPost, "/subscription/"+keys.Unconfirmed+"/confirm", nil, nil)
		wantText(t, "the confirmation", response.Body.String(), "You are subscribed")
	})
}

func TestTheRegistrationAndItsWarningAreKept(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db *store.Store) {
		lookups, warnings, err := db.Domains(t.Context())
		check(t, err)
		expires := fleet.At(time.Date(2027, 1, 22, 0, 0, 0, 0, time.UTC))
		if len(lookups) != 1 || lookups[0].Domain != "shop.test" || lookups[0].Registrar != "Example Registrar" ||
			lookups[0].Expires != expires {
			t.Errorf("the registrations are %+v", lookups)
		}
		if len(warnings) != 1 || warnings[0].Domain != "shop.test" || fmt.Sprint(warnings[0].Fleets) != "[web]" {
			t.Errorf("the warnings are %+v", warnings)
		}
	})
}
