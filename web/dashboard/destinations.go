package dashboard

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	"ajar/alert"
	"ajar/config"
	"ajar/fleet"
	"ajar/internal/refusal"
	"ajar/manage"
	"ajar/web/view"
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
	{fleet.Email, "Email", []field{{label: "Email address", inputType: "email", hint: "That of a member who has verified it."}}},
	{fleet.PagerDuty, "PagerDuty", []field{{label: "Integration key", hint: "From an Events API v2 integration on a service."}, serverField}},
	{fleet.Discord, "Discord", []field{{label: "Webhook URL", hint: "Create one in the channel’s integration settings."}}},
	{fleet.Teams, "Microsoft Teams", []field{{label: "Workflow URL", hint: "Create a workflow that posts to a channel when a webhook request is received."}}},
	{fleet.Telegram, "Telegram", []field{{label: "Chat", hint: "Its number, or `@name` for a public channel."},
		{name: "token", label: "Bot token", code: true, required: true, hint: "Make a bot with BotFather, and add it to the chat."}, serverField}},
	{fleet.Ntfy, "ntfy", []field{{label: "Topic URL", hint: "Such as `https://ntfy.sh/TOPIC`."},
		{name: "token", label: "Access token", code: true, hint: "Only for a protected topic."}}},
	{fleet.Webhook, "Webhook", []field{{label: "URL", hint: "It gets each alert as JSON, in the form of Standard Webhooks."}}},
}

// fieldsOf returns the form's fields, with what is stored of a destination in them.
func (c channel) fieldsOf(to manage.Destination) []field {
	address := c.fields[0]
	address.name = string(c.Channel)
	address.required = true
	address.code = true
	address.focus = to.ID == ""
	address.value = to.Editable.Address()
	if address.value == config.Hidden {
		address.hint = "It is now the " + to.Label + ". " + address.hint
	}
	fields := []field{address}
	stored := map[string]string{"token": to.Editable.Token, "server": to.Editable.Server}
	for _, in := range c.fields[1:] {
		in.value = stored[in.name]
		fields = append(fields, in)
	}
	name := field{name: "name", label: "Name", value: to.Name, placeholder: "Optional", hint: "What lists and logs call it, such as `on-call`."}
	return append(fields, name)
}

func findChannel(name fleet.Channel) (channel, error) {
	if i := slices.IndexFunc(channels, func(c channel) bool { return c.Channel == name }); i >= 0 {
		return channels[i], nil
	}
	return channel{}, refusal.NotFound("There is no such kind of destination.")
}

func showDestinations(r *request) error {
	return r.show(screen{title: "Alert destinations", section: "/destinations"}, destinationsPage(r))
}

func showNewDestination(r *request) error {
	c, err := findChannel(fleet.Channel(r.Param("channel")))
	if err != nil {
		return err
	}
	return r.show(screen{title: "Add " + c.title, section: "/destinations"}, destinationPage(r, c, manage.Destination{}))
}

func showDestination(r *request) error {
	to, err := r.org.Destination(r.Param("id"))
	if err != nil {
		return err
	}
	if to.FromFile {
		return r.redirect(r.link("/destinations"))
	}
	c, err := findChannel(to.Channel)
	if err != nil {
		return err
	}
	return r.show(screen{title: "Edit " + destinationTitle(to), section: "/destinations"}, destinationPage(r, c, to))
}

func addDestination(r *request) error {
	c, err := findChannel(fleet.Channel(r.Param("channel")))
	if err != nil {
		return err
	}
	return r.saveDestination(c.Channel, func(spec []byte) (manage.Destination, error) {
		return r.caller.Expecting(manage.Absent).PutDestination(r.ctx, spec)
	})
}

func editDestination(r *request) error {
	if err := r.readOrg(); err != nil {
		return err
	}
	to, err := r.org.Destination(r.Param("id"))
	if err != nil {
		return err
	}
	return r.saveDestination(to.Channel, func(spec []byte) (manage.Destination, error) {
		return r.versionedCaller().EditDestination(r.ctx, to.ID, spec)
	})
}

