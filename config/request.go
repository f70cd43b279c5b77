package config

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"ajar/fleet"
)

// httpKeys are the keys of a target that only HTTP and HTTPS can use.
var httpKeys = []string{"status", "contains", "method", "headers", "body", "redirects"}

func refuseRequest(keys fields, protocol fleet.Protocol) {
	for _, key := range httpKeys {
		if v := keys.get(key); v.given() {
			v.fail("`%s` is for http:// and https:// targets, and this one is %s; remove it", key, protocol.Label())
		}
	}
}

// readRequest returns what an HTTP target sends and expects.
func readRequest(keys fields) fleet.Target {
	t := fleet.Target{Method: readMethod(keys.get("method")), Status: readStatuses(keys.get("status"))}
	t.Headers = readHeaders(keys.get("headers"))
	t.Body, _ = keys.get("body").raw()
	t.Contains, _ = keys.get("contains").raw()
	t.Redirects = readRedirects(keys.get("redirects"), t.Status)
	if t.Contains != "" && t.Method == http.MethodHead {
		keys.get("contains").fail("the answer to HEAD has no body to search; remove `contains`, or use GET")
	}
	for name, content := range t.Headers {
		if strings.Contains(content, fleet.HostPlaceholder) {
			keys.get("headers").fail("{host} is filled in only in the URL, so %s would be sent as written; give each host its own target", name)
		}
	}
	return t
}

func readMethod(v value) string {
	method, ok := v.text()
	if ok && !httpguts.ValidHeaderFieldName(method) { // both are RFC 9110 tokens
		v.fail("%s is not an HTTP method; use GET, HEAD or POST, say", v.shown())
	}
	return cmp.Or(strings.ToUpper(method), http.MethodGet)
}

var statusPattern = regexp.MustCompile(`^([1-5]\d\d)(?:\s*[-–]\s*([1-5]\d\d))?$|^([1-5])(?i:xx)$`)

func readStatuses(v value) fleet.Statuses {
	const maxStatuses = 100
	var statuses fleet.Statuses
	for _, item := range v.list(maxStatuses) {
		text, ok := item.text()
		if !ok {
			continue
		}
		for _, part := range strings.SplitN(text, ",", maxStatuses) {
			codes, ok := parseStatus(strings.TrimSpace(part))
			if !ok {
				item.fail("%s is not an HTTP status; write it like 200, 200-299, 2xx or [200, 401]", item.shown())
			}
			statuses = append(statuses, codes)
		}
	}
	if len(statuses) > maxStatuses {
		v.fail("it is over the limit of %d codes and ranges", maxStatuses)
	}
	if len(statuses) == 0 {
		return defaultStatuses()
	}
	return statuses
}

func defaultStatuses() fleet.Statuses { return fleet.Statuses{{From: 200, To: 399}} }

func parseStatus(text string) (fleet.StatusRange, bool) {
	match := statusPattern.FindStringSubmatch(text)
	if match == nil {
		return fleet.StatusRange{}, false
	}
	from, _ := strconv.Atoi(cmp.Or(match[1], match[3]+"00"))
	to, _ := strconv.Atoi(cmp.Or(match[2], match[1], match[3]+"99"))
	return fleet.StatusRange{From: from, To: to}, from <= to
}

func readRedirects(v value, statuses fleet.Statuses) int {
	text, ok := v.text()
	switch follow, isFlag := truths[strings.ToLower(text)]; {
	case !ok:
		return defaultRedirects(statuses)
	case !isFlag:
		return v.whole(0, 0, fleet.MaxRedirects)
	case follow:
		return fleet.MaxRedirects
	}
	return 0
}

func defaultRedirects(statuses fleet.Statuses) int {
	// A range that starts lower, as the default does, is not asking for a redirect.
	if slices.ContainsFunc(statuses, func(r fleet.StatusRange) bool { return r.From/100 == 3 }) {
		return 0
	}
	return fleet.MaxRedirects
}

// framingHeaders are the HTTP client's to set.
var framingHeaders = []string{"Content-Length", "Transfer-Encoding"}

// readHeaders returns headers under their canonical names.
func readHeaders(v value, reserved ...string) map[string]string {
	var headers map[string]string
	for _, entry := range v.entries(maxHeaders, "headers: {Accept: text/html}") {
		name := http.CanonicalHeaderKey(entry.key)
		content, _ := entry.raw()
		content = strings.TrimSpace(content)
		switch _, twice := headers[name]; {
		case !httpguts.ValidHeaderFieldName(name):
			entry.fail("this is not a header's name; use letters, digits and `-`, then a colon and a space")
		case twice:
			entry.fail("the header is given twice, as case does not count; remove one")
		case slices.Contains(framingHeaders, name) || slices.Contains(reserved, name):
			entry.fail("Ajar sets this header itself; remove it")
		case !httpguts.ValidHeaderFieldValue(content) || len(content) > maxHeaderBytes:
			entry.fail("a header's value must be one line of at most %d KiB, with no control character", maxHeaderBytes>>10)
		case name == "Host" && !httpguts.ValidHostHeader(strings.ReplaceAll(content, fleet.HostPlaceholder, "a")):
			entry.fail("this is not a host; write it like www.example.com")
		case headers == nil:
			headers = map[string]string{name: content}
		default:
			headers[name] = content
		}
	}
	return headers
}
