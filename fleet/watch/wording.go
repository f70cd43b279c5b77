package watch

import (
	"fmt"
	"slices"

	"ajar/fleet"
)

func alarmSummary(title string, group []reading, v *fleet.Verdict) string {
	switch group[0].subject.Type {
	case fleet.FleetDown:
		return title + " is down."
	case fleet.FleetPartial:
		return fmt.Sprintf("%s cannot be reached from %s.", title, fleet.List(v.RegionsWith(fleet.Closed)))
	case fleet.FleetAtRisk:
		return title + " is at risk: losing one more host would take it down."
	case fleet.PathDown:
		return fmt.Sprintf("%s has no way in through %s.", title, names(group))
	case fleet.HostDown:
		return fmt.Sprintf("%s: %s down.", title, subjectsAre(group, "host"))
	default:
		return fmt.Sprintf("%s: %s closed.", title, subjectsAre(group, "door"))
	}
}

func recoverySummary(title string, group []reading) string {
	back := slices.DeleteFunc(slices.Clone(group), func(r reading) bool { return r.departed })
	gone := slices.DeleteFunc(slices.Clone(group), func(r reading) bool { return !r.departed })
	has := "has"
	if slices.ContainsFunc(gone, func(r reading) bool { return r.standby }) {
		has = "counts on"
	}
	if len(back) == 0 {
		return fmt.Sprintf("%s no longer %s %s.", title, has, names(gone))
	}
	var summary string
	switch group[0].subject.Type {
	case fleet.FleetDown:
		summary = title + " is available again."
	case fleet.FleetPartial:
		summary = title + " can be reached from every region again."
	case fleet.FleetAtRisk:
		summary = title + " is no longer at risk."
	case fleet.PathDown:
		summary = fmt.Sprintf("%s can be reached through %s again.", title, names(back))
	case fleet.HostDown:
		summary = fmt.Sprintf("%s: %s back.", title, subjectsAre(back, "host"))
	default:
		summary = fmt.Sprintf("%s: %s open again.", title, subjectsAre(back, "door"))
	}
	if len(gone) > 0 {
		summary += fmt.Sprintf(" It no longer %s %s.", has, names(gone))
	}
	return summary
}

func subjectsAre(group []reading, noun string) string {
	if len(group) == 1 {
		return fmt.Sprintf("%s %s is", noun, names(group))
	}
	return fmt.Sprintf("%ss %s are", noun, names(group))
}

func names(group []reading) string {
	list := make([]string, len(group))
	for i, r := range group {
		switch r.subject.Type {
		case fleet.PathDown:
			list[i] = r.subject.Path.String()
		case fleet.HostDown:
			list[i] = r.subject.Host
		default:
			list[i] = r.subject.Door.String()
		}
	}
	return fleet.List(list)
}

// maxReasons keeps a chat message to a glance; the event's doors hold the rest.
const maxReasons = 3

func alarmNotes(data fleet.EventData, v *fleet.Verdict) []string {
	notes := []string{fmt.Sprintf("Since %s, seen from %s.", fleet.Clock(data.Since), fleet.List(data.Witnesses))}
	for _, door := range data.Doors[:min(len(data.Doors), maxReasons)] {
		notes = append(notes, fmt.Sprintf("%s %s closed at %s: %s", door.Protocol, door.Name, door.Stage, door.Detail))
	}
	if data.RestsOnMemory {
		notes = append(notes, "Silence on port 25 counts only because a mail server greeted this prober in an earlier round; its own port 25 may have been blocked since.")
	}
	if len(data.Untested) > 0 {
		notes = append(notes, fmt.Sprintf("Nobody could test %s, such as %s %s.",
			fleet.Count(data.DoorCount.Unknown, "door"), data.Untested[0].Protocol, data.Untested[0].Name))
	}
	return append(notes, stillOpen(data, v))
}

func stillOpen(data fleet.EventData, v *fleet.Verdict) string {
	var hosts []string
	for _, host := range v.Hosts {
		if host.State.Available() {
			hosts = append(hosts, host.Name)
		}
	}
	if len(hosts) == 0 {
		return doorsNow(data)
	}
	return fmt.Sprintf("Still open: %d of %s, on %s.", data.DoorCount.Open, fleet.Count(len(v.Doors), "door"), fleet.List(hosts))
}

func doorsNow(data fleet.EventData) string {
	c := data.DoorCount
	return fmt.Sprintf("Open now: %d of %s.", c.Open, fleet.Count(c.Open+c.Closed+c.Unknown, "door"))
}

func lasted(data fleet.EventData) string {
	text := fmt.Sprintf("It lasted from %s to %s", fleet.Clock(data.Since), fleet.Clock(data.Until))
	if data.DownSeconds > 0 {
		return fmt.Sprintf("%s, with %s of downtime.", text, fleet.Lasting(seconds(data.DownSeconds)))
	}
	return fmt.Sprintf("%s (%s).", text, fleet.Lasting(data.Until.Sub(data.Since)))
}
