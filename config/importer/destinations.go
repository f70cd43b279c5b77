package importer

import (
	"slices"

	"ajar/config"
	"ajar/internal/xslices"
)

// WholeMessage is an alert's text in a webhook's template.
const WholeMessage = "{{.Data.Summary}}{{range .Data.Notes}} {{.}}{{end}}"

// TextTemplate is for the chat services that take a webhook with one field of text.
const TextTemplate = `{"text": "` + WholeMessage + `"}`

// AddDestination sends it the alerts of its fleets, or of all if it names none. Call it after the last Add.
// An address that is already there keeps its settings, and gains the fleets.
func (c *Conversion) AddDestination(d config.DestinationSpec) error {
	if err := DestinationMistake(d); err != nil {
		return err
	}
	receiver := d.Receiver()
	i, isKnown := c.receivers[receiver]
	if !isKnown {
		i = len(c.File.Alerts)
		c.receivers[receiver] = i
		c.File.Alerts = append(c.File.Alerts, d)
	}
	stored := &c.File.Alerts[i]
	fleets := xslices.Set(slices.Concat(stored.Fleets, d.Fleets))
	if len(stored.Fleets) == 0 || len(d.Fleets) == 0 || len(fleets) == c.Kept() {
		fleets = nil
	}
	stored.Fleets = fleets
	return nil
}

// MailAdvice is the remark for a destination that is a mailbox.
const MailAdvice = "the mail server is not part of a fleet file; give `ajar serve` --smtp-url and --mail-from"
