package config

import (
	"slices"
	"strings"
	"unicode/utf8"

	"ajar/fleet"
)

func readAlerts(v value, fleets []*fleet.Fleet) []fleet.Destination {
	var destinations []fleet.Destination
	names := namesOf(fleets)
	lines := map[string]int{}
	items := v.list(maxAlerts)
	for _, item := range items {
		d := readDestination(item, names)
		if first, twice := lines[d.Key()]; twice && d.Address != "" {
			item.fail("the same destination is on line %d; merge the two entries, joining their `fleets` and `events`", first)
		} else if first := slices.IndexFunc(destinations, d.SameName); first >= 0 {
			fields{item}.get("name").fail("the destination on line %d has this name too; give each its own", items[first].line)
		}
		destinations = append(destinations, d)
		lines[d.Key()] = item.line
	}
	return destinations
}

const maxDestinationName = 60

func readDestinationName(v value) string {
	name, _ := v.text()
	if utf8.RuneCountInString(name) > maxDestinationName {
		v.fail("it is over the limit of %d characters", maxDestinationName)
	}
	return name
}

func readDestination(v value, names fleetNames) fleet.Destination {
	var found []channel
	var known []string
	for _, c := range channels {
		known = append(known, string(c.name))
		if (fields{v}).get(string(c.name)).given() {
			found = append(found, c)
		}
	}
	if len(found) != 1 {
		sound := v.watch()
		if v.is(mapping) {
			v.fields(destinationKeys(channels...)...)
		}
		if sound() {
			v.fail("each entry starts with a dash and has exactly one of %s, like `- slack: URL`", strings.Join(known, ", "))
		}
		return fleet.Destination{}
	}
	c := found[0]
	keys := v.fields(destinationKeys(c)...)
	d := c.read(keys.get(string(c.name)), keys)
	d.Channel = c.name
	d.Name = readDestinationName(keys.get("name"))
	d.Fleets = names.read(filter(keys.get("fleets")))
	d.Events = readEvents(filter(keys.get("events")))
	return d
}

// destinationKeys lists the keys that any of the channels takes.
func destinationKeys(among ...channel) []string {
	var names, further []string
	for _, c := range among {
		names = append(names, string(c.name))
		further = append(further, c.keys...)
	}
	slices.Sort(further)
	return slices.Concat(names, []string{"name", "fleets", "events"}, slices.Compact(further))
}

// filter refuses an empty list, which reads as "none" but would mean "all".
func filter(v value) value {
	if v.is(blank) || v.is(sequence) && len(v.node.items) == 0 {
		v.fail("the list is empty; name some %s, or remove the key to get them all", v.key)
	}
	return v
}

func readEvents(v value) []string {
	var choices, patterns []string
	for _, t := range fleet.EventTypes() {
		family, _, _ := strings.Cut(string(t), ".")
		choices = append(choices, string(t), family+".*")
	}
	choices = slices.Compact(slices.Sorted(slices.Values(choices)))
	for _, item := range v.list(len(choices)) {
		pattern, ok := item.text()
		if ok && !slices.Contains(choices, pattern) {
			item.fail("there is no event %s; %s", item.shown(), suggest(pattern, choices))
		}
		patterns = append(patterns, pattern)
	}
	return patterns
}
