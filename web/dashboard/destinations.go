package dashboard

import (
	"crypto/rand"
	"encoding/base64"
	"slices"
	"strings"

	"ajar/aggregator/manage"
	"ajar/fleet"
	"ajar/fleet/fleetfile"
	"ajar/internal/refusal"
)

// channel is a kind of destination, and the fields that it takes. The first is its address.
type channel struct {
	fleet.Channel
	title  string
	fields []field
}

var serverField = field{name: "server", label: "API server", code: true, placeholder: "The usual one"}

var channels = []channel{
	{fleet.Slack, "Slack", []field{{label: "Webhook URL", hint: "Add an incoming webhook to a Slack app, and pick its channel."}}},
	{fleet.Email, "Email", []field{{label: "Email address", kind: "email", hint: "That of a member who has verified it."}}},
	{fleet.PagerDuty, "PagerDuty", []field{{label: "Integration key", hint: "From an Events API v2 integration on a service."}, serverField}},
	{fleet.Discord, "Discord", []field{{label: "Webhook URL", hint: "Create one in the channel’s integration settings."}}},
	{fleet.Teams, "Microsoft Teams", []field{{label: "Workflow URL", hint: "Create a workflow that posts to a channel when a webhook request is received."}}},
	{fleet.Telegram, "Telegram", []field{{label: "Chat", hint: "Its number, or `@name` for a public channel."},
		{name: "token", label: "Bot token", code: true, required: true, hint: "Make a bot with BotFather, and add it to the chat."}, serverField}},
	{fleet.Ntfy, "ntfy", []field{{label: "Topic URL", hint: "Such as `https://ntfy.sh/TOPIC`."},
		{name: "token", label: "Access token", code: true, hint: "Only for a protected topic."}}},
	{fleet.Webhook, "Webhook", []field{{label: "URL", hint: "It gets each alert as JSON, in the form of Standard Webhooks."}}},
}

func (c channel) address() field {
	in := c.fields[0]
	in.name, in.required, in.focus, in.code = string(c.Channel), true, true, true
	return in
}

func (v *visit) channel() (channel, error) {
	if i := slices.IndexFunc(channels, func(c channel) bool { return string(c.Channel) == v.c.Param("channel") }); i >= 0 {
		return channels[i], nil
	}
	return channel{}, refusal.NotFound("There is no such kind of destination.")
}

func showDestinations(v *visit) error {
	return v.show(screen{title: "Alert destinations", section: "/destinations"}, destinationsPage(v))
}

func showNewDestination(v *visit) error {
	c, err := v.channel()
	if err != nil {
		return err
	}
	return v.show(screen{title: "Add " + c.title, section: "/destinations"}, newDestinationPage(v, c))
}

func addDestination(v *visit) error {
	to, err := v.postedDestination()
	if err != nil {
		return err
	}
	generate := to.Channel == fleet.Webhook && to.Secret == "" && v.text("generate") != ""
	if generate {
		to.Secret = newSigningSecret()
	}
	saved, err := v.desk.PutDestination(v.ctx, fleetfile.DescribeDestination(to).YAML())
	if err != nil {
		return err
	}
	if !generate {
		return v.done(v.link("/destinations"), "The "+saved.Label+" is saved. Send it a test, to be sure.")
	}
	v.secret = &secret{"The webhook’s signing secret", "The " + saved.Label + " is saved. Give this to its receiver, to check that alerts come from Ajar.", to.Secret}
	return v.display(showDestinations)
}

func newSigningSecret() string {
	key := make([]byte, 32)
	rand.Read(key)
	return "whsec_" + base64.StdEncoding.EncodeToString(key)
}

func (v *visit) postedDestination() (fleet.Destination, error) {
	c, err := v.channel()
	if err != nil {
		return fleet.Destination{}, err
	}
	to := fleet.Destination{Channel: c.Channel, Address: v.text(string(c.Channel)), Secret: v.text("secret") + v.text("token"),
		Server: v.text("server"), Template: v.text("template"), Events: v.words("events"), Headers: map[string]string{}}
	for line := range strings.Lines(v.text("headers")) {
		if name, value, found := strings.Cut(line, ":"); found {
			to.Headers[strings.TrimSpace(name)] = strings.TrimSpace(value)
		} else if strings.TrimSpace(line) != "" {
			return to, mistake("headers", "write each header on its own line, like `Authorization: Bearer TOKEN`")
		}
	}
	to.Fleets, err = v.chosenFleets()
	return to, err
}

func testDestination(v *visit) error {
	problem, err := v.desk.TestDestination(v.ctx, v.c.Param("id"))
	if err != nil {
		return err
	}
	if problem != "" {
		return refusal.Invalid("The test alert did not arrive: %s", problem)
	}
	return v.done(v.link("/destinations"), "The test alert was delivered.")
}

func deleteDestination(v *visit) error {
	if err := v.desk.DeleteDestination(v.ctx, v.c.Param("id")); err != nil {
		return err
	}
	return v.done(v.link("/destinations"), "The destination is removed.")
}

// alarms are the events to filter by. Each brings its recovery with it.
func alarms() []fleet.EventType {
	return only(fleet.EventTypes(), func(t fleet.EventType) bool {
		_, recovery := t.Ends()
		return !recovery
	})
}

func filterWords(to manage.Destination) string {
	events, fleets := "Every alert", "every fleet"
	if len(to.Events) > 0 {
		events = "Only " + fleet.List(to.Events)
	}
	if len(to.Fleets) > 0 {
		fleets = fleet.List(to.Fleets)
	}
	return events + ", about " + fleets + "."
}
