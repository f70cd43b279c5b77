package domains

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"ajar/fleet"
	"ajar/store"
	"ajar/test/storetest"
)

// rig is a job with a real database, a local registry and a clock that the test moves.
type rig struct {
	t       *testing.T
	store   *store.Store
	options Options
	job     *Job
	now     time.Time
	fence   store.Fence
	// told is the newest delivery that expect has seen, for each organisation.
	told map[store.OrgID]int64

	// mu guards what the registry shares with the test.
	mu      sync.Mutex
	expires map[string]time.Time
	// replies are whole ones by path, with HOST for the server's address. They come before expires.
	replies map[string]string
	away    bool
	asked   []string
}

func newRig(t *testing.T) *rig {
	r := &rig{
		t:       t,
		now:     time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC),
		expires: map[string]time.Time{},
		told:    map[store.OrgID]int64{},
	}
	r.store = storetest.Open(t)
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)
	r.options = Options{Store: r.store, Fence: func() store.Fence { return r.fence },
		Bootstrap: server.URL + "/dns.json",
		AllowNet:  []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}, Now: func() time.Time { return r.now },
		Log: slog.New(slog.DiscardHandler)}
	r.failOver()
	return r
}

func (r *rig) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	domain := path.Base(request.URL.Path)
	if domain == "dns.json" {
		fmt.Fprintf(w, `{"services": [[["test", "br"], ["http://%s/"]]]}`, request.Host)
		return
	}
	r.asked = append(r.asked, domain)
	if r.away {
		panic(http.ErrAbortHandler)
	}
	if reply, given := r.replies[request.URL.Path]; given {
		fmt.Fprint(w, strings.ReplaceAll(reply, "HOST", request.Host))
	} else if date, known := r.expires[domain]; known {
		fmt.Fprintf(w, `{"events": [{"eventAction": "expiration", "eventDate": %q}]}`, date.Format(time.RFC3339))
	} else {
		fmt.Fprint(w, `{}`)
	}
}

func (r *rig) atRegistry(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
}

func (r *rig) expiresIn(domain string, left time.Duration) {
	r.atRegistry(func() { r.expires[domain] = r.now.Add(left) })
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (r *rig) equal(got, want any) {
	r.t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		r.t.Fatalf("at %s (-want +got):\n%s", r.now, diff)
	}
}

func (r *rig) failOver() {
	r.fence = storetest.Lead(r.t, r.store).Fence
	r.job = New(r.options)
}

var destinations = []fleet.Destination{
	{Channel: fleet.Email, Address: "all"},
	{Channel: fleet.Email, Address: "mail", Fleets: []string{"mail"}},
	{Channel: fleet.Email, Address: "outages", Events: []string{"fleet.*"}},
}

// watch replaces an organisation's fleets, each written as "NAME HOST".
func (r *rig) watch(org store.OrgID, fleets ...string) {
	config := &fleet.Config{Alerts: destinations}
	for _, text := range fleets {
		name, host, _ := strings.Cut(text, " ")
		config.Fleets = append(config.Fleets, &fleet.Fleet{
			Name:     name,
			Interval: time.Minute,
			Targets:  []fleet.Target{{URL: "https://" + host}},
		})
	}
	r.equal(r.store.Edit(r.t.Context(), org, fleet.At(r.now), func(s *store.Setup) error {
		s.Replace(config, false)
		return nil
	}), nil)
}

func (r *rig) pass(after time.Duration) {
	r.t.Helper()
	r.now = r.now.Add(after)
	r.equal(r.job.Pass(r.t.Context()), nil)
}

// expect compares an organisation's new deliveries, as "DESTINATION TYPE: SUMMARY".
func (r *rig) expect(org store.OrgID, want ...string) {
	r.t.Helper()
	var got []string
	for _, d := range slices.Backward(must(r.store.Deliveries(r.t.Context(), org, 0, 100))) {
		if d.ID > r.told[org] {
			to := slices.IndexFunc(destinations, func(to fleet.Destination) bool { return to.Key() == d.Destination })
			got = append(got, fmt.Sprintf("%s %s: %s", destinations[to].Address, d.Event.Type, d.Event.Data.Summary))
			r.told[org] = d.ID
		}
	}
	r.equal(got, want)
}

func (r *rig) wasAsked(want ...string) {
	r.t.Helper()
	r.atRegistry(func() {
		r.equal(r.asked, want)
		r.asked = nil
	})
}

