package alert

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"path"

	"ajar/fleet"
)

// ntfy turns a message of over 4,096 bytes into an attachment, and refuses JSON of over
// twice that. These leave room for the link even if JSON doubles every character.
const (
	ntfyLimit      = 3400
	ntfyTitleLimit = 200
)

var ntfyPriorities = map[severity]int{down: 5, warning: 4, early: 2}

const ntfyDefaultPriority = 3

type ntfyMessage struct {
	Topic    string `json:"topic"`
	Title    string `json:"title"`
	Message  string `json:"message"`
	Priority int    `json:"priority"`
	Click    string `json:"click,omitempty"`
}

// ntfy posts JSON, which goes to the server's root and keeps users' text out of headers.
func (s *Sender) ntfy(ctx context.Context, to fleet.Destination, e fleet.Event) error {
	root, err := url.Parse(to.Address)
	if err != nil {
		return errBadURL
	}
	folder, topic := path.Split(root.Path)
	root.Path = folder
	header := http.Header{}
	if to.Secret != "" {
		header.Set("Authorization", "Bearer "+to.Secret)
	}
	m := messageOf(e)
	return s.postJSON(ctx, to, root.String(), header, ntfyMessage{
		Topic:    topic,
		Title:    truncate(oneLine(cmp.Or(e.Data.Fleet, "Ajar")), ntfyTitleLimit, verbatim),
		Message:  m.text(ntfyLimit, verbatim, m.link),
		Priority: cmp.Or(ntfyPriorities[m.severity], ntfyDefaultPriority),
		Click:    m.link,
	})
}
