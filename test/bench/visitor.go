package main

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"path"
	"strings"
	"time"

	"ajar/account"
	"ajar/store"
	"ajar/test/rig"
)

// Every kind of read. The words in capitals are filled in by the visitor.
var (
	memberReads = []string{
		"/api/v1/fleets", "/api/v1/fleets/FLEET", "/api/v1/fleets/FLEET/status", "/api/v1/fleets/FLEET/doors/DOOR",
		"/api/v1/certificates", "/api/v1/regions", "/api/v1/incidents", "/api/v1/incidents/INCIDENT",
		"/api/v1/incidents/INCIDENT/evidence",
		"/api/v1/maintenance", "/api/v1/destinations", "/api/v1/deliveries", "/api/v1/pages", "/api/v1/pages/main",
		"/api/v1/members",
		"/api/v1/invitations", "/api/v1/tokens", "/api/v1/organisation", "/api/v1/quota", "/api/v1/audit",
		"/api/v1/openapi.json",
		"/app/o/main", "/app/o/main/fleets", "/app/o/main/timers", "/app/o/main/fleets/FLEET",
		"/app/o/main/fleets/FLEET/DAY", "/app/o/main/fleets/FLEET/doors/DOOR", "/app/o/main/fleets/FLEET/yaml",
		"/app/o/main/certificates", "/app/o/main/regions", "/app/o/main/incidents", "/app/o/main/incidents/INCIDENT",
		"/app/o/main/new/incident", "/app/o/main/maintenance", "/app/o/main/destinations",
		"/app/o/main/deliveries", "/app/o/main/pages", "/app/o/main/pages/main", "/app/o/main/new/page",
		"/app/o/main/new/form", "/app/o/main/tokens", "/app/o/main/members", "/app/o/main/audit",
		"/app/o/main/settings", "/app/account",
	}
	publicReads = []string{
		"/", "/status.json", "/fleets/FLEET", "/fleets/FLEET/DAY", "/incidents", "/incidents/INCIDENT", "/reports",
		"/reports/MONTH", "/embed",
		"/embed/FLEET", "/feed.atom", "/badge/FLEET/uptime.svg?window=all", "/api/v2/summary.json",
		"/api/v2/incidents.json",
	}
)

// visitor is the operator, with a session and an API token.
type visitor struct {
	*site
	token, session string
	// words are those in capitals, each followed by what it stands for.
	words []string
}

func (s *site) newVisitor() *visitor {
	ctx := context.Background()
	accounts := &account.Service{Store: s.db, Now: time.Now}
	link, err := accounts.SetupLink(ctx)
	s.check(err)
	session, err := accounts.Setup(ctx, "127.0.0.1", path.Base(link), "operator@bench.test", "a long enough password")
	s.check(err)
	v := &visitor{site: s, session: session.Token, token: s.machine.Must("token", "add", "--owner", store.OperatorSlug)}
	var status struct{ Doors []struct{ ID string } }
	var incidents struct{ Items []struct{ ID string } }
	rig.Await(s, "a door and an incident", func() bool {
		s.check(json.Unmarshal(v.send(http.MethodGet, "/api/v1/fleets/"+fleetName(0)+"/status", ""), &status))
		s.check(json.Unmarshal(v.send(http.MethodGet, "/api/v1/incidents", ""), &incidents))
		return len(status.Doors) > 0 && len(incidents.Items) > 0
	})
	past := time.Now().UTC().AddDate(0, 0, -35)
	v.words = []string{
		"FLEET", fleetName(0), "DOOR", status.Doors[0].ID, "INCIDENT", incidents.Items[0].ID,
		"DAY", past.Format(time.DateOnly), "MONTH", past.Format("2006-01"),
		"YEAR", time.Now().AddDate(0, -6, 0).Format("2006"),
		"SERVER", "--server " + s.server.URL + " --token " + v.token,
	}
	return v
}

func (v *visitor) fill(text string) string { return strings.NewReplacer(v.words...).Replace(text) }

// define gives a word its meaning, in place of any earlier one.
func (v *visitor) define(word, meaning string) { v.words = append([]string{word, meaning}, v.words...) }

func (v *visitor) request(method, path, contentType, body string) rig.Response {
	request, err := http.NewRequest(method, v.server.URL+path, strings.NewReader(body))
	v.check(err)
	request.Header.Set("Authorization", "Bearer "+v.token)
	request.Header.Set("Content-Type", contentType)
	request.AddCookie(&http.Cookie{Name: account.CookieName(v.server.URL), Value: v.session})
	response, err := http.DefaultTransport.RoundTrip(request) // a redirect, as to the sign-in page, is a failure
	v.check(err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	v.check(err)
	return rig.Response{Status: response.StatusCode, Header: response.Header, Body: string(answer)}
}

// send makes a request that has to succeed.
func (v *visitor) send(method, path, body string) []byte {
	contentType := "application/yaml"
	if json.Valid([]byte(body)) {
		contentType = "application/json"
	}
	response := v.request(method, path, contentType, body)
	if response.Status >= http.StatusMultipleChoices {
		v.Fatalf("%s %s answered %d %.300s", method, path, response.Status, response.Body)
	}
	return []byte(response.Body)
}

func (v *visitor) read(route string) time.Duration {
	return timed(func() { v.send(http.MethodGet, v.fill(route), "") })
}

// restart returns the time from a start after kill -9 until the server has read its database.
func (v *visitor) restart() time.Duration {
	v.server.Kill()
	http.DefaultClient.CloseIdleConnections()
	return timed(func() {
		v.server.Restart()
		rig.Await(v, "a fresh status", func() bool {
			response := v.request(http.MethodGet, "/api/v1/fleets/"+fleetName(0)+"/status", "", "")
			return response.Status == http.StatusOK && strings.Contains(response.Body, `"stale":false`)
		})
	})
}

func timed(work func()) time.Duration {
	began := time.Now()
	work()
	return time.Since(began)
}
