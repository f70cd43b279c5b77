package config

import (
	"slices"
	"strings"

	"ajar/fleet"
	"ajar/internal/xslices"
)

func compileAlerts(p *place, specs []DestinationSpec, known fleetNames) (destinations []fleet.Destination) {
	for i, spec := range specs {
		item := p.item(i)
		if p.Stored != nil {
			item.askAgain(hiddenPaths(spec), "only an edit of one destination keeps its secrets")
		}
		d := compileDestination(item, spec, known)
		if first := slices.IndexFunc(destinations, d.SameAddress); first >= 0 && d.Address != "" {
			item.failAlso("the same destination is on %s; merge the two entries, joining their `fleets` and `events`",
				item.lineOf(p.item(first)))
		} else if first := slices.IndexFunc(destinations, d.SameName); first >= 0 {
			item.child("name").fail("the destination on %s has this name too; give each its own",
				item.lineOf(p.item(first)))
		}
		destinations = append(destinations, d)
	}
	return destinations
}

// webhookHeaders are set by the sender.
var webhookHeaders = []string{"Host", "Webhook-Id", "Webhook-Timestamp", "Webhook-Signature"}

func compileDestination(p *place, s DestinationSpec, known fleetNames) fleet.Destination {
	var all []string
	var found []Channel
	for _, c := range Channels {
		all = append(all, string(c.Name))
		if c.Address().IsSet(s) {
			found = append(found, c)
		}
	}
	advice := "each entry starts with a dash and has exactly one of " + strings.Join(all, ", ") +
		", like `- slack: URL`"
	if len(found) != 1 {
		p.check(&s, Keys[DestinationSpec](), advice)
		p.fail("%s", advice)
		return fleet.Destination{}
	}
	c := found[0]
	p.check(&s, c.Keys(), advice)
	c.checkRequired(p, s)
	server, _ := c.Option("server")
	d := fleet.Destination{
		Name:     s.Name,
		Channel:  c.Name,
		Address:  c.Address().field(s).String(),
		Secret:   string(s.Secret + s.Token),
		Server:   p.at(&s.Server).webAddress(string(s.Server), server.example),
		Account:  s.Account,
		From:     s.From,
		Template: string(s.Template),
		Headers:  compileHeaders(p.at(&s.Headers), s.Headers, webhookHeaders...),
		Fleets:   known.compile(p.at(&s.Fleets), s.Fleets),
		Events:   compileEvents(p.at(&s.Events), s.Events),
		After:    s.After.or(0),
		Remind:   s.Remind.or(0),
	}
	address := p.child(string(c.Name))
	c.check(address, &d)
	if address.isUnknown {
		d.Address = address.text // the same variable is the same destination
	}
	checkFilter(p, "fleets", s.Fleets)
	checkFilter(p, "events", s.Events)
	return d
}

// checkFilter refuses an empty list, which reads as "none" but would mean "all".
func checkFilter(p *place, key string, filter []string) {
	if isEmptyList(filter) {
		p.child(key).fail("the list is empty; name some %s, or remove the key to get them all", key)
	}
}

func compileEvents(p *place, patterns []string) []string {
	var choices []string
	for _, t := range fleet.EventTypes() {
		family, _, _ := strings.Cut(string(t), ".")
		choices = append(choices, string(t), family+".*")
	}
	choices = xslices.Set(choices)
	for i, pattern := range patterns {
		if !slices.Contains(choices, pattern) {
			p.item(i).fail("there is no event %s; %s", p.item(i).quoted(), suggest(pattern, choices))
		}
	}
	return patterns
}

// DescribeDestination returns a stored destination as the file has it.
func DescribeDestination(d fleet.Destination) DestinationSpec {
	spec := DestinationSpec{
		Name:     d.Name,
		Server:   SecretURL(d.Server),
		Account:  d.Account,
		From:     d.From,
		Template: Secret(d.Template),
		Headers:  d.Headers,
		Fleets:   d.Fleets,
		Events:   d.Events,
		After:    written(d.After),
		Remind:   written(d.Remind),
	}
	c, found := FindChannel(d.Channel)
	if !found {
		return spec
	}
	c.Address().field(&spec).SetString(d.Address)
	if _, signs := c.Option("secret"); signs {
		spec.Secret = Secret(d.Secret)
	} else {
		spec.Token = Secret(d.Secret)
	}
	return spec
}

// Receiver is the same for two entries that a file would take for one destination. It holds the address, and so
// may be a secret.
func (s DestinationSpec) Receiver() string {
	s.Email = strings.ToLower(s.Email)
	for _, c := range Channels {
		if key := c.Address(); key.IsSet(s) {
			return key.Name + " " + key.field(s).String()
		}
	}
	return ""
}

// ForEditing returns the destination with its secrets hidden whole, so that no URL's host is taken for all of it.
func (s DestinationSpec) ForEditing() DestinationSpec {
	return replaceSecrets(s, func(_ []string, value secret) string {
		if value.String() != reveal(value) {
			return Hidden
		}
		return value.String()
	})
}