func (r *request) saveDestination(channel fleet.Channel, save func(spec []byte) (manage.Destination, error)) error {
	to, err := r.postedDestination(channel)
	if err != nil {
		return err
	}
	typed := to.Secret != "" && to.Secret != config.Hidden
	generate := channel == fleet.Webhook && !typed && r.text("generate") != ""
	if generate {
		to.Secret = newSigningSecret()
	}
	saved, err := save(config.DescribeDestination(to).YAML())
	if err != nil {
		return err
	}
	if !generate {
		return r.flash(r.link("/destinations"), "The "+saved.Label+" is saved. Send it a test, to be sure.")
	}
	r.secret = &secret{"The webhook’s signing secret", "The " + saved.Label + " is saved. Give this to its receiver, to check that alerts come from Ajar.", to.Secret}
	return r.runPage(showDestinations)
}

func newSigningSecret() string {
	key := make([]byte, 32)
	rand.Read(key)
	return "whsec_" + base64.StdEncoding.EncodeToString(key)
}

func (r *request) postedDestination(channel fleet.Channel) (to fleet.Destination, err error) {
	to = fleet.Destination{Name: r.text("name"), Channel: channel, Address: r.text(string(channel)), Secret: r.text("secret") + r.text("token"),
		Server: r.text("server"), Template: r.text("template"), Events: r.words("events"), Headers: map[string]string{}}
	for line := range strings.Lines(r.text("headers")) {
		if name, value, found := strings.Cut(line, ":"); found {
			to.Headers[strings.TrimSpace(name)] = strings.TrimSpace(value)
		} else if strings.TrimSpace(line) != "" {
			return to, fieldError("headers", "write each header on its own line, like `Authorization: Bearer TOKEN`")
		}
	}
	to.Fleets, err = r.chosenFleets()
	return to, err
}

func testDestination(r *request) error {
	problem, err := r.caller.TestDestination(r.ctx, r.Param("id"))
	if err != nil {
		return err
	}
	if problem != "" {
		return refusal.Invalid("The test alert did not arrive: %s", problem)
	}
	return r.flash(r.link("/destinations"), "The test alert was delivered.")
}

func deleteDestination(r *request) error {
	if err := r.caller.DeleteDestination(r.ctx, r.Param("id")); err != nil {
		return err
	}
	return r.flash(r.link("/destinations"), "The destination is removed.")
}

// eventChoices are the events to filter by: the alarms, which bring their recoveries and
// corrections, and whatever else is stored.
func eventChoices(stored []string) (choices []string) {
	for _, t := range fleet.EventTypes() {
		_, recovery := t.Ends()
		_, correction := t.Corrects()
		if !recovery && !correction {
			choices = append(choices, string(t))
		}
	}
	return append(filter(stored, func(event string) bool { return !slices.Contains(choices, event) }), choices...)
}

func headerText(headers map[string]string) string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		lines = append(lines, name+": "+headers[name])
	}
	return strings.Join(lines, "\n")
}

func destinationTitle(to manage.Destination) string { return cmp.Or(to.Name, view.Capital(to.Label)) }

// destinationWords says what a destination's title does not.
func destinationWords(to manage.Destination) string {
	switch {
	case to.Channel == fleet.Email:
		return "To " + to.Address + ". " + filterWords(to)
	case to.Name != "":
		unnamed := fleet.Destination{Channel: to.Channel, Address: to.Address}
		return view.Capital(alert.Label(unnamed)) + ". " + filterWords(to)
	}
	return filterWords(to)
}

func filterWords(to manage.Destination) string {
	events := "Every alert"
	fleets := "every fleet"
	if len(to.Events) > 0 {
		events = "Only " + fleet.List(to.Events)
	}
	if len(to.Fleets) > 0 {
		fleets = fleet.List(to.Fleets)
	}
	return events + ", about " + fleets + "."
}
