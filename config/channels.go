package config

import (
	"encoding/base64"
	"net/mail"
	"path"
	"regexp"
	"slices"
	"strings"

	"ajar/fleet"
)

// Channel is a kind of destination. Its address is the field of DestinationSpec that has its name.
type Channel struct {
	Name  fleet.Channel
	Title string
	// Options are the further keys that it takes.
	Options []string
	// server is an example for the option of that name.
	server string
	// check takes the place of the address. It may put the address in its usual form.
	check func(address *place, d *fleet.Destination)
}

// Channels lists every channel, in the order that the dashboard offers them. Package alert can send to each.
var Channels = []Channel{
	{Name: fleet.Slack, Title: "Slack", check: checkChat},
	{Name: fleet.Email, Title: "Email", check: checkEmail},
	{
		Name: fleet.PagerDuty, Title: "PagerDuty", check: checkPagerDuty,
		Options: []string{"server"}, server: "https://events.eu.pagerduty.com",
	},
	{Name: fleet.Discord, Title: "Discord", check: checkChat},
	{Name: fleet.Teams, Title: "Microsoft Teams", check: checkChat},
	{
		Name: fleet.Telegram, Title: "Telegram", check: checkTelegram,
		Options: []string{"token", "server"}, server: "https://api.telegram.org",
	},
	{Name: fleet.Ntfy, Title: "ntfy", check: checkNtfy, Options: []string{"token"}},
	{Name: fleet.Webhook, Title: "Webhook", check: checkWebhook, Options: []string{"secret", "template", "headers"}},
}

// FindChannel returns the row of Channels with that name.
func FindChannel(name fleet.Channel) (Channel, bool) {
	i := slices.IndexFunc(Channels, func(c Channel) bool { return c.Name == name })
	if i < 0 {
		return Channel{}, false
	}
	return Channels[i], true
}

// Address returns the key that has the channel's name.
func (c Channel) Address() Key { return destinationKey(string(c.Name)) }

// Keys returns all that a destination on the channel may have: its address, its options and then the common keys.
func (c Channel) Keys() []Key {
	keys := []Key{c.Address()}
	for _, option := range c.Options {
		keys = append(keys, destinationKey(option))
	}
	return append(keys, KeysOf[DestinationSpec]("")...)
}

func destinationKey(name string) Key {
	keys := Keys[DestinationSpec]()
	return keys[slices.IndexFunc(keys, func(k Key) bool { return k.Name == name })]
}

// webAddress is webURL as text.
func (p *place) webAddress(text, example string) string {
	if u := p.webURL(text, example); u != nil {
		return u.String()
	}
	return ""
}

// match refuses text that does not fit a pattern. The advice must not repeat the text, which may be a secret.
func (p *place) match(text string, pattern *regexp.Regexp, advice string) {
	if text != "" && !pattern.MatchString(text) {
		p.fail("%s", advice)
	}
}

func checkWebhook(address *place, d *fleet.Destination) {
	d.Address = address.webAddress(d.Address, "https://hooks.example.org/ajar")
	// Standard Webhooks verifiers take base64, after an optional whsec_.
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(d.Secret, "whsec_"))
	if d.Secret != "" && (err != nil || len(key) == 0) {
		address.parent.child("secret").fail("a signing secret is whsec_ and then base64; " +
			"make one with: echo whsec_$(openssl rand -base64 32)")
	}
	if d.Template != "" {
		checkTemplate(address.parent.child("template"), d)
	}
}

// templateSource is where text/template's errors quote the template, which may hold a secret.
var templateSource = regexp.MustCompile(`executing "body" at <.*?>: (error calling _\w+: )?`)

func checkTemplate(p *place, d *fleet.Destination) {
	// Trying one out can be slow, so a small file may have only a few.
	p.templates++
	if limit := p.scaled(maxTemplates); p.templates > limit {
		p.fail("the file is over the limit of %d templates", limit)
		p.abandoned = true
	} else if err := d.CheckTemplate(); err != nil {
		p.fail("%.400s", templateSource.ReplaceAllString(err.Error(), ""))
	}
}

func checkChat(address *place, d *fleet.Destination) {
	d.Address = address.webAddress(d.Address, "the whole webhook URL that the service gave you, starting https://")
}

var (
	tokenPattern    = regexp.MustCompile(`^[!-~]+$`)
	routingPattern  = regexp.MustCompile(`^[\w-]+$`)
	chatPattern     = regexp.MustCompile(`^(-?\d+|@\w+)$`)
	botTokenPattern = regexp.MustCompile(`^\d+:[\w-]+$`)
	topicPattern    = regexp.MustCompile(`^[\w-]{1,64}$`)
)

func checkPagerDuty(address *place, d *fleet.Destination) {
	address.match(d.Address, routingPattern,
		"it is not a routing key; copy the Integration Key of an Events API v2 integration")
}

func checkTelegram(address *place, d *fleet.Destination) {
	address.match(d.Address, chatPattern,
		`it is not a chat; write its number, like -1001234567890, or "@channel" in quotes`)
	token := address.parent.child("token")
	if d.Secret == "" {
		token.fail("Telegram needs the bot's token; add `token: ${TELEGRAM_TOKEN}`")
	}
	token.match(d.Secret, botTokenPattern,
		"it is not a bot's token; BotFather gives one as digits, a colon and then letters")
}

func checkNtfy(address *place, d *fleet.Destination) {
	const example = "https://ntfy.sh/my-topic"
	address.parent.child("token").match(d.Secret, tokenPattern, "it is not an access token; ntfy's start with tk_")
	u := address.webURL(d.Address, example)
	if u == nil {
		return
	}
	u.Path = strings.TrimRight(u.Path, "/")
	u.RawPath = ""
	if !topicPattern.MatchString(path.Base(u.Path)) {
		address.fail("the URL must end in a topic of up to 64 letters, digits, `_` and `-`, like %s", example)
	}
	d.Address = u.String()
}

func checkEmail(address *place, d *fleet.Destination) {
	parsed, err := mail.ParseAddress(d.Address)
	if err != nil {
		address.fail("it is not one mail address; write it like ops@example.com, with an entry for each recipient")
		return
	}
	parsed.Name = ""
	d.Address = strings.Trim(parsed.String(), "<>")
}
