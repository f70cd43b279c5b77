package config

import (
	"encoding/base64"
	"net/mail"
	"path"
	"regexp"
	"strings"

	"ajar/fleet"
)

// channel is how one kind of destination is written.
type channel struct {
	name fleet.Channel
	// keys are those that it takes besides its name and the filters.
	keys []string
	read func(address value, keys fields) fleet.Destination
	// field is where a spec keeps the address.
	field func(*DestinationSpec) *string
}

var channels = []channel{
	{fleet.Webhook, []string{"secret", "template", "headers"}, readWebhook, func(s *DestinationSpec) *string { return &s.Webhook }},
	{fleet.Slack, nil, readChat, func(s *DestinationSpec) *string { return &s.Slack }},
	{fleet.Discord, nil, readChat, func(s *DestinationSpec) *string { return &s.Discord }},
	{fleet.Teams, nil, readChat, func(s *DestinationSpec) *string { return &s.Teams }},
	{fleet.PagerDuty, []string{"server"}, readPagerDuty, func(s *DestinationSpec) *string { return &s.PagerDuty }},
	{fleet.Telegram, []string{"token", "server"}, readTelegram, func(s *DestinationSpec) *string { return &s.Telegram }},
	{fleet.Ntfy, []string{"token"}, readNtfy, func(s *DestinationSpec) *string { return &s.Ntfy }},
	{fleet.Email, nil, readEmail, func(s *DestinationSpec) *string { return &s.Email }},
}

// address returns a URL as text, or "".
func (v value) address(example string) string {
	if u := v.webURL(example); u != nil {
		return u.String()
	}
	return ""
}

// matching returns text that fits a pattern. Its error never repeats the text, which may be a secret.
func (v value) matching(pattern *regexp.Regexp, mend string) string {
	text, ok := v.text()
	if ok && !pattern.MatchString(text) {
		v.fail("%s", mend)
	}
	return text
}

func readWebhook(address value, keys fields) fleet.Destination {
	d := fleet.Destination{
		Address: address.address("https://hooks.example.org/ajar"),
		Secret:  readSigningSecret(keys.get("secret")),
		Headers: readHeaders(keys.get("headers"), "Host", "Webhook-Id", "Webhook-Timestamp", "Webhook-Signature"),
	}
	template := keys.get("template")
	if text, ok := template.raw(); ok {
		d.Template = text
		// Trying one out can be slow, so a small file may have only a few.
		template.reader.templates++
		if template.reader.templates > template.reader.scaled(maxAlerts) {
			template.fail("the file is over the limit of %d templates", template.reader.scaled(maxAlerts))
			template.reader.abandoned = true
		} else if err := d.CheckTemplate(); err != nil {
			template.fail("%.400s", templateSource.ReplaceAllString(err.Error(), ""))
		}
	}
	return d
}

// templateSource is where text/template's errors quote the template, which may hold a secret.
var templateSource = regexp.MustCompile(`executing "body" at <.*?>: (error calling _\w+: )?`)

// readSigningSecret takes what Standard Webhooks verifiers do: base64, after an optional whsec_.
func readSigningSecret(v value) string {
	secret, ok := v.text()
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, "whsec_"))
	if ok && (err != nil || len(key) == 0) {
		v.fail("a signing secret is whsec_ and then base64; make one with: echo whsec_$(openssl rand -base64 32)")
	}
	return secret
}

func readChat(address value, _ fields) fleet.Destination {
	return fleet.Destination{Address: address.address("the whole webhook URL that the service gave you, starting https://")}
}

var (
	tokenPattern    = regexp.MustCompile(`^[!-~]+$`)
	routingPattern  = regexp.MustCompile(`^[\w-]+$`)
	chatPattern     = regexp.MustCompile(`^(-?\d+|@\w+)$`)
	botTokenPattern = regexp.MustCompile(`^\d+:[\w-]+$`)
	topicPattern    = regexp.MustCompile(`^[\w-]{1,64}$`)
)

func readPagerDuty(address value, keys fields) fleet.Destination {
	return fleet.Destination{
		Address: address.matching(routingPattern, "it is not a routing key; copy the Integration Key of an Events API v2 integration"),
		Server:  keys.get("server").address("https://events.eu.pagerduty.com"),
	}
}

func readTelegram(address value, keys fields) fleet.Destination {
	token := keys.get("token")
	if !token.given() {
		token.fail("Telegram needs the bot's token; add `token: ${TELEGRAM_TOKEN}`")
	}
	return fleet.Destination{
		Address: address.matching(chatPattern, `it is not a chat; write its number, like -1001234567890, or "@channel" in quotes`),
		Secret:  token.matching(botTokenPattern, "it is not a bot's token; BotFather gives one as digits, a colon and then letters"),
		Server:  keys.get("server").address("https://api.telegram.org"),
	}
}

func readNtfy(address value, keys fields) fleet.Destination {
	const example = "https://ntfy.sh/my-topic"
	d := fleet.Destination{Secret: keys.get("token").matching(tokenPattern, "it is not an access token; ntfy's start with tk_")}
	if u := address.webURL(example); u != nil {
		u.Path = strings.TrimRight(u.Path, "/")
		u.RawPath = ""
		if !topicPattern.MatchString(path.Base(u.Path)) {
			address.fail("the URL must end in a topic of up to 64 letters, digits, `_` and `-`, like %s", example)
		}
		d.Address = u.String()
	}
	return d
}

func readEmail(address value, _ fields) fleet.Destination {
	text, ok := address.text()
	if !ok {
		return fleet.Destination{}
	}
	parsed, err := mail.ParseAddress(text)
	if err != nil {
		address.fail("it is not one mail address; write it like ops@example.com, with an entry for each recipient")
		return fleet.Destination{}
	}
	parsed.Name = ""
	return fleet.Destination{Address: strings.Trim(parsed.String(), "<>")}
}
