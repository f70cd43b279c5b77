package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"ajar/client"
	"ajar/fleet"
	"ajar/internal/printable"
	"ajar/manage"
	"ajar/store"
)

type incidentCommands struct {
	List   incidentList   `cmd:"" help:"List the incidents, newest first."`
	Show   incidentShow   `cmd:"" help:"Show an incident's updates, notes and evidence."`
	Ack    incidentAck    `cmd:"" help:"Acknowledge an incident or an alarm, which stops its reminders and its escalation."`
	Open   incidentOpen   `cmd:"" help:"Open an incident by hand and print its id."`
	Update incidentUpdate `cmd:"" help:"Post an update or a post-mortem."`

	Publish  incidentPublish  `cmd:"" help:"Publish an incident that waits for a person."`
	Note     incidentNote     `cmd:"" help:"Add a note that only members see, and print its id."`
	Edit     incidentEdit     `cmd:"" help:"Mend a title or an update, or change an incident that was opened by hand."`
	Delete   incidentDelete   `cmd:"" help:"Erase an incident that was opened by hand."`
	Discount incidentDiscount `cmd:"" help:"Count a false outage as unknown time."`
}

// textOrStdin returns the text given, or standard input for "-".
func textOrStdin(text string) (string, error) {
	if text != "-" {
		return text, nil
	}
	decoded := transform.NewReader(os.Stdin, unicode.BOMOverride(transform.Nop))
	read, err := io.ReadAll(io.LimitReader(decoded, 2*manage.MaxBodyBytes))
	return string(read), err
}

type incidentOpen struct {
	Title     string        `arg:"" help:"One line for the status page."`
	Text      string        `arg:"" optional:"" help:"The first update, in Markdown, or - to read standard input."`
	Fleet     []string      `placeholder:"NAME" help:"A fleet that it concerns. Repeat it for several. Without it or --component, the whole page."`
	Component []string      `placeholder:"NAME" help:"A component that it concerns. Repeat it for several."`
	Impact    fleet.Impact  `default:"minor" enum:"minor,major,critical" help:"One of ${enum}."`
	State     fleet.Showing `default:"auto" enum:"auto,degraded,down,measured" help:"How its fleets are shown while it is open: degraded, down or measured. With auto, down if it is critical and otherwise degraded."`
	storageFlags
}

func (c *incidentOpen) Run(ctx context.Context, caller manage.Caller) error {
	body, err := textOrStdin(c.Text)
	if err != nil {
		return err
	}
	incident, err := caller.OpenIncident(ctx, client.NewIncident{
		Title: c.Title, Fleets: c.Fleet, Components: c.Component, Impact: c.Impact, State: c.State, Body: body,
	})
	if err == nil {
		_, err = fmt.Println(incident.ID)
	}
	return err
}

type incidentUpdate struct {
	ID      string             `arg:"" help:"The incident."`
	Text    string             `arg:"" help:"The update, in Markdown, or - to read standard input."`
	Status  fleet.UpdateStatus `default:"" enum:",investigating,identified,monitoring,resolved,postmortem" placeholder:"STATUS" help:"investigating, identified, monitoring, resolved or postmortem. Without it, the last one stays."`
	Preview bool               `help:"Print the HTML that the page would show, and post nothing."`
	storageFlags
}

func (c *incidentUpdate) Run(ctx context.Context, caller manage.Caller) error {
	body, err := textOrStdin(c.Text)
	if err != nil {
		return err
	}
	if !c.Preview {
		return caller.UpdateIncident(ctx, c.ID, c.Status, body)
	}
	html, err := caller.Preview(body)
	fmt.Print(html)
	return err
}

type incidentPublish struct {
	ID string `arg:"" help:"The incident."`
	storageFlags
}

func (c *incidentPublish) Run(ctx context.Context, caller manage.Caller) error {
	return caller.Publish(ctx, c.ID)
}

type incidentList struct {
	storageFlags
}

func (c *incidentList) Run(ctx context.Context, caller manage.Caller) error {
	incidents, err := caller.Incidents(ctx)
	if err != nil {
		return err
	}
	return printIncidents(incidents...)
}

func printIncidents(incidents ...manage.NamedIncident) error {
	rows := [][]string{{"ID", "FLEET", "HOST", "BEGAN", "ENDED", "WHAT"}}
	for _, i := range incidents {
		what := cmp.Or(i.Title, i.Cause)
		if len(i.Components) > 0 {
			what += " (components: " + strings.Join(i.Components, ", ") + ")"
		}
		if i.Waiting {
			what += " (waits to be published)"
		}
		if i.Ending != "" {
			what += " (" + string(i.Ending) + ")"
		}
		if i.Flaps > 0 {
			what += fmt.Sprintf(" (flapping: down %d times)", i.Flaps+1)
		}
		if i.Discount != nil {
			what += " (discounted: " + i.Discount.Reason + ")"
		}
		rows = append(rows, []string{
			i.ID, cmp.Or(listCell(i.FleetNames), "-"), cmp.Or(i.Host, "-"),
			formatTime(i.Start, ""), formatTime(i.End, "open"), what,
		})
	}
	return printTable(rows)
}

type incidentShow struct {
	ID string `arg:"" help:"The incident."`
	storageFlags
}

func (c *incidentShow) Run(ctx context.Context, caller manage.Caller) error {
	incident, evidence, err := caller.Evidence(ctx, c.ID)
	if err != nil {
		return err
	}
	notes, err := caller.Notes(ctx, c.ID)
	err = cmp.Or(err, printIncidents(incident))
	for n, u := range incident.Updates {
		heading := fmt.Sprintf("Update %d, %s: %s", n+1, formatTime(u.At, ""), u.Status)
		if u.Edited != 0 {
			heading += " (edited)"
		}
		printText(heading, u.Body)
	}
	for _, note := range notes {
		printText(fmt.Sprintf("Private note %s, %s, by %s", note.ID, formatTime(note.At, ""), note.Author), note.Body)
	}
	for _, e := range evidence {
		err = cmp.Or(err, printEvidence(e))
	}
	return err
}

// printText writes what somebody typed under a heading, with nothing that a terminal would act on.
func printText(heading, text string) {
	fmt.Printf("\n%s\n", printable.Line(heading, manage.MaxBodyBytes))
	for line := range strings.Lines(text) {
		fmt.Println(strings.TrimRight("    "+printable.Line(line, manage.MaxBodyBytes), " "))
	}
}

func printEvidence(e store.Evidence) error {
	fmt.Printf("\n%s: %s\n", formatTime(e.At, ""), e.State)
	var rows [][]string
	for _, door := range e.Doors {
		seen := "open"
		if witnesses := e.Witnesses(door); len(witnesses) > 0 {
			seen = "closed from " + fleet.List(witnesses)
		}
		rows = append(rows, []string{"", door.Door.String(), seen, string(door.Stage), door.Detail})
	}
	err := printTable(rows)
	for _, door := range e.Doors {
		if answer := e.AnswerOf(door.Door); answer != nil {
			fmt.Printf("\n  %s, the answer of %s:\n", door.Describe().Title(), answer.Source())
			for _, line := range answer.Lines() {
				fmt.Println(strings.TrimRight("    "+line, " "))
			}
		}
	}
	if e.Run != nil {
		printRun(*e.Run)
	}
	return err
}
