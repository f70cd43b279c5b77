package alert

import (
	"context"
	"encoding/json"
	"strings"

	"ajar/fleet"
)

// These keep a message under 32,000 bytes, even if JSON doubles every character.
const (
	googleChatLimit        = 10000
	googleChatFallbackSize = 500
)

var googleChatEscape = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace

// googleChatFallbackEscape covers <users/all>.
var googleChatFallbackEscape = strings.NewReplacer("<", "<"+wordJoiner).Replace

// googleChatMessage is a card. Its paragraphs are HTML, which can be escaped, as a text message's markup cannot.
type googleChatMessage struct {
	// Fallback is what a phone's notification shows.
	Fallback string            `json:"fallbackText"`
	Cards    [1]googleChatCard `json:"cardsV2"`
}

type googleChatCard struct {
	ID   string `json:"cardId"`
	Card struct {
		Sections [1]struct {
			Widgets []googleChatWidget `json:"widgets"`
		} `json:"sections"`
	} `json:"card"`
}

// googleChatWidget has one of its two fields.
type googleChatWidget struct {
	Paragraph struct {
		Text string `json:"text"`
	} `json:"textParagraph,omitzero"`
	ButtonList struct {
		Buttons []googleChatButton `json:"buttons"`
	} `json:"buttonList,omitzero"`
}

type googleChatButton struct {
	Text    string `json:"text"`
	OnClick struct {
		OpenLink struct {
			URL string `json:"url"`
		} `json:"openLink"`
	} `json:"onClick"`
}

func (s *Sender) googleChat(ctx context.Context, to fleet.Destination, e fleet.Event) error {
	address, err := withQuery(to.Address, "requestId", idempotencyKey(to, e))
	if err != nil {
		return err
	}
	m := messageOf(e)
	payload := googleChatMessage{Fallback: truncate(m.lines[0], googleChatFallbackSize, googleChatFallbackEscape)}
	payload.Cards[0].ID = "ajar"
	payload.Cards[0].Card.Sections[0].Widgets = googleChatWidgets(m)
	return s.sendJSON(ctx, to, request{url: address, amend: amendGoogleChat}, payload)
}

func googleChatWidgets(m message) []googleChatWidget {
	lines := m.fit(googleChatLimit, googleChatEscape)
	lines[0] = "<b>" + lines[0] + "</b>"
	var text, links googleChatWidget
	text.Paragraph.Text = strings.Join(lines, "<br>")
	if len(m.links) == 0 {
		return []googleChatWidget{text}
	}
	for _, l := range m.links {
		button := googleChatButton{Text: l.label}
		button.OnClick.OpenLink.URL = l.url
		links.ButtonList.Buttons = append(links.ButtonList.Buttons, button)
	}
	return []googleChatWidget{text, links}
}

// amendGoogleChat allows for a 400 that is about the URL, as the one for a wrong key is.
func amendGoogleChat(f *Failure, r reply) {
	var answer struct {
		Error struct{ Message, Status string }
	}
	if json.Unmarshal(r.body, &answer) != nil || answer.Error.Status == "" {
		return
	}
	f.explain(r.to, answer.Error.Message, answer.Error.Status)
	f.Permanent = f.Permanent && strings.HasPrefix(answer.Error.Message, "Invalid JSON payload")
}
