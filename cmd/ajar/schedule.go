package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"ajar/config"
	"ajar/fleet"
	"ajar/manage"
)

type zoneFlag struct {
	Zone string `placeholder:"NAME" help:"The time zone, such as Europe/Berlin. Without it, this machine's."`
}

func (f zoneFlag) location() (*time.Location, error) { return config.ParseZone(f.Zone, time.Local) }

// parseStart returns zero for no text.
func (f zoneFlag) parseStart(text string) (fleet.Instant, *time.Location, error) {
	zone, err := f.location()
	if err != nil || text == "" {
		return 0, zone, err
	}
	start, err := config.ParseStart(text, zone)
	return start, zone, err
}

func formatIn(at fleet.Instant, zone *time.Location) string {
	return at.Time().In(zone).Format("Mon 2006-01-02 15:04 MST")
}

// printWindow says how the times were understood.
func printWindow(w manage.Window, zone *time.Location) {
	printInfo("Maintenance in %s is announced, from %s to %s.",
		fleet.List(w.Fleets), formatIn(w.Start, zone), formatIn(w.End, zone))
}

type maintenanceSchedule struct {
	scopeFlags
	At string `required:"" placeholder:"WHEN" help:"Its start, such as '2027-03-14 04:00' or 2027-03-14T04:00:00+01:00."`
	zoneFlag
	For   duration `required:"" placeholder:"TIME" help:"How long, such as 2h."`
	Title string   `placeholder:"TEXT" help:"One line for the status page."`
	storageFlags
}

func (c *maintenanceSchedule) Run(ctx context.Context, caller manage.Caller) error {
	start, zone, err := c.parseStart(c.At)
	if err != nil {
		return err
	}
	if start == 0 {
		return errors.New("--at is empty; to begin now, use `ajar maintenance start`")
	}
	w, err := caller.ScheduleMaintenance(ctx, manage.NewWindow{
		MaintenanceScope: c.scope(), Title: c.Title, Start: start, Length: time.Duration(c.For),
	})
	if err != nil {
		return err
	}
	printWindow(w, zone)
	_, err = fmt.Println(w.ID)
	return err
}

type maintenanceList struct {
	zoneFlag
	storageFlags
}

func (c *maintenanceList) Run(ctx context.Context, caller manage.Caller) error {
	zone, err := c.location()
	if err != nil {
		return err
	}
	windows, err := caller.Maintenance(ctx)
	if err != nil {
		return err
	}
	rows := [][]string{{"ID", "FLEETS", "HOSTS", "START", "END", "TITLE", "SCHEDULE"}}
	for _, w := range windows {
		row := []string{
			cmp.Or(w.ID, "-"), listCell(w.Fleets), cmp.Or(listCell(w.Hosts), "all"),
			formatIn(w.Start, zone), formatIn(w.End, zone), w.Name(),
		}
		if w.Plan != nil {
			row = append(row, w.Plan.Cron)
		}
		rows = append(rows, row)
	}
	return printTable(rows)
}

type maintenanceChange struct {
	ID    string   `arg:"" help:"The window."`
	Fleet []string `placeholder:"NAME" help:"Its fleets, in place of the present ones."`
	Host  []string `xor:"hosts" placeholder:"NAME" help:"Its hosts, in place of the present ones."`
	Whole bool     `xor:"hosts" help:"Take in the whole of each fleet."`
	At    string   `placeholder:"WHEN" help:"Its new start."`
	zoneFlag
	For   *duration `placeholder:"TIME" help:"Its new length, from its start."`
	Title *string   `placeholder:"TEXT" help:"Its new title."`
	storageFlags
}

func (c *maintenanceChange) Run(ctx context.Context, caller manage.Caller) error {
	start, zone, err := c.parseStart(c.At)
	if err != nil {
		return err
	}
	change := manage.WindowChange{Fleets: c.Fleet, Hosts: c.Host, Title: c.Title, Start: start}
	if c.Whole {
		change.Hosts = []string{}
	}
	if c.For != nil {
		change.Length = new(time.Duration(*c.For))
	}
	w, err := caller.ChangeMaintenance(ctx, c.ID, change)
	if err == nil {
		printWindow(w, zone)
	}
	return err
}

type maintenanceCancel struct {
	ID string `arg:"" help:"The window."`
	storageFlags
}

func (c *maintenanceCancel) Run(ctx context.Context, caller manage.Caller) error {
	w, err := caller.CancelMaintenance(ctx, c.ID)
	if err == nil {
		printInfo("Maintenance in %s is no longer under way or announced.", fleet.List(w.Fleets))
	}
	return err
}

// listCell writes names as one word of a table, and shortens a list that would push the other columns off the screen.
func listCell(names []string) string {
	const most = 6
	if len(names) <= most {
		return strings.Join(names, ",")
	}
	return fmt.Sprintf("%s,+%d", strings.Join(names[:most-1], ","), len(names)-most+1)
}
