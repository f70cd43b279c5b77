package config

import (
	"errors"
	"slices"
	"strings"

	"ajar/fleet"
)

// readTargets fills in the fleet's targets and returns their endpoints.
// With hosts that are not sound, it expands {host} with a stand-in.
func readTargets(v value, f *fleet.Fleet, soundHosts bool) []fleet.Endpoint {
	hosts := f.Hosts
	if !soundHosts {
		hosts = []fleet.Host{{Name: "a"}}
	}
	var all []fleet.Endpoint
	for _, item := range v.list(maxEndpoints) {
		target, endpoints := readTarget(item, hosts, f.IP)
		f.Targets = append(f.Targets, target)
		all = append(all, endpoints...)
		if len(all) > maxEndpoints {
			v.fail("with {host} filled in, the fleet is over the limit of %d targets; split it", maxEndpoints)
			break
		}
		v.reader.endpoints += len(endpoints)
		if v.reader.endpoints > v.reader.scaled(maxFileEndpoints) {
			v.fail("with {host} filled in, the file is over the limit of %d targets", v.reader.scaled(maxFileEndpoints))
			v.reader.abandoned = true
		}
		if v.reader.hopeless() {
			break
		}
	}
	return all
}

var (
	// addressKeys are the ways to say where a target is. All but the first are also its prefix.
	addressKeys = []string{"url", "mx", "dns"}
	targetKeys  = slices.Concat(addressKeys, httpKeys, []string{"expect"})
)

// addressOf returns the value that says where a target in a map is.
func addressOf(v value) (place value, prefix string) {
	sound := v.watch()
	keys := v.fields(targetKeys...)
	for _, key := range addressKeys {
		if found := keys.get(key); found.given() && place.given() {
			found.fail("a target has `%s` or `%s`, not both; start another with a dash", place.key, key)
			return value{}, ""
		} else if found.given() {
			place = found
			prefix = unless(key+":", "url:")
		}
	}
	if !place.given() && sound() {
		v.fail("the target has no `url`; add, say, `url: https://example.com/health`")
	}
	return place, prefix
}

func readTarget(v value, hosts []fleet.Host, only []fleet.Family) (fleet.Target, []fleet.Endpoint) {
	keys := fields{value{reader: v.reader}}
	place := v
	prefix := ""
	if v.is(mapping) && !v.isPlaceholder() {
		keys = fields{v}
		place, prefix = addressOf(v)
		if !place.given() {
			return fleet.Target{}, nil
		}
	}
	text, ok := place.text()
	if !ok {
		return readRequest(keys), nil
	}
	target := fleet.Target{URL: completeURL(prefix + text)}
	endpoints, err := expand(&target, hosts, only)
	if err != nil {
		// An error from parsing may quote part of a password or of a variable.
		if secret := strings.Contains(text, "@") || text != strings.TrimSpace(place.node.text); secret && strings.Contains(err.Error(), `"`) {
			err = errors.New("it is not a valid target; write it like https://example.com/health, and percent-encode any symbol in a password")
		}
		place.fail("%.400v", err)
		return readRequest(keys), nil
	}
	readExpected(keys.get("expect"), endpoints[0])
	if protocol := endpoints[0].Protocol; !isWeb(protocol) {
		refuseRequest(keys, protocol)
		return target, endpoints
	}
	request := readRequest(keys)
	request.URL = target.URL
	return request, endpoints
}

func isWeb(p fleet.Protocol) bool { return p == fleet.HTTP || p == fleet.HTTPS }

// readExpected fills in the target that the endpoint came from.
func readExpected(v value, e fleet.Endpoint) {
	if v.given() && e.Protocol != fleet.DNS {
		v.fail("`expect` is for dns: targets; to look for text in an HTTP answer, use `contains`")
		return
	}
	sound := v.watch()
	for _, item := range v.list(maxExpected) {
		text, _ := item.text()
		e.Target.Expect = append(e.Target.Expect, text)
	}
	if v.given() && len(e.Target.Expect) == 0 && sound() {
		v.fail("the list is empty; give the values, or remove the key to accept any")
	}
	if _, err := e.Expected(); err != nil && sound() {
		v.fail("%.400v", err)
	}
}
