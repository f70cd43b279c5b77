package config

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"ajar/fleet"
)

const (
	defaultInterval    = 30 * time.Second
	defaultTimeout     = 10 * time.Second
	defaultDownAfter   = 3
	defaultUpAfter     = 2
	defaultCertWarning = 21 * fleet.Day
)

var fleetKeys = []string{"targets", "title", "hosts", "interval", "timeout", "slow_after", "ip", "providers",
	"need", "down_after", "up_after", "cert_warning", "slo", "maintenance", "depends_on"}

// readFleets returns the fleets and then the timers.
func readFleets(top fields, zone string) []*fleet.Fleet {
	sound := top.watch()
	probed := top.get("fleets").entries(maxFleets, "fleets: {web: {targets: [example.com]}}")
	entries := slices.Concat(probed, top.get("timers").entries(maxFleets-len(probed), "timers: {backup: {period: 1d}}"))
	if len(entries) == 0 && sound() {
		top.get("fleets").fail("the file has no fleets; %s", smallestFile)
	}
	fleets := make([]*fleet.Fleet, len(entries))
	lines := map[string]int{}
	for i, entry := range entries {
		checkName(entry)
		if i < len(probed) {
			fleets[i] = readFleet(entry, zone)
			lines[entry.key] = entry.line
			continue
		}
		if line, taken := lines[entry.key]; taken {
			entry.fail("the fleet on line %d has the same name; rename one", line)
		}
		fleets[i] = readTimer(entry, zone)
	}
	readLinks(entries, fleets)
	return fleets
}

var namePattern = regexp.MustCompile(`^\w[\w.-]*$`)

func checkName(v value) {
	if !namePattern.MatchString(v.key) || len(v.key) > maxNameBytes {
		v.fail("a fleet's name is part of URLs, so use up to %d of a-z, A-Z, 0-9, `_`, `.` and `-`, starting with neither of the last two; `title` takes any text", maxNameBytes)
	}
}

func readFleet(v value, zone string) *fleet.Fleet {
	f := &fleet.Fleet{Name: v.key}
	if !v.is(mapping) {
		v.fail("a fleet must be a map, like `{targets: [example.com]}`; check the indentation")
	}
	if !v.is(mapping) || v.reader.hopeless() {
		return f
	}
	sound := v.watch()
	keys := v.fields(fleetKeys...)
	if targets := keys.get("targets"); len(targets.list(maxEndpoints)) == 0 && sound() {
		targets.fail("the fleet has no targets; add, say, `targets: [https://example.com/health]`")
	}
	f.Title = keys.get("title").title(f.Name)
	f.IP = readFamilies(keys.get("ip"))
	reach := readReach(keys, f)
	readTiming(keys, f, reach.mail)
	f.Providers = readProviders(keys.get("providers"))
	f.Need = readNeed(keys.get("need"), reach)
	f.DownAfter = keys.get("down_after").whole(defaultDownAfter, 1, maxRounds)
	f.UpAfter = keys.get("up_after").whole(defaultUpAfter, 1, maxRounds)
	f.CertWarning = readCertWarning(keys.get("cert_warning"))
	readPromises(keys, f, zone, reach)
	return f
}

// readPromises reads what fleets and timers both say of their uptime.
func readPromises(keys fields, f *fleet.Fleet, zone string, reach reach) {
	f.SLO = readSLO(keys.get("slo"))
	for _, window := range keys.get("maintenance").list(maxWindows) {
		f.Maintenance = append(f.Maintenance, readMaintenance(window, zone, reach))
	}
}

func defaultTimeoutFor(interval time.Duration) time.Duration {
	return min(defaultTimeout, interval/3).Truncate(time.Millisecond)
}

func readTiming(keys fields, f *fleet.Fleet, hasMail bool) {
	sound := keys.watch()
	interval := keys.get("interval")
	timeout := keys.get("timeout")
	slow := keys.get("slow_after")
	f.Interval = interval.duration(defaultInterval, time.Second, fleet.Day)
	f.Timeout = timeout.duration(defaultTimeoutFor(f.Interval), time.Millisecond, fleet.Day)
	f.SlowAfter = slow.duration(0, time.Millisecond, fleet.Day)
	// The rest of a round is for DNS, which comes before the attempt.
	longest := (f.Interval * 4 / 5).Truncate(time.Millisecond)
	switch {
	case !sound():
	case f.Timeout > longest:
		timeout.fail("a round of %s has no room for DNS and an attempt of %s; use at most %s, or a longer interval",
			FormatDuration(f.Interval), FormatDuration(f.Timeout), FormatDuration(longest))
	case hasMail && f.Interval < defaultInterval && !timeout.given():
		interval.fail("mail servers may pause six seconds before they greet, so a fleet with mail and an interval under %s must set `timeout` itself (at most %s)",
			FormatDuration(defaultInterval), FormatDuration(longest))
	case f.SlowAfter >= f.Timeout:
		slow.fail("a door closes at the timeout of %s before it can be slow; use less, or a longer `timeout`", FormatDuration(f.Timeout))
	}
}

var families = map[string]fleet.Family{
	"4": fleet.IPv4, "v4": fleet.IPv4, "ipv4": fleet.IPv4,
	"6": fleet.IPv6, "v6": fleet.IPv6, "ipv6": fleet.IPv6,
}

func readFamilies(v value) []fleet.Family {
	var found []fleet.Family
	for _, item := range v.list(len(families)) {
		text, ok := item.text()
		if family, known := families[strings.ToLower(text)]; known {
			found = append(found, family)
		} else if ok {
			item.fail("%s is not an IP family; write 4, 6 or [4, 6]", item.shown())
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func readNeed(v value, reach reach) int {
	need := v.whole(1, 1, maxEndpoints)
	if reach.complete() && need > len(reach.hosts) {
		v.fail("it asks for %d hosts, but the fleet has %d; lower it", need, len(reach.hosts))
	}
	return need
}

func readCertWarning(v value) fleet.CertWarning {
	if text, _ := v.text(); strings.HasSuffix(text, "%") {
		return fleet.CertWarning{Percent: v.percent("25%")}
	}
	return fleet.CertWarning{Before: v.duration(defaultCertWarning, time.Hour, 3650*fleet.Day)}
}

func readSLO(v value) float64 {
	slo := v.percent("99.9")
	if 0 < slo && slo < 1 {
		v.fail("%s looks like a fraction; write a percentage, like 99.9", v.shown())
	}
	return slo
}
