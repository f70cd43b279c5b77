package dashboard

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"net/url"
	"slices"
	"strings"

	"ajar/config"
	"ajar/fleet"
	"ajar/internal/refusal"
	"ajar/internal/xslices"
	"ajar/manage"
)

// destinationFields returns one part of a channel's form, with what is stored of a destination in it.
func destinationFields(c config.Channel, to manage.Destination, part string) (fields []field) {
	for _, k := range c.Keys() {
		if k.Label == "" || k.Form != part {
			continue
		}
		in := keyField(k, to.Editable)
		in.code = k.Of != ""
		option, _ := c.Option(k.Name)
		in.required = option.Required()
		if k.Of == "channel" {
			in.required = true
			in.focus = to.ID == ""
			in.hint = k.Doc
		}
		if k.Of == "channel" && in.value == config.Hidden {
			in.hint = "It is now " + receiverTitle(to) + ". " + in.hint
		}
		if k.Name == string(fleet.Email) {
			in.inputType = "email"
			in.hint = "That of a member who has verified it."
		}
		fields = append(fields, in)
	}
	return fields
}

func findChannel(name fleet.Channel) (config.Channel, error) {
	c, found := config.FindChannel(name)
	if !found {
		return c, refusal.NotFound("There is no such kind of destination.")
	}
	return c, nil
}

// signs reports whether the channel's requests can be signed.
func signs(c config.Channel) bool {
	_, found := c.Option("secret")
	return found
}

// channelsByKind keeps their order.
func channelsByKind() (kinds [][]config.Channel) {
	for i, c := range config.Channels {
		if i == 0 || c.Kind != config.Channels[i-1].Kind {
			kinds = append(kinds, nil)
		}
		kinds[len(kinds)-1] = append(kinds[len(kinds)-1], c)
	}
	return kinds
}

func showDestinations(r *request) error {
	return r.show(screen{title: "Alert destinations", section: "/destinations"}, destinationsPage(r))
}

func showNewDestination(r *request) error {
	c, err := findChannel(fleet.Channel(r.Param("channel")))
	if err != nil {
		return err
	}
	page := destinationPage(r, c, manage.Destination{})
	return r.show(screen{title: "Add " + c.Title, section: "/destinations"}, page)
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

type destinationSource = config.Source[config.DestinationSpec]

func addDestination(r *request) error {
	return r.saveDestination(fleet.Channel(r.Param("channel")), func(s destinationSource) (manage.Destination, error) {
		return r.caller.Expecting(manage.Absent).PutDestination(r.ctx, s)
	})
}

func editDestination(r *request) error {
	to, err := r.addressedDestination()
	if err != nil {
		return err
	}
	return r.saveDestination(to.Channel, func(s destinationSource) (manage.Destination, error) {
		return r.versionedCaller().EditDestination(r.ctx, to.ID, s)
	})
}

func (r *request) saveDestination(name fleet.Channel, save func(destinationSource) (manage.Destination, error)) error {
	c, err := findChannel(name)
	if err != nil {
		return err
	}
	if r.text(string(name)) == "" {
		return fieldError(string(name), "it is empty; give a value")
	}
	posted := url.Values{}
	for _, k := range c.Keys() {
		posted[k.Name] = r.posted[k.Name]
	}
	posted["fleets"], err = r.chosenFleets()
	if err != nil {
		return err
	}
	typed := r.text("secret") != "" && r.text("secret") != config.Hidden
	generate := signs(c) && !typed && r.text("generate") != ""
	if generate {
		posted.Set("secret", newSigningSecret())
	}
	saved, err := save(config.Form(config.DestinationSpec{}, posted))
	if err != nil {
		return err
	}
	if !generate {
		return r.flash(r.link("/destinations"), destinationTitle(saved)+" is saved. Send it a test, to be sure.")
	}
	note := "The " + saved.Label + " is saved. Give this to its receiver, to check that alerts come from Ajar. " +
		"Then send it a test, to be sure."
	r.secret = &secret{heading: "The webhook’s signing secret", advice: note, value: posted.Get("secret")}
	return r.runPage(showDestinations)
}

func newSigningSecret() string {
	key := make([]byte, 32)
	rand.Read(key)
	return "whsec_" + base64.StdEncoding.EncodeToString(key)
}

// addressedDestination is the one that the request's address names.
func (r *request) addressedDestination() (manage.Destination, error) {
	if err := r.readOrg(); err != nil {
		return manage.Destination{}, err
	}
	return r.org.Destination(r.Param("id"))
}

func testDestination(r *request) error {
	to, err := r.addressedDestination()
	if err != nil {
		return err
	}
	problem, err := r.caller.TestDestination(r.ctx, to.ID)
	if err != nil {
		return err
	}
	if problem != "" {
		return refusal.Invalid("The test alert did not arrive at the %s: %s", to.Label, problem)
	}
	return r.flash(r.link("/destinations"), "The test alert was delivered to the "+to.Label+".")
}

func deleteDestination(r *request) error {
	to, err := r.addressedDestination()
	if err != nil {
		return err
	}
	if err := r.caller.DeleteDestination(r.ctx, to.ID); err != nil {
		return err
	}
	return r.flash(r.link("/destinations"), "The "+to.Label+" is removed.")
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
	others := xslices.Filter(stored, func(event string) bool { return !slices.Contains(choices, event) })
	return append(others, choices...)
}

func destinationTitle(to manage.Destination) string { return cmp.Or(to.Name, receiverTitle(to)) }

// receiverTitle spells the channel as its makers do.
func receiverTitle(to manage.Destination) string {
	c, _ := config.FindChannel(to.Channel)
	return c.Title + strings.TrimPrefix(to.Receiver, string(c.Name))
}

// destinationWords says what a destination's title does not.
func destinationWords(to manage.Destination) string {
	if to.Name != "" {
		return receiverTitle(to) + ". " + filterWords(to)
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
	words := events + ", about " + fleets + "."
	if to.After != "" {
		words += " Only alarms that nobody acknowledges within " + string(to.After) + "."
	}
	if to.Remind != "" {
		words += " Reminded every " + string(to.Remind) + "."
	}
	return words
}
