package alert

import (
	"context"
	"net/http"
	"regexp"

	"ajar/fleet"
)

const (
	discordLimit   = 2000
	suppressEmbeds = 1 << 2
	// discordUserAgent has the form that Discord asks for, with a URL and a version. It may block any other.
	discordUserAgent = "DiscordBot (https://ajar.invalid, 1) Ajar"
)

// discordMarkup includes the colon, which starts emoji and links.
var discordMarkup = regexp.MustCompile("[\\\\*_~|`<>\\[\\]#@:-]")

func discordEscape(text string) string { return discordMarkup.ReplaceAllString(text, `\$0`) }

type discordMessage struct {
	Content         string `json:"content"`
	Flags           int    `json:"flags"`
	AllowedMentions struct {
		// Parse is an empty list, which lets nothing ping.
		Parse [0]string `json:"parse"`
	} `json:"allowed_mentions"`
}

func (s *Sender) discord(ctx context.Context, to fleet.Destination, e fleet.Event) error {
	// Without wait, Discord reports success for a message that it did not save.
	address, err := withQuery(to.Address, "wait", "true")
	if err != nil {
		return err
	}
	m := messageOf(e)
	payload := discordMessage{Content: m.text(discordLimit, discordEscape, verbatim), Flags: suppressEmbeds}
	return s.postJSON(ctx, to, address, http.Header{"User-Agent": {discordUserAgent}}, payload)
}
