package release

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"ajar/alert"
	"ajar/alert/outbox"
	"ajar/fleet"
	"ajar/store"
)

// checkoutDown is the id of the alarm that one webhook has yet to take.
const checkoutDown = "evt_f13c1266079ebdb4c30f9e1b"

type listedDelivery struct {
	State string
	Event fleet.Event
}

func (d listedDelivery) line() string {
	return string(d.Event.Type) + " " + d.Event.Data.Fleet + " " + d.State
}

// The alarms that stand are not raised again, so the list is the release's own.
func TestDeliveriesAreKept(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db *store.Store) {
		want := slices.Concat(
			slices.Repeat([]string{"fleet.down checkout delivered"}, 3),
			slices.Repeat([]string{"fleet.down late delivered"}, 2),
			[]string{"fleet.down checkout waiting", "fleet.down checkout set aside"})
		wantList(serve(t, db), keys.OwnerToken, "/deliveries", listedDelivery.line, want...)
	})
}

func TestDestinationsKeepTheirSecrets(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db *store.Store) {
		a := serve(t, db).aggregator
		var kept strings.Builder
		for _, to := range slices.Concat(a.Destinations(store.Operator), a.Destinations(2)) {
			kept.WriteString(strings.Join([]string{string(to.Channel), to.Address, to.Secret}, " ") + "\n")
		}
		const hooks = "http://127.0.0.1:9000"
		wantText(t, "the destinations", kept.String(),
			"webhook "+hooks+"/operator "+keys.WebhookSecret, "slack "+hooks+"/slack", "email ops@example.org",
			"pagerduty 0123456789abcdef0123456789abcdef", "webhook "+hooks+"/applied "+keys.WebhookSecret,
			"discord "+hooks+"/refusing", "teams "+hooks+"/teams", "ntfy "+hooks+"/topic tk_fixture",
			"telegram -1001234567890 123:abc", "email owner@example.org")
	})
}

func TestAWaitingAlertGoesOut(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db *store.Store) {
		signer := must(standardwebhooks.NewWebhook(keys.WebhookSecret))
		received := make(chan http.Header, 100)
		receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/waiting" && signer.VerifyIgnoringTimestamp(must(io.ReadAll(r.Body)), r.Header) == nil {
				received <- r.Header
			}
		}))
		t.Cleanup(receiver.Close)
		dial := func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, receiver.Listener.Addr().String())
		}
		senders := outbox.NewSenders(nil, dial)
		senders.Operator.Client = alert.NewClient(dial)

		s := newSite(t, db, keys.StoppedAt.Add(time.Minute), "").run()
		s.background((&outbox.Outbox{Store: db, Holding: s.aggregator.Judge.Holding,
			Destinations: s.aggregator.Destinations, Page: s.aggregator.Publisher.FindPage,
			Senders: senders, Now: s.aggregator.Judge.Now, Log: quiet}).Run)
		await(t, "the alert", func() bool { return len(received) > 0 })
		header := <-received
		if header.Get(standardwebhooks.HeaderWebhookID) != checkoutDown || header.Get("X-Key") != "hook-header-secret" {
			t.Errorf("the alert came with %v", header)
		}
	})
}
