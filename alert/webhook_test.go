package alert

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"ajar/fleet"
)

// postWebhook returns the request that one attempt makes at the given time.
func postWebhook(t *testing.T, to fleet.Destination, at time.Time) (http.Header, []byte) {
	t.Helper()
	headers := make(chan http.Header, 1)
	bodies := make(chan []byte, 1)
	to.Channel = fleet.Webhook
	to.Address = serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		headers <- r.Header
		bodies <- body
		w.WriteHeader(http.StatusNoContent)
	})
	sender := Sender{Client: NewClient(nil), Now: func() time.Time { return at }}
	if err := sender.Send(t.Context(), to, outage()); err != nil {
		t.Fatal(err)
	}
	return <-headers, <-bodies
}

func TestEachAttemptIsSignedAfreshUnderOneID(t *testing.T) {
	key := []byte("0123456789abcdef0123456789abcdef")
	to := fleet.Destination{Secret: "whsec_" + base64.StdEncoding.EncodeToString(key)}
	verifier, err := standardwebhooks.NewWebhook(to.Secret)
	if err != nil {
		t.Fatal(err)
	}
	event, _ := json.Marshal(outage())
	for _, at := range []time.Time{time.Now(), time.Now().Add(time.Minute)} {
		header, body := postWebhook(t, to, at)
		if err := verifier.Verify(body, header); err != nil || string(body) != string(event) {
			t.Errorf("got %s, %v", body, err)
		}
		stamp := strconv.FormatInt(at.Unix(), 10)
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte("evt_1." + stamp + "." + string(body)))
		if header.Get("Webhook-Id") != "evt_1" || header.Get("Webhook-Timestamp") != stamp ||
			header.Get("Webhook-Signature") != "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)) {
			t.Errorf("got %v", header)
		}
	}
}

func TestWithNoSecretAWebhookIsUnsigned(t *testing.T) {
	header, _ := postWebhook(t, fleet.Destination{}, noon)
	if header.Get("Webhook-Id") != "evt_1" || header["Webhook-Signature"] != nil {
		t.Errorf("got %v", header)
	}
}

func TestATemplatesBodyIsWhatIsSigned(t *testing.T) {
	header, body := postWebhook(t, fleet.Destination{Secret: signingSecret, Template: "{{.Type}} {{.Data.Fleet}}",
		Headers: map[string]string{"Content-Type": "text/plain", "Authorization": "Bearer x"}}, time.Now())
	verifier, _ := standardwebhooks.NewWebhook(signingSecret)
	if err := verifier.Verify(body, header); err != nil || string(body) != "fleet.down web" ||
		header.Get("Content-Type") != "text/plain" || header.Get("Authorization") != "Bearer x" {
		t.Errorf("got %s, %v, %v", body, header, err)
	}
}

func TestABrokenDestinationIsPermanent(t *testing.T) {
	server := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("it was sent") })
	for _, to := range []fleet.Destination{
		{Channel: fleet.Webhook, Address: server, Template: `{{index "` + secret + `" 99}}`},
		{Channel: fleet.Webhook, Address: server, Secret: secret + "!"},
		{Channel: fleet.Webhook, Address: server + "/%" + secret},
		{Channel: "pigeon", Address: server},
	} {
		if got := failureOf(t, newSender().Send(t.Context(), to, outage())); !got.Permanent {
			t.Errorf("got %+v", *got)
		}
	}
}
