package gatus

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

	"ajar/config"
	"ajar/config/importer"
	"ajar/internal/xslices"
)

// destination gathers the fleets that alert one address.
type destination struct {
	spec config.DestinationSpec
	// body is nil but for a custom alert.
	body      *customBody
	listeners []listener
	// at is the first alert that led to it.
	at setting
}

// These are the default thresholds, of Gatus and of Ajar.
const usualFailures, usualSuccesses = 3, 2

func (c *converter) convertAlerts(s service, endpoints []setting, spec *config.Spec) {
	var failures, successes []int
	for _, endpoint := range endpoints {
		for _, alert := range endpoint.Get("alerts").List() {
			if rules, isSent := c.convertAlert(s, endpoint, alert); isSent {
				failures = append(failures, count(rules.Get("failure-threshold"), usualFailures))
				successes = append(successes, count(rules.Get("success-threshold"), usualSuccesses))
			}
		}
	}
	at := endpoints[0].Get("alerts")
	if spec.Period == "" && len(failures) > 0 {
		spec.DownAfter = threshold(at, failures, usualFailures)
		spec.UpAfter = threshold(at, successes, usualSuccesses)
	} else if len(failures) > 0 {
		at.Remark("a timer has no thresholds: it alerts as soon as it fails, or its grace is over")
	}
}

// convertAlert returns the alert's settings, over its provider's defaults.
func (c *converter) convertAlert(s service, endpoint, alert setting) (rules layers, isSent bool) {
	kind := alert.Get("type").Value()
	provider := c.root.In("alerting").In(kind)
	rules = append(layers{alert}, provider.In("default-alert")...)
	if !rules.Get("enabled").Flag(true) {
		alert.Cover()
		return nil, false
	}
	l := listener{service: s, url: endpoint.Get("url").Value(), description: rules.Get("description").Value()}
	wanted, err := destinationsOf(kind, append(overridesOf(provider, alert, s.group), provider...), l)
	if !provider.Given() {
		wanted = nil
		err = errors.New("`alerting` does not set that up")
	}
	for _, d := range wanted {
		d.at = alert
		d.spec.Remind = reminder(rules.Get("minimum-reminder-interval"))
		mistake := c.subscribe(l, d)
		isSent = isSent || mistake == nil
		err = cmp.Or(err, mistake)
	}
	c.alertTypes[kind] = c.alertTypes[kind] || isSent
	if err != nil {
		alert.Drop("no alert is sent by %s: %v", kind, err)
	}
	if isSent && !rules.Get("send-on-resolved").Flag(false) {
		alert.Remark("recoveries are always sent, as if every alert had `send-on-resolved`")
	}
	return rules, isSent
}

// overridesOf returns what takes the place of a provider's settings for one alert.
func overridesOf(provider layers, alert setting, group string) layers {
	found := layers{alert.Get("provider-override")}
	for _, override := range provider.List("overrides") {
		if override.Get("group").Value() == group {
			found = append(found, override)
		}
	}
	return found
}

func reminder(s setting) config.Duration {
	every, err := length(s, 0)
	switch {
	case importer.HasVariable(s.Value()):
		return config.Duration(s.Value())
	case err != nil:
		s.Drop("it is no length of time, such as 30m")
	case every > 0:
		return s.Reminder(every)
	}
	return ""
}

// subscribe adds a fleet to the destination with that address, which it makes if need be.
func (c *converter) subscribe(l listener, wanted destination) error {
	key := wanted.spec.Receiver()
	d := c.receivers[key]
	if d == nil {
		if err := importer.DestinationMistake(wanted.spec); err != nil {
			return err
		}
		d = &wanted
		c.receivers[key] = d
		c.destinations = append(c.destinations, d)
	}
	d.spec.Remind = cmp.Or(d.spec.Remind, wanted.spec.Remind)
	wanted.spec.Remind = d.spec.Remind
	if string(config.RevealJSON(d.spec)) != string(config.RevealJSON(wanted.spec)) {
		wanted.at.Remark("alerts to one address share their settings, so those of the first are used")
	}
	d.listeners = append(d.listeners, l)
	return nil
}

func count(s setting, standard int) int {
	number, err := strconv.Atoi(cmp.Or(s.Value(), "0"))
	if err != nil || number > config.MaxRounds {
		s.Drop("it is not a number up to %d, so %d is used", config.MaxRounds, standard)
	} else if number > 0 {
		return number
	}
	return standard
}

// threshold returns the one figure that a fleet has for all of its alerts, or 0 for the default.
func threshold(at setting, figures []int, standard int) int {
	lowest := slices.Min(figures)
	if lowest != slices.Max(figures) {
		at.Remark("a fleet has one pair of thresholds for all of its alerts, so the lowest are used")
	}
	if lowest == standard {
		return 0
	}
	return lowest
}

func (c *converter) finishAlerts() {
	for _, d := range c.destinations {
		if d.body != nil {
			d.nameFleets()
		}
		fleets := slices.Compact(xslices.Map(d.listeners, func(l listener) string { return l.fleet }))
		if len(fleets) < c.Kept() {
			d.spec.Fleets = fleets
		}
		c.File.Alerts = append(c.File.Alerts, d.spec)
	}
}

// passOverProviders gives one note to a provider that sends nothing, and not one to each of its settings.
func (c *converter) passOverProviders() {
	for _, alerting := range c.root.In("alerting") {
		for _, entry := range alerting.Keys {
			provider := alerting.Get(entry.Name)
			if isSent, isUsed := c.alertTypes[entry.Name]; !isUsed && provider.Given() {
				provider.Drop("no endpoint has an alert of this type")
			} else if !isSent {
				provider.Cover()
			}
		}
	}
}

// nameFleets gives a custom alert each endpoint's own words, if a template has room for them.
func (d *destination) nameFleets() {
	named := d.spec
	named.Template = d.body.template(d.listeners)
	if importer.DestinationMistake(named) != nil {
		d.at.Remark("the custom alert has too many endpoints for a template to describe, " +
			"so [ENDPOINT_NAME] is the fleet's name, and the group, URL and description are empty")
		return
	}
	d.spec = named
}
