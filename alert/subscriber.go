package alert

import (
	"context"
	"net/http"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"ajar/fleet"
)

// Notice is a message to a status page's subscriber. Its JSON is the body of their webhook.
type Notice struct {
	ID        string    `json:"id"`
	Type      string    `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Page      string    `json:"page"`
	Summary   string    `json:"summary"`
	Notes     []string  `json:"notes"`
	// URL is where the news is, or where a subscription is confirmed.
	URL string `json:"url,omitempty"`
	// SubscriptionURL is where the subscription is changed or ended, and SubscriptionLabel says so.
	SubscriptionURL   string `json:"subscription_url,omitempty"`
	SubscriptionLabel string `json:"-"`

	Incident    *NoticeSubject       `json:"incident,omitempty"`
	Maintenance *NoticeSubject       `json:"maintenance,omitempty"`
	Components  []fleet.ComponentRef `json:"components,omitempty"`
}

// NoticeSubject is the incident or the window that a notice is about.
type NoticeSubject struct {
	ID     string             `json:"id,omitempty"`
	Title  string             `json:"title"`
	Start  time.Time          `json:"start"`
	End    time.Time          `json:"end,omitzero"`
	Status fleet.UpdateStatus `json:"status,omitempty"`
	Update string             `json:"update,omitempty"`
}

// Subject is the summary after the page's title, if it still has one.
func (n Notice) Subject() string {
	if n.Page == "" {
		return n.Summary
	}
	return "[" + n.Page + "] " + n.Summary
}

// strangerTimeout is short, since a page's subscribers share their connections.
const strangerTimeout = 5 * time.Second

// Notify makes one attempt at a subscriber's webhook or Slack channel. Its error is nil or a *Failure.
func (s *Sender) Notify(ctx context.Context, to fleet.Destination, n Notice) error {
	ctx, cancel := context.WithTimeout(ctx, strangerTimeout)
	defer cancel()
	if to.Channel != fleet.Slack {
		header := http.Header{}
		header.Set(standardwebhooks.HeaderWebhookID, n.ID)
		return s.postJSON(ctx, to, to.Address, header, n)
	}
	m := message{lines: append([]string{oneLine(n.Subject())}, n.Notes...)}
	m.addLink(pageLabel, n.URL)
	m.addLink(n.SubscriptionLabel, n.SubscriptionURL)
	return s.postJSON(ctx, to, to.Address, nil, slackMessage{Text: m.text(slackLimit, slackEscape, slackLinkEscape)})
}

// Handshake asks a URL whether it takes webhooks from the origin, a host name, by a method that changes nothing.
// It follows CloudEvents' HTTP 1.1 Web Hooks §4.
func (s *Sender) Handshake(ctx context.Context, address, origin string) error {
	ctx, cancel := context.WithTimeout(ctx, strangerTimeout)
	defer cancel()
	var allowed string
	ask := request{
		method:   http.MethodOptions,
		url:      address,
		header:   http.Header{"Webhook-Request-Origin": {origin}},
		accepted: func(r reply) { allowed = r.header.Get("WebHook-Allowed-Origin") },
	}
	if err := s.do(ctx, fleet.Destination{Address: address}, ask, "application/json", nil); err != nil {
		return err
	}
	if allowed != origin && allowed != "*" {
		return permanent("the receiver has not agreed to take webhooks")
	}
	return nil
}
