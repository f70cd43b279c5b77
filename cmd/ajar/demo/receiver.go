package demo

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"ajar/fleet"
)

// receiveWebhooks starts a receiver such as a user would write, which checks each
// signature and prints the alert.
func receiveWebhooks(events *log.Logger) (to fleet.Destination, stop func(), err error) {
	secret := "whsec_" + base64.StdEncoding.EncodeToString([]byte(rand.Text()))
	verifier, err := standardwebhooks.NewWebhook(secret)
	if err != nil {
		return to, nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return to, nil, err
	}
	receive := func(w http.ResponseWriter, r *http.Request) {
		var event fleet.Event
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 1<<20))
		if err != nil || verifier.Verify(body, r.Header) != nil || json.Unmarshal(body, &event) != nil {
			http.Error(w, "not a signed alert", http.StatusUnauthorized)
			return
		}
		text := fmt.Sprintf("%s: %s", event.Type, event.Data.Summary)
		if event.Type == fleet.CertExpiring {
			text += "\n" + string(body) // one in full, to show the shape
		}
		announce(events, "webhook", text)
	}
	server := &http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(receive)}
	go server.Serve(listener) //nolint:errcheck // it ends only when stopped
	to = fleet.Destination{Channel: fleet.Webhook, Address: "http://" + listener.Addr().String() + "/", Secret: secret}
	return to, func() { server.Close() }, nil
}
