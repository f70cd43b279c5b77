package kuma

import (
	"cmp"
	"encoding/json"
	"errors"
	"time"

	"ajar/config"
	"ajar/config/importer"
	"ajar/internal/xslices"
)

func (c *converter) convertNotifications() {
	// A group's notification goes to each of its members, any of which took the group down.
	heard := map[number][]*monitor{}
	for _, l := range c.listeners {
		if m := c.byID[l.MonitorID]; m != nil {
			heard[l.NotificationID] = append(heard[l.NotificationID], m)
		}
	}
	for _, n := range c.notifications {
		if err := c.convertNotification(n, heard[n.ID]); err != nil {
			c.at(n.Name).Drop("A notification, since %v.", err)
		}
	}
}

func (c *converter) convertNotification(n *notification, monitors []*monitor) error {
	var fleets []string
	for _, m := range monitors {
		fleets = append(fleets, m.fleets()...)
	}
	if len(fleets) == 0 {
		return errors.New("no monitor that came along uses it")
	}
	var written row
	var p provider
	if json.Unmarshal([]byte(n.Config), &written) != nil || decode(written, &p) != nil {
		return errors.New("its settings are not as Kuma writes them")
	}
	destinations, err := p.destinations(c.at(n.Name))
	for _, d := range destinations {
		d.Name = c.destinationName(n.Name)
		d.Remind = reminder(c.at(n.Name), monitors)
		importer.MakeLiteral(&d)
		d.Fleets = fleets
		err = cmp.Or(err, c.AddDestination(d))
	}
	return err
}

// fleets lists those that the monitor became or, if it is a group, holds.
func (m *monitor) fleets() (names []string) {
	if m.fleet != "" {
		return []string{m.fleet}
	}
	for _, child := range m.children {
		names = append(names, child.fleets()...)
	}
	return names
}

func (c *converter) destinationName(title string) string {
	const longest = 50
	taken := importer.Names{}
	for _, d := range c.File.Alerts {
		taken[d.Name] = true
	}
	key := cmp.Or(importer.Key(title), "notification")
	return taken.Take(key[:min(len(key), longest)])
}

func reminder(at importer.Setting, monitors []*monitor) config.Duration {
	var waits []time.Duration
	for _, m := range monitors {
		waits = append(waits, (m.ResendInterval * m.Interval).seconds())
	}
	waits = xslices.Set(waits)
	shortest := cmp.Or(waits...)
	if len(waits) > 1 {
		at.Remark("a destination has one time between reminders for all of its fleets, so the shortest is used")
	}
	if shortest == 0 {
		return ""
	}
	return at.Reminder(shortest)
}
