package config

import (
	"slices"
	"strings"
	"time"

	"ajar/fleet"
)

var windowKeys = []string{"cron", "start", "duration", "zone", "hosts", "title"}

func readMaintenance(v value, pageZone string, reach reach) fleet.Maintenance {
	if !v.is(mapping) {
		v.fail("a window must be a map, like `{cron: \"0 4 * * SUN\", duration: 1h}`")
		return fleet.Maintenance{}
	}
	sound := v.watch()
	keys := v.fields(windowKeys...)
	cron := keys.get("cron")
	start := keys.get("start")
	duration := keys.get("duration")
	switch {
	case !sound():
	case cron.given() == start.given():
		v.fail("give either `cron`, for a window that recurs, or `start`, for a single one")
	case !duration.given():
		v.fail("the window has no `duration`; add, say, `duration: 1h`")
	}
	longest := 365 * fleet.Day
	if cron.given() {
		longest = 31 * fleet.Day // each round looks this far back for starts
	}
	m := fleet.Maintenance{
		Title:    keys.get("title").title(""),
		Cron:     readCron(cron),
		Zone:     keys.get("zone").ownZone(pageZone),
		Duration: duration.duration(0, time.Second, longest),
		Hosts:    readWindowHosts(keys.get("hosts"), reach),
	}
	m.Start = readStart(start, fleet.Site{Zone: m.Zone}.Location())
	return m
}

func readCron(v value) string {
	text, ok := v.text()
	if !ok {
		return ""
	}
	if _, err := fleet.ParseCron(text); err != nil {
		v.fail("%s is not a schedule: %.300v", v.shown(), err)
	}
	return strings.Join(strings.Fields(text), " ")
}

func readStart(v value, zone *time.Location) fleet.Instant {
	text, ok := v.text()
	if !ok {
		return 0
	}
	text = strings.NewReplacer(" UTC", "Z", "T", " ", " +", "+", " -", "-", " Z", "Z").Replace(strings.ToUpper(text))
	for _, clock := range []string{" 15:04:05", " 15:04", ""} {
		for _, offset := range []string{"", "Z07:00", "Z0700", "Z07"} {
			layout := time.DateOnly + clock + offset
			at, err := time.ParseInLocation(layout, text, zone)
			if err != nil || at.Year() < 2000 {
				continue
			}
			if typed, _ := time.Parse(layout, text); typed.Format(time.DateTime) != at.Format(time.DateTime) {
				v.fail("the clocks skip %s in %s; choose a time before or after the change", v.shown(), zone)
			}
			return fleet.At(at)
		}
	}
	v.fail("%s is not a date and time; write it like 2027-03-14 04:00, or 2027-03-14T04:00:00+01:00", v.shown())
	return 0
}

func readWindowHosts(v value, reach reach) []string {
	sound := v.watch()
	var hosts []string
	for _, item := range v.list(maxHosts) {
		name, ok := item.text()
		_, known := slices.BinarySearch(reach.hosts, name)
		mayBeExchanger := reach.exchangers && strings.Contains(name, ".")
		switch {
		case !ok || known || !reach.sound || v.reader.hopeless():
		case mayBeExchanger:
			name = item.domain()
		default:
			item.fail("the fleet has no host %s; %s", item.shown(), suggest(name, reach.hosts))
		}
		hosts = append(hosts, name)
	}
	if v.given() && len(hosts) == 0 && sound() {
		v.fail("it names no host; name some, or remove `hosts` to cover the whole fleet")
	}
	return hosts
}
