package fleetfile

import (
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"unicode"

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
		f.Targets, all = append(f.Targets, target), append(all, endpoints...)
		if len(all) > maxEndpoints {
			v.fail("with {host} filled in, the fleet is over the limit of %d targets; split it", maxEndpoints)
			break
		}
		if v.reader.endpoints += len(endpoints); v.reader.endpoints > v.reader.scaled(maxFileEndpoints) {
			v.fail("with {host} filled in, the file is over the limit of %d targets", v.reader.scaled(maxFileEndpoints))
			v.reader.abandoned = true
		}
		if v.reader.hopeless() {
			break
		}
	}
	return all
}

var targetKeys = append([]string{"url", "mx"}, httpKeys...)

func readTarget(v value, hosts []fleet.Host, only []fleet.Family) (fleet.Target, []fleet.Endpoint) {
	keys, place, prefix := fields{value{reader: v.reader}}, v, ""
	if v.is(mapping) && !v.isPlaceholder() {
		sound := v.watch()
		keys = v.fields(targetKeys...)
		switch url, mx := keys.get("url"), keys.get("mx"); {
		case url.given() && mx.given():
			mx.fail("a target has `url` or `mx`, not both; start another with a dash")
		case mx.given():
			place, prefix = mx, "mx:"
		case url.given():
			place = url
		case sound():
			v.fail("the target has no `url`; add, say, `url: https://example.com/health`")
		}
		if place.node == v.node {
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
	if protocol := endpoints[0].Protocol; !isWeb(protocol) {
		refuseRequest(keys, protocol)
		return target, endpoints
	}
	request := readRequest(keys)
	request.URL = target.URL
	return request, endpoints
}

func isWeb(p fleet.Protocol) bool { return p == fleet.HTTP || p == fleet.HTTPS }

var (
	schemePrefix = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*://`)
	// mxPrefix leaves mx:8443 to be a host called mx.
	mxPrefix    = regexp.MustCompile(`^(?i:mx):(//|\s*)`)
	portAndPath = regexp.MustCompile(`^\d+(/|$)`)
)

// completeURL folds the scheme's case, and makes a bare name https://NAME/.
func completeURL(text string) string {
	if prefix := mxPrefix.FindString(text); prefix != "" && !portAndPath.MatchString(text[len(prefix):]) {
		return "mx:" + text[len(prefix):]
	}
	if scheme := schemePrefix.FindString(text); scheme != "" {
		return strings.ToLower(scheme) + text[len(scheme):]
	}
	if addr, err := netip.ParseAddr(text); err == nil && addr.Is6() {
		text = "[" + text + "]"
	}
	if !strings.ContainsAny(text, "/?#") {
		text += "/"
	}
	return "https://" + text
}

var (
	brokenScheme    = regexp.MustCompile(`^https://(?i:https?|tcp|tls|smtp)(:/|:[^\d{]|;|//)`)
	nearPlaceholder = regexp.MustCompile(`\{+(?i:hosts?|hostname)\}+`)
)

func expand(target *fleet.Target, hosts []fleet.Host, only []fleet.Family) ([]fleet.Endpoint, error) {
	misspelt := func(found string) bool { return found != fleet.HostPlaceholder }
	switch {
	case len(target.URL) > maxEndpointBytes:
		return nil, errLongTarget
	case strings.ContainsFunc(target.URL, unicode.IsSpace):
		return nil, errors.New("it has a space; give each target its own entry in the list, and write a space in a URL as %20")
	case strings.HasPrefix(target.URL, "https://-"):
		return nil, errors.New("it starts with a dash; in a list, a dash needs a space after it")
	case brokenScheme.MatchString(target.URL):
		return nil, errors.New("the protocol must be followed by ://, as in https://example.com/health")
	case slices.ContainsFunc(nearPlaceholder.FindAllString(target.URL, -1), misspelt):
		return nil, errors.New("the placeholder is written {host}, in lower case and single braces")
	}
	endpoints, err := target.Expand(hosts)
	for i := 0; err == nil && i < len(endpoints); i++ {
		err = checkEndpoint(endpoints[i], only)
	}
	return endpoints, err
}

var errLongTarget = fmt.Errorf("it is over the limit of %d bytes for a URL", maxEndpointBytes)

func checkEndpoint(e fleet.Endpoint, only []fleet.Family) error {
	addr, notAddress := netip.ParseAddr(e.Name)
	family := fleet.IPv6
	if addr.Is4() {
		family = fleet.IPv4
	}
	switch {
	case len(e.ID) > maxEndpointBytes:
		return errLongTarget
	case notAddress != nil && numeric(e.Name):
		return fmt.Errorf("%q is neither a host name nor an IP address", e.Name)
	case notAddress == nil && len(only) > 0 && !slices.Contains(only, family):
		return fmt.Errorf("it is an %s address, which the fleet's `ip` leaves out; remove one or the other", family)
	case !e.MX && !isWeb(e.Protocol) && (e.URL.User != nil || e.URL.RawQuery != "" || len(e.URL.Path) > 1):
		return fmt.Errorf("a %s:// target is only a name and a port; remove its user, path or query", e.Protocol)
	}
	return nil
}
