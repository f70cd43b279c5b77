package statuspage

import (
	"context"
	"errors"
	"fmt"
	"net/mail"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"ajar/config"
	"ajar/config/importer"
	"ajar/fleet"
	"ajar/internal/xslices"
)

// audience gathers the subscribers of all files.
type audience struct {
	*converter
	// choices has the components here by the id, and the name, of each component and group there.
	choices map[string][]string
	// places has each address's index, and refused those that any row says are not to be written to.
	places  map[string]int
	refused map[string]bool
}

func (c *converter) readSubscribers(ctx context.Context, files []importer.File) error {
	a := &audience{converter: c, choices: c.choices(), places: map[string]int{}, refused: map[string]bool{}}
	for _, file := range files {
		if err := a.read(ctx, file); err != nil {
			return err
		}
	}
	isRefused := func(s config.ImportedSubscriber) bool { return a.refused[addressOf(s)] }
	c.Imported.Subscribers = slices.DeleteFunc(c.Imported.Subscribers, isRefused)
	return nil
}

func (c *converter) choices() map[string][]string {
	choices := map[string][]string{}
	for _, e := range entriesOf(c.components) {
		for _, each := range append(e.members, e.component) {
			for _, word := range []string{each.ID, each.Name, e.ID, e.Name, e.Name + " - " + each.Name} {
				if name := c.shown[each.ID]; name != "" {
					choices[fold(word)] = fleet.AppendNew(choices[fold(word)], name)
				}
			}
		}
	}
	return choices
}

func (a *audience) read(ctx context.Context, file importer.File) error {
	rows, err := file.Rows()
	if err != nil {
		return err
	}
	var columns []column
	hasAny := false
	for _, row := range rows {
		if err := ctx.Err(); err != nil {
			return err
		}
		if header, isHeader := headerOf(row.Cells); isHeader && isBetter(header, columns, hasAny) {
			columns = header
			continue
		}
		l := lineOf(columns, row.Cells)
		hasAny = hasAny || l.mode != ""
		at := a.At(file.Name, "")
		at.Line = row.Line
		// What stands above the table is its title.
		if err := a.add(l); err != nil && (hasAny || columns != nil) {
			at.Drop("A row of subscribers, since %v.", err)
		} else if l.mode == "webhook" {
			at.Remark("a subscriber's webhook will get Ajar's JSON, which is not Statuspage's; tell its owner")
		}
	}
	if !hasAny && columns == nil {
		return fmt.Errorf("%s has no subscriber's address; give the CSV that Statuspage exports", file.Name)
	}
	return nil
}

func (a *audience) add(l line) error {
	s, err := l.subscriber()
	if err != nil {
		return err
	}
	if l.isInactive {
		a.refused[addressOf(s)] = true
		return errors.New("it is quarantined, unconfirmed or unsubscribed")
	}
	if l.incident != "" {
		return errors.New("it follows only one incident")
	}
	s.Components, err = a.chosen(l)
	if err != nil {
		return err
	}
	i, isKnown := a.places[addressOf(s)]
	if !isKnown {
		a.places[addressOf(s)] = len(a.Imported.Subscribers)
		a.Imported.Subscribers = append(a.Imported.Subscribers, s)
		return nil
	}
	known := &a.Imported.Subscribers[i]
	if known.Components == nil || s.Components == nil {
		known.Components = nil
	} else {
		known.Components = xslices.Set(append(known.Components, s.Components...))
	}
	return nil
}

func addressOf(s config.ImportedSubscriber) string {
	return strings.ToLower(s.Email) + s.Webhook + s.Slack
}

var listSeparator = regexp.MustCompile(`[,;|\n]`)

// chosen is nil for all. Nobody hears of all for having chosen only what is gone.
func (a *audience) chosen(l line) (names []string, err error) {
	for _, cell := range append(l.unlabelled, l.components) {
		parts := listSeparator.Split(cell, -1)
		// A name may have a comma in it, so the longest run of parts that makes one is taken.
		for from := 0; from < len(parts); from++ {
			for to := min(from+4, len(parts)); to > from; to-- {
				if found := a.choices[fold(strings.Join(parts[from:to], ""))]; found != nil {
					names = append(names, found...)
					from = to - 1
					break
				}
			}
		}
	}
	names = xslices.Set(names)
	wantsAll := isBlank(l.components) || slices.Contains([]string{"all", "allcomponents"}, fold(l.components))
	if names == nil && !wantsAll {
		return nil, errors.New("the page has none of the components that it chose")
	}
	return names, nil
}

func (l line) subscriber() (s config.ImportedSubscriber, err error) {
	switch {
	case l.mode == "sms":
		return s, errors.New("it is for SMS, which a page here does not send")
	case l.mode == "teams", l.mode == "slack" && l.url == "":
		return s, errors.New("it is for a chat app, and that channel must subscribe again")
	case l.mode == "slack":
		s.Slack = l.url
	case l.mode == "webhook" && l.url == "":
		return s, errors.New("its webhook has no URL")
	case l.mode == "webhook":
		// Its mail address is only for telling somebody that the webhook fails.
		s.Webhook = l.url
	case mailboxOf(l.email) == "":
		return s, errors.New("it has no mail address, or more than one in a cell")
	default:
		s.Email = mailboxOf(l.email)
	}
	return s, nil
}

// mailboxOf takes off what spreadsheets put around an address. It is empty for anything else.
func mailboxOf(cell string) string {
	cell = strings.Trim(norm.NFKC.String(cell), `='" `)
	address, err := mail.ParseAddress(strings.TrimPrefix(cell, "mailto:"))
	if err != nil {
		return ""
	}
	return address.Address
}
