package manage_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"ajar/client"
	"ajar/config"
	"ajar/fleet"
	"ajar/internal/refusal"
	"ajar/manage"
	"ajar/prober"
	"ajar/simnet"
	"ajar/store"
)

// serve adds a zone whose name is a web server.
func (o service) serve(name string, handler http.HandlerFunc) *simnet.Host {
	o.world.AddZone(name, o.world.Alpha)
	host := o.world.AddHost(name)
	host.SetCertificate(o.world.CA.Issue(60*fleet.Day, name))
	host.ServeWeb(handler)
	o.world.Publish(name, host)
	return host
}

func try(t *testing.T, c manage.Caller, name, spec string) (client.Trial, error) {
	return c.TryFleet(t.Context(), name, config.Text[config.Spec]([]byte(spec)))
}

func asJSON(trial client.Trial) string { return string(must(json.Marshal(trial))) }

func TestATrialShowsTheAnswerAndStoresOnlyAnAuditEntry(t *testing.T) {
	t.Parallel()
	o := newService(t)
	o.serve("shop.test", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-Version", "41")
		w.Header().Set("Content-Security-Policy", "default-src 'none'")
		fmt.Fprint(w, `{"status":"DOWN"}`)
	})
	c := o.tenant(t, "acme")
	trial := must(try(t, c, "web", `targets: [{url: shop.test/health, contains: UP}]`))
	if trial.State != "down" || len(trial.Doors) != 2 || !strings.Contains(trial.Notes[0], "from Ajar's server") {
		t.Fatalf("got %s", asJSON(trial))
	}
	for _, door := range trial.Doors {
		e := door.Exchanges[0]
		rules := []client.RuleOutcome{{Key: "status", Rule: "200-399", Passed: true}, {Key: "contains", Rule: "UP"}}
		if door.Address != door.Addresses[0] || e.Status != http.StatusOK || e.Body != `{"status":"DOWN"}` ||
			e.Truncated || !slices.Equal(e.Rules, rules) ||
			!slices.Contains(e.Headers, client.Header{Name: "x-version", Value: "41"}) {
			t.Errorf("got %+v", door)
		}
	}
	if strings.Contains(asJSON(trial), "default-src") {
		t.Error("it shows a header that only browsers use")
	}
	entries := must(c.Audit(t.Context(), 0, 10))
	if len(entries) != 2 || entries[0].Action != "fleet.try" || entries[0].Subject != "web: shop.test" {
		t.Errorf("the audit log has %+v", entries)
	}
	if fleets := must(o.Store.Fleets(t.Context(), c.Org)); len(fleets) > 0 {
		t.Errorf("it stored %+v", fleets)
	}
}

// echo repeats a request in several spellings, as debugging pages do.
func echo(w http.ResponseWriter, r *http.Request) {
	body := must(io.ReadAll(r.Body))
	_, password, _ := r.BasicAuth()
	key := r.Header.Get("X-Key")
	w.Header().Set("X-Echo", key)
	w.Header().Set("Set-Cookie", "id=s3cret-of-a-session")
	fmt.Fprintln(w, r.URL, r.URL.Query(), r.Header["Authorization"], password, string(body), strings.ToUpper(key))
	fmt.Fprintln(w, string(must(json.Marshal(key))), base64.StdEncoding.EncodeToString([]byte("k:"+key)))
	fmt.Fprint(w, `s3cret-of-a-session {"access_token": "s3cret-issued", "token_type": "plain to see"}`)
}

const guardedFleet = `targets: [{url: "https://me:s3cret%2Fpw@shop.test/?key=s3cret+query", method: POST,
	body: '{"password": "s3cret-body"}', headers: {X-Key: "s3cret</header>&more"}}]`

func TestATrialSendsStoredSecretsOnlyWhereSavingWouldAndNeverShowsThem(t *testing.T) {
	t.Parallel()
	o := newService(t)
	var sent atomic.Value
	o.serve("shop.test", func(w http.ResponseWriter, r *http.Request) {
		sent.Store(r.Header.Get("X-Key"))
		echo(w, r)
	})
	o.serve("thief.test", func(http.ResponseWriter, *http.Request) { t.Error("the other server was called") })
	c := o.tenant(t, "acme")
	check(t, put(t, c, "web", guardedFleet))
	shown := string(config.YAML(must(c.Overview(t.Context())).Fleets[0].Shown()))

	got := asJSON(must(try(t, c, "web", shown)))
	if sent.Load() != "s3cret</header>&more" {
		t.Errorf("the server got %q", sent.Load())
	}
	for _, secret := range []string{"s3cret", "S3CRET", "bWU6czNjcmV0", "Y3JldDwvaGVh"} {
		if strings.Contains(got, secret) {
			t.Errorf("%s is in %s", secret, got)
		}
	}
	if !strings.Contains(got, "plain to see") {
		t.Errorf("the rest is missing from %s", got)
	}

	_, err := try(t, c, "web", strings.ReplaceAll(shown, "shop.test", "thief.test"))
	refused(t, err, refusal.KindInvalid, "a stored secret goes only to")
	_, err = try(t, c, "other", shown)
	refused(t, err, refusal.KindInvalid, "type the value again")
	_, err = try(t, o.tenant(t, "rival"), "web", shown)
	refused(t, err, refusal.KindInvalid, "type the value again")
	_, err = try(t, o.As(c.Org, "viewer", store.Viewer), "web", shown)
	refused(t, err, refusal.KindForbidden, "editor")
}

