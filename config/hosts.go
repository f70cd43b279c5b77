package config

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"ajar/fleet"
)

// hostSet is what a fleet's targets lead to, for the settings that must agree with it.
type hostSet struct {
	// names are the hosts that the file spells out, sorted.
	names []string
	// hasExchangers means that DNS will name more hosts.
	hasExchangers bool
	hasMail       bool
	// isValid means that the hosts and targets had no problem.
	isValid bool
}

// isComplete reports whether every host is known.
func (h hostSet) isComplete() bool { return h.isValid && !h.hasExchangers }

// compileReach fills in the fleet's hosts and targets.
func compileReach(p *place, s *Spec, f *fleet.Fleet) (set hostSet) {
	hosts := p.at(&s.Hosts)
	targets := p.at(&s.Targets)
	f.Hosts = compileHosts(hosts, s.Hosts)
	expandWith := f.Hosts
	if hosts.failed {
		expandWith = []fleet.Host{{Name: "a"}} // so that the targets can still be checked
	}
	reached := map[string]bool{}
	for _, e := range compileTargets(targets, s.Targets, f, expandWith) {
		set.hasMail = set.hasMail || e.Protocol == fleet.SMTP
		set.hasExchangers = set.hasExchangers || e.MX
		if !e.MX {
			reached[e.Host] = true
		}
	}
	set.isValid = !hosts.failed && !targets.failed && len(f.Targets) > 0
	for _, host := range f.Hosts {
		if !reached[host.Name] && set.isComplete() {
			hosts.child(host.Name).fail("no target leads to this host, so it would never be probed; " +
				"use {host} in a target, like https://{host}.example.com/")
			set.isValid = false
		}
		reached[host.Name] = true
	}
	set.names = slices.Sorted(maps.Keys(reached))
	if set.isComplete() && !slices.ContainsFunc(set.names, func(host string) bool { return !f.Standby(host) }) {
		hosts.fail("every host is a standby; remove `standby` from those that serve")
	}
	return set
}

func compileHosts(p *place, specs Map[HostSpec]) (hosts []fleet.Host) {
	seen := map[string]bool{}
	for _, spec := range specs {
		host := p.child(spec.Name)
		folded := strings.ToLower(spec.Name)
		checkLabels(host, spec.Value.Labels)
		switch {
		case !isHostName(spec.Name):
			host.fail("a host's name has only letters, digits, `.`, `_`, `-` and `:`; list several like [a, b, c]")
		case seen[folded]:
			host.fail("this host is listed twice; remove one")
		default:
			seen[folded] = true
			hosts = append(hosts, fleet.Host{Name: spec.Name, Labels: spec.Value.Labels, Standby: spec.Value.Standby})
		}
	}
	return hosts
}

func isHostName(name string) bool {
	const maxLength = 253
	isForeign := func(c rune) bool {
		return !unicode.In(c, unicode.L, unicode.M, unicode.N) && !strings.ContainsRune("_.:-", c)
	}
	return name != "" && utf8.RuneCountInString(name) <= maxLength && !strings.ContainsFunc(name, isForeign)
}

var withoutDashes = strings.NewReplacer("-", "", "_", "").Replace

func checkLabels(p *place, labels map[string]string) {
	if len(labels) > maxLabels {
		p.fail("it has %d entries, over the limit of %d", len(labels), maxLabels)
		return
	}
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		label := p.child(name)
		switch {
		case strings.EqualFold(withoutDashes(name), "standby"):
			label.fail("this would be a mere label; did you mean `standby`?")
		case strings.TrimSpace(name) == "":
			label.fail("a label needs a name, like `cloud: aws`")
		}
		label.checkText(labels[name], Key{Max: strconv.Itoa(maxLabelLength)})
	}
}
