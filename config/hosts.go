package config

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"ajar/fleet"
)

const hostsExample = "hosts: {a: {cloud: aws}, b: {cloud: gcp}}"

// reach is what a fleet's targets lead to, for the settings that must agree with it.
type reach struct {
	// hosts are those that the file spells out, sorted.
	hosts []string
	// exchangers means that DNS will name more hosts.
	exchangers bool
	mail       bool
	// sound means that the hosts and targets had no mistake.
	sound bool
}

// complete reports whether every host is known.
func (r reach) complete() bool { return r.sound && !r.exchangers }

// readReach fills in the fleet's hosts and targets.
func readReach(keys fields, f *fleet.Fleet) reach {
	sound := keys.watch()
	places := readHosts(keys.get("hosts"), f)
	var r reach
	reached := map[string]bool{}
	for _, e := range readTargets(keys.get("targets"), f, sound()) {
		r.mail = r.mail || e.Protocol == fleet.SMTP
		r.exchangers = r.exchangers || e.MX
		if !e.MX && !reached[e.Host] {
			r.hosts = append(r.hosts, e.Host)
			reached[e.Host] = true
		}
	}
	r.sound = sound() && len(f.Targets) > 0
	for i, host := range f.Hosts {
		if reached[host.Name] {
			continue
		}
		if r.complete() {
			places[i].fail("no target leads to this host, so it would never be probed; use {host} in a target, like https://{host}.example.com/")
			r.sound = false
		}
		r.hosts = append(r.hosts, host.Name)
	}
	if r.complete() && !slices.ContainsFunc(r.hosts, func(host string) bool { return !f.Standby(host) }) {
		keys.get("hosts").fail("every host is a standby; remove `standby` from those that serve")
	}
	slices.Sort(r.hosts)
	return r
}

// readHosts takes a map of labels, or a list of names and such maps. It returns each host's place.
func readHosts(v value, f *fleet.Fleet) []value {
	var places []value
	seen := map[string]bool{}
	add := func(place value, host fleet.Host) {
		switch folded := strings.ToLower(host.Name); {
		case !isHostName(host.Name):
			place.fail("a host's name has only letters, digits, `.`, `_`, `-` and `:`; list several like [a, b, c]")
		case seen[folded]:
			place.fail("this host is listed twice; remove one")
		default:
			seen[folded] = true
			f.Hosts = append(f.Hosts, host)
			places = append(places, place)
		}
	}
	for _, item := range v.list(maxHosts) {
		if !item.is(mapping) {
			if name, ok := item.text(); ok {
				add(item, fleet.Host{Name: name})
			}
			continue
		}
		for _, entry := range item.entries(maxHosts, hostsExample) {
			add(entry, readLabels(entry))
		}
		if len(f.Hosts) > maxHosts {
			v.fail("it is over the limit of %d hosts", maxHosts)
			break
		}
	}
	return places
}

func isHostName(name string) bool {
	const longest = 253
	foreign := func(c rune) bool {
		return !unicode.In(c, unicode.L, unicode.M, unicode.N) && !strings.ContainsRune("_.:-", c)
	}
	return name != "" && utf8.RuneCountInString(name) <= longest && !strings.ContainsFunc(name, foreign)
}

func readLabels(v value) fleet.Host {
	host := fleet.Host{Name: v.key}
	for _, label := range v.entries(maxLabels, hostsExample) {
		switch {
		case label.key == "standby":
			host.Standby = label.flag()
		case strings.EqualFold(strings.NewReplacer("-", "", "_", "").Replace(label.key), "standby"):
			label.fail("this would be a mere label; did you mean `standby`?")
		case strings.Contains(label.key, ":"):
			label.fail("a key needs a space after its colon")
		case strings.TrimSpace(label.key) == "":
			label.fail("a label needs a name, like `cloud: aws`")
		case label.given():
			if host.Labels == nil {
				host.Labels = map[string]string{}
			}
			host.Labels[label.key] = label.title("")
		}
	}
	return host
}