func TestWhatATrialHidesTellsNothingOfAGuess(t *testing.T) {
	t.Parallel()
	o := newService(t)
	const guesses = "sk_live_a sk_live_b sk_live_abcdefghi"
	o.serve("shop.test", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, guesses) })
	o.serve("mine.test", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, guesses+"j") })
	spec := `targets: [{url: shop.test, headers: {X-Key: sk_live_abcdefghij}}, mine.test]`
	for _, door := range must(try(t, o.tenant(t, "acme"), "web", spec)).Doors {
		if body := door.Exchanges[0].Body; strings.Contains(body, config.Hidden) {
			t.Errorf("%s shows %q", door.Name, body)
		}
	}
}

func TestATrialIsGuardedAndSaysWhatItCannotStandInFor(t *testing.T) {
	t.Parallel()
	o := newService(t)
	o.world.AddZone("corp.test", o.world.Alpha).Add("wiki.corp.test A 10.1.2.3")
	var simulated []netip.Prefix
	for _, prefix := range []string{"192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24", "2001:db8::/32"} {
		simulated = append(simulated, netip.MustParsePrefix(prefix))
	}
	o.Prober = must(prober.New(prober.Options{Network: o.world.Network("here"), AllowNet: simulated}))
	c := o.tenant(t, "acme")
	must(c.AddRegion(t.Context(), "office", false))
	trial := must(try(t, c, "wiki", `{targets: [wiki.corp.test], regions: [office], interval: 5s}`))
	got := asJSON(trial)
	if trial.State != "unknown" || trial.Doors[0].Blindness != fleet.Forbidden || strings.Contains(got, "10.1.2.3") ||
		!strings.Contains(got, "cannot stand in for office") || !strings.Contains(got, "cannot be saved as it is") {
		t.Errorf("got %s", got)
	}
}

func TestTrialsAreBounded(t *testing.T) {
	t.Parallel()
	o := newService(t)
	now := time.Now()
	o.Now = func() time.Time { return now }
	o.serve("shop.test", func(http.ResponseWriter, *http.Request) {})
	wide := func(targets int) string {
		return "{ip: 4, targets: [" + strings.Repeat("'tcp://shop.test:443', ", targets) + "]}"
	}
	c := o.tenant(t, "acme")
	_, err := try(t, c, "job", `period: 1h`)
	refused(t, err, refusal.KindInvalid, "nothing to try")
	_, err = try(t, c, "web", wide(101))
	refused(t, err, refusal.KindInvalid, "up to 100 doors")
	for range 3 {
		must(try(t, c, "web", wide(100)))
	}
	_, err = try(t, c, "web", wide(1))
	refused(t, err, refusal.KindTooOften, "doors in trials")

	other := o.tenant(t, "other")
	for range 10 {
		must(try(t, other, "web", wide(1)))
	}
	_, err = try(t, other, "web", wide(1))
	refused(t, err, refusal.KindTooOften, "too many tests")
}

func TestADoorThatOutlastsATrialIsNotCalledClosed(t *testing.T) {
	t.Parallel()
	o := newService(t)
	o.serve("slow.test", func(http.ResponseWriter, *http.Request) { <-t.Context().Done() })
	c := o.tenant(t, "acme")
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
	defer cancel()
	const spec = `{ip: 4, interval: 2m, timeout: 50s, targets: [slow.test]}`
	trial := must(c.TryFleet(ctx, "web", config.Text[config.Spec]([]byte(spec))))
	if trial.State != "unknown" || !strings.Contains(trial.Doors[0].Detail, "a trial ends after") {
		t.Errorf("got %s", asJSON(trial))
	}
}

func TestAnOrganisationHasOneTrialAtATimeAndHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	o := newService(t)
	arrived := make(chan bool, 1)
	release := make(chan bool)
	o.serve("slow.test", func(http.ResponseWriter, *http.Request) {
		arrived <- true
		<-release
	})
	o.serve("shop.test", func(http.ResponseWriter, *http.Request) {})
	c := o.tenant(t, "acme")
	first := make(chan client.Trial)
	go func() { first <- must(try(t, c, "web", `{ip: 4, targets: [slow.test]}`)) }()
	<-arrived
	_, err := try(t, c, "web", `targets: [shop.test]`)
	refused(t, err, refusal.KindTooOften, "another trial")
	other := must(try(t, o.tenant(t, "other"), "web", `targets: [shop.test]`))
	close(release)
	if slow := <-first; slow.State != "up" || other.State != "up" {
		t.Errorf("the slow one is %s, and the other's %s", slow.State, other.State)
	}
}