func TestADomainIsWarnedOfOnceAtEachStepAndClearsWithinADay(t *testing.T) {
	r := newRig(t)
	r.expiresIn("example.com.br", 32*fleet.Day)
	r.watch(store.Operator, "web shop.example.com.br", "api api.example.com.br")
	r.pass(0)
	r.wasAsked("example.com.br")
	steps := map[int]string{30: "in 30 days", 14: "in 14 days", 7: "in 7 days", 3: "in 3 days", 1: "within a day"}
	for left := 31; left > 0; left-- {
		r.pass(fleet.Day)
		r.failOver()
		r.pass(0)
		r.wasAsked("example.com.br")
		if when := steps[left]; when != "" {
			r.expect(store.Operator, "all domain.expiring: The registration of example.com.br expires "+when+".")
		}
		r.expect(store.Operator)
	}
	r.expiresIn("example.com.br", 365*fleet.Day)
	r.pass(fleet.Day - time.Minute)
	r.pass(fleet.Day)
	r.expect(store.Operator,
		"all domain.renewed: The registration of example.com.br has been renewed until 2028-02-01.")
}

func TestARegistryThatSaysNothingRaisesAndErasesNothing(t *testing.T) {
	r := newRig(t)
	r.expiresIn("shop.test", 90*fleet.Day)
	r.watch(store.Operator, "web shop.test", "quiet quiet.test", "other a.example", "page me.github.io")
	for _, domain := range []string{"quiet.test", "shop.test"} {
		r.pass(passInterval)
		r.wasAsked(domain)
	}
	known := []fleet.Registration{{Domain: "shop.test", Expires: fleet.At(r.expires["shop.test"])}}
	r.watch(store.Operator, "web shop.test")
	r.atRegistry(func() { r.away = true })
	r.pass(fleet.Day)
	r.atRegistry(func() {
		r.away = false
		r.asked = nil
	})
	r.atRegistry(func() { clear(r.expires) })
	r.pass(retryAfter - time.Second)
	r.wasAsked()
	r.pass(time.Second)
	r.wasAsked("shop.test")
	r.pass(70 * fleet.Day)
	r.equal(must(r.store.ChangesSince(t.Context(), store.Position{})).Registrations, known)
	r.expect(store.Operator)
}

func TestEachOrganisationAndDestinationHearsOfItsOwnDomains(t *testing.T) {
	r := newRig(t)
	other := must(r.store.AddOrg(t.Context(), "other", "Other"))
	deleted := must(r.store.AddOrg(t.Context(), "deleted", "Deleted"))
	r.expiresIn("shop.test", 20*fleet.Day)
	r.watch(store.Operator, "web shop.test", "mail safe.test")
	r.watch(other, "web shop.test", "mail mx.shop.test")
	r.watch(deleted, "web shop.test")
	r.pass(0)
	r.pass(0)
	r.wasAsked("safe.test", "shop.test")
	const alarm = " domain.expiring: The registration of shop.test expires in 20 days."
	r.expect(store.Operator, "all"+alarm)
	r.expect(other, "all"+alarm, "mail"+alarm)

	r.watch(other)
	r.equal(r.store.DeleteOrg(t.Context(), deleted, fleet.At(r.now)), nil)
	// Deleting it has ended its alarm, so the job must not end it again.
	lastAlerts := must(r.store.Alerts(t.Context(), deleted))
	r.pass(0)
	const end = " domain.renewed: No fleet uses shop.test any more, so its registration is no longer watched."
	r.expect(other, "all"+end, "mail"+end)
	r.equal(must(r.store.Deliveries(t.Context(), other, 0, 1))[0].Event.Data.Ending, fleet.EndRemoved)
	r.expect(store.Operator)
	r.equal(must(r.store.Alerts(t.Context(), deleted)), lastAlerts)
	_, warnings, _ := r.store.Domains(t.Context())
	r.equal(len(warnings), 1)
}

func TestOnlyTheLeaseholderWorks(t *testing.T) {
	r := newRig(t)
	r.expiresIn("shop.test", -time.Hour)
	r.watch(store.Operator, "web shop.test")
	held := r.fence
	r.fence = 0
	r.pass(0)
	r.wasAsked()
	r.fence = held + 1
	r.equal(errors.Is(r.job.Pass(t.Context()), store.ErrFenced), true)
	r.expect(store.Operator)
	r.fence = held
	r.pass(0)
	r.expect(store.Operator, "all domain.expiring: The registration of shop.test has expired.")
}

func TestSwitchingLookupsOffEndsTheAlarmsThatStand(t *testing.T) {
	r := newRig(t)
	r.expiresIn("shop.test", -time.Hour)
	r.watch(store.Operator, "web shop.test")
	r.pass(0)
	r.wasAsked("shop.test")
	r.expect(store.Operator, "all domain.expiring: The registration of shop.test has expired.")
	r.job.options.Bootstrap = ""
	r.pass(2 * fleet.Day)
	r.pass(0)
	r.wasAsked()
	r.expect(store.Operator,
		"all domain.renewed: Registries are no longer asked, so the registration of shop.test is no longer watched.")
}
