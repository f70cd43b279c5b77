package config

import (
	"cmp"
	"slices"

	"ajar/fleet"
)

// Channel is a kind of destination. Its address is the field of DestinationSpec that has its name.
type Channel struct {
	Name  fleet.Channel
	Title string
	// Kind is the heading that the dashboard offers it under.
	Kind string
	// Options are the further keys that it takes.
	Options []ChannelOption
	// check takes the place of the address. It may put the address in its usual form.
	check func(address *place, d *fleet.Destination)
}

// ChannelOption is a key of DestinationSpec as one channel takes it.
type ChannelOption struct {
	Name string
	// label, hint and form replace the key's own, if they are set.
	label, hint, form string
	// needs names the option in the message for an entry without it. It is empty for one that may be left out.
	needs string
	// example is a value for messages.
	example string
}

// Required reports whether a destination must have the option.
func (o ChannelOption) Required() bool { return o.needs != "" }

// otherServer is the option of a service that few people reach at any but its usual address.
func otherServer(usual string) ChannelOption {
	return ChannelOption{Name: "server", form: "more", hint: "Replaces `" + usual + "`.", example: usual}
}

func europeanServer(url string) ChannelOption {
	return ChannelOption{Name: "server", hint: "For an account in the EU, `" + url + "`.", example: url}
}

const (
	chatKind  = "Chat"
	pagerKind = "On call"
	phoneKind = "Phone"
	otherKind = "Anywhere else"
)

// Channels lists every channel, in the order that the dashboard offers them. Package alert can send to each.
var Channels = []Channel{
	{Name: fleet.Slack, Title: "Slack", Kind: chatKind, check: checkChat},
	{Name: fleet.Teams, Title: "Microsoft Teams", Kind: chatKind, check: checkChat},
	{Name: fleet.Discord, Title: "Discord", Kind: chatKind, check: checkChat},
	{Name: fleet.GoogleChat, Title: "Google Chat", Kind: chatKind, check: checkChat},
	{Name: fleet.Mattermost, Title: "Mattermost", Kind: chatKind, check: checkChat},
	{Name: fleet.Matrix, Title: "Matrix", Kind: chatKind, check: checkMatrix, Options: []ChannelOption{{
		Name: "server", label: "Homeserver", hint: "The URL that clients use, such as `https://matrix.example.org`.",
		needs: "the homeserver's URL", example: "https://matrix.example.org",
	}, {
		Name: "token", label: "Access token", hint: "That of an account which has joined the room.",
		needs: "an access token", example: "${MATRIX_TOKEN}",
	}}},
	{Name: fleet.Telegram, Title: "Telegram", Kind: chatKind, check: checkTelegram, Options: []ChannelOption{{
		Name: "token", label: "Bot’s token", hint: "Make a bot with BotFather, and add it to the chat.",
		needs: "the bot's token", example: "${TELEGRAM_TOKEN}",
	}, otherServer("https://api.telegram.org")}},

	{Name: fleet.PagerDuty, Title: "PagerDuty", Kind: pagerKind, check: checkPagerDuty, Options: []ChannelOption{
		europeanServer("https://events.eu.pagerduty.com"),
	}},
	{Name: fleet.Opsgenie, Title: "Opsgenie", Kind: pagerKind, check: checkOpsgenie, Options: []ChannelOption{
		europeanServer("https://api.eu.opsgenie.com"),
	}},
	{Name: fleet.JSM, Title: "Jira Service Management", Kind: pagerKind, check: checkOpsgenie, Options: []ChannelOption{
		otherServer("https://api.atlassian.com/jsm/ops/integration"),
	}},
	{
		Name: fleet.Alertmanager, Title: "Alertmanager", Kind: pagerKind, check: checkAlertmanager,
		Options: []ChannelOption{{Name: "headers"}},
	},

	{Name: fleet.Twilio, Title: "Twilio SMS", Kind: phoneKind, check: checkTwilio, Options: []ChannelOption{{
		Name: "from", needs: "a sender", example: "+14155550100",
	}, {
		Name: "account", needs: "the account's SID", example: "${TWILIO_ACCOUNT_SID}",
	}, {
		Name: "token", label: "Auth token", hint: "The account’s, or an API key as `SID:SECRET`.",
		needs: "the auth token", example: "${TWILIO_AUTH_TOKEN}",
	}, otherServer("https://api.twilio.com")}},
	{Name: fleet.Pushover, Title: "Pushover", Kind: phoneKind, check: checkPushover, Options: []ChannelOption{{
		Name: "token", label: "Application token", hint: "Register an application with Pushover to get one.",
		needs: "an application's token", example: "${PUSHOVER_TOKEN}",
	}, otherServer("https://api.pushover.net")}},
	{Name: fleet.Ntfy, Title: "ntfy", Kind: phoneKind, check: checkNtfy, Options: []ChannelOption{
		{Name: "token", label: "Access token", hint: "Only a protected topic needs one."},
	}},
	{Name: fleet.Gotify, Title: "Gotify", Kind: phoneKind, check: checkGotify, Options: []ChannelOption{{
		Name: "server", label: "Server", hint: "Its URL, such as `https://gotify.example.org`.",
		needs: "the server's URL", example: "https://gotify.example.org",
	}}},

	{Name: fleet.Email, Title: "Email", Kind: otherKind, check: checkEmail},
	{Name: fleet.Webhook, Title: "Webhook", Kind: otherKind, check: checkWebhook, Options: []ChannelOption{
		{Name: "secret"}, {Name: "template"}, {Name: "headers"},
	}},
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
func (c Channel) Address() Key { return KeyOf[DestinationSpec](string(c.Name)) }

// Keys returns all that a destination on the channel may have: its address, its options and then the common keys.
func (c Channel) Keys() []Key {
	keys := []Key{c.Address()}
	for _, option := range c.Options {
		keys = append(keys, option.key())
	}
	return append(keys, KeysOf[DestinationSpec]("")...)
}

// Option returns the channel's option of that name, if it takes one.
func (c Channel) Option(name string) (ChannelOption, bool) {
	i := slices.IndexFunc(c.Options, func(o ChannelOption) bool { return o.Name == name })
	if i < 0 {
		return ChannelOption{}, false
	}
	return c.Options[i], true
}

func (o ChannelOption) key() Key {
	k := KeyOf[DestinationSpec](o.Name)
	k.Label = cmp.Or(o.label, k.Label)
	k.Hint = cmp.Or(o.hint, k.Hint)
	k.Form = cmp.Or(o.form, k.Form)
	if o.Required() {
		k.Otherwise = ""
	}
	return k
}

// checkRequired refuses an entry that lacks an option which the channel needs.
func (c Channel) checkRequired(p *place, s DestinationSpec) {
	for _, o := range c.Options {
		if o.Required() && !o.key().IsSet(s) {
			p.child(o.Name).fail("%s needs %s; add `%s: %s`", c.Title, o.needs, o.Name, o.example)
		}
	}
}
