package config

import (
	"cmp"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"ajar/fleet"
)

// checkRequest refuses the options of an HTTP target or a step that cannot do what was meant.
func checkRequest(p *place, method, contains string, headers map[string]string) {
	if contains != "" && method == http.MethodHead {
		p.child("contains").fail("the answer to HEAD has no body to search; remove `contains`, or use GET")
	}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		if strings.Contains(headers[name], fleet.HostPlaceholder) {
			p.child("headers").child(name).fail("{host} is filled in only in the URL, so %s would be sent as written; "+
				"give each host its own target", name)
		}
	}
}

func compileMethod(p *place, method string) string {
	if method != "" && !httpguts.ValidHeaderFieldName(method) { // both are RFC 9110 tokens
		p.fail("%s is not an HTTP method; use GET, HEAD or POST, say", p.quoted())
	}
	return strings.ToUpper(method)
}

var statusPattern = regexp.MustCompile(`^([1-5]\d\d)(?:\s*[-–]\s*([1-5]\d\d))?$|^([1-5])(?i:xx)$`)

func compileStatuses(p *place, written []Status) (statuses fleet.Statuses) {
	for i, status := range written {
		for _, part := range strings.SplitN(string(status), ",", maxStatuses) {
			codes, ok := parseStatus(strings.TrimSpace(part))
			if !ok {
				p.item(i).fail("%s is not an HTTP status; write it like 200, 200-299, 2xx or [200, 401]",
					p.item(i).quoted())
			}
			statuses = append(statuses, codes)
		}
	}
	if len(statuses) > maxStatuses {
		p.fail("it is over the limit of %d codes and ranges", maxStatuses)
	}
	return statuses
}

func parseStatus(text string) (fleet.StatusRange, bool) {
	match := statusPattern.FindStringSubmatch(text)
	if match == nil {
		return fleet.StatusRange{}, false
	}
	from, _ := strconv.Atoi(cmp.Or(match[1], match[3]+"00"))
	to, _ := strconv.Atoi(cmp.Or(match[2], match[1], match[3]+"99"))
	return fleet.StatusRange{From: from, To: to}, from <= to
}

// compileRedirects takes no statuses for a target that is not HTTP.
func compileRedirects(written *Redirects, statuses fleet.Statuses) int {
	// A range that starts lower, as the default does, is not asking for a redirect.
	isRedirect := func(r fleet.StatusRange) bool { return r.From/100 == 3 }
	switch {
	case written != nil:
		return int(*written)
	case len(statuses) == 0 || slices.ContainsFunc(statuses, isRedirect):
		return 0
	}
	return fleet.MaxRedirects
}

// framingHeaders are the HTTP client's to set.
var framingHeaders = []string{"Content-Length", "Transfer-Encoding"}

func compileHeaders(p *place, written Headers, reserved ...string) (headers map[string]string) {
	for _, typed := range slices.Sorted(maps.Keys(written)) {
		name := http.CanonicalHeaderKey(typed)
		content := written[typed]
		header := p.child(name)
		switch {
		case !httpguts.ValidHeaderFieldName(name):
			header.failKey("this is not a header's name; use letters, digits and `-`, then a colon and a space")
		case slices.Contains(framingHeaders, name) || slices.Contains(reserved, name):
			header.failKey(ownHeader)
		case !httpguts.ValidHeaderFieldValue(content) || len(content) > maxHeaderBytes:
			header.fail("a header's value must be one line of at most %s, with no control character",
				size(maxHeaderBytes))
		case name == "Host" && !httpguts.ValidHostHeader(strings.ReplaceAll(content, fleet.HostPlaceholder, "a")):
			header.fail("this is not a host; write it like www.example.com")
		default:
			headers = with(headers, name, content)
		}
	}
	return headers
}
