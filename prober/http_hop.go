package prober

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/publicsuffix"

	"ajar/fleet"
)

// hop is one request on the way through a door: the first, or one that a redirect asked for.
type hop struct {
	url          *url.URL
	name         string
	port         uint16
	method, body string
	// redirects is how many led here.
	redirects int
	// jar is kept for sites that set a cookie and redirect to see it.
	jar *cookiejar.Jar
	// peer is set once the hop is reached.
	peer netip.AddrPort
}

var usualPorts = map[string]string{"http": "80", "https": "443"}

func firstHop(a *attempt) *hop {
	e := a.endpoint
	return &hop{url: e.URL, name: e.Name, port: e.Port, method: e.Target.Method, body: e.Target.Body}
}

// trusted reports whether the hop may have the target's headers and password: it is the
// same origin, or that origin's upgrade to HTTPS.
func (h *hop) trusted(e *fleet.Endpoint) bool {
	upgrade := e.Protocol == fleet.HTTP && h.url.Scheme == string(fleet.HTTPS) && h.port == 443
	return h.name == e.Name && (upgrade || h.url.Scheme == e.URL.Scheme && h.port == e.Port)
}

func (h *hop) request(a *attempt) (*http.Request, error) {
	request, err := http.NewRequestWithContext(a.ctx, h.method, "", strings.NewReader(h.body))
	if err != nil {
		return nil, err
	}
	// Clients leave the usual port out, and some servers know the name only without it.
	request.URL, request.Host = h.url, strings.TrimSuffix(h.url.Host, ":"+usualPorts[h.url.Scheme])
	request.Header = http.Header{"User-Agent": {"Ajar"}, "Accept": {"*/*"}}
	user, trusted := h.url.User, h.trusted(a.endpoint)
	if trusted {
		user = cmp.Or(user, a.endpoint.URL.User)
	}
	if password, _ := user.Password(); user != nil {
		request.SetBasicAuth(user.Username(), password)
	}
	if trusted {
		for name, value := range a.endpoint.Target.Headers {
			request.Header.Set(name, value)
		}
		request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	}
	if h.jar != nil {
		for _, cookie := range h.jar.Cookies(h.url) {
			request.AddCookie(cookie)
		}
	}
	return request, nil
}

// follow returns the hop that a response redirects to, or nil if the response is itself the answer.
func (h *hop) follow(a *attempt, response *http.Response) (*hop, *problem) {
	limit, code, location := a.endpoint.Target.Redirects, response.StatusCode, response.Header.Get("Location")
	redirects := []int{http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect}
	if limit == 0 || location == "" || !slices.Contains(redirects, code) {
		return nil, nil
	}
	if h.redirects >= limit {
		return nil, closed(fleet.StageHTTP, "the redirects loop, or are more than %d", limit)
	}
	next := *h
	if !next.moveTo(location) {
		return nil, closed(fleet.StageHTTP, "%s redirected to something that is not a web address", h.peer)
	}
	if code == http.StatusSeeOther && h.method != http.MethodHead || code < http.StatusSeeOther && h.method == http.MethodPost {
		next.method, next.body = http.MethodGet, ""
	}
	if next.redirects++; next.jar == nil {
		next.jar, _ = cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List}) // never fails
	}
	next.jar.SetCookies(h.url, response.Cookies())
	return &next, nil
}

// unescaped matches what servers leave raw in a Location: a space, text that is not ASCII, or a lone %.
var unescaped = regexp.MustCompile(`[ [:^ascii:]]|%([[:xdigit:]]{2})?`)

func escapeLocation(location string) string {
	return unescaped.ReplaceAllStringFunc(location, func(raw string) string {
		if len(raw) > 1 && raw[0] == '%' {
			return raw
		}
		return url.PathEscape(raw)
	})
}

// moveTo points the hop at a Location, and reports whether that is an HTTP or HTTPS address.
func (h *hop) moveTo(location string) bool {
	to, err := h.url.Parse(escapeLocation(location))
	if err != nil {
		return false
	}
	usual, web := usualPorts[to.Scheme]
	port, portErr := strconv.ParseUint(cmp.Or(to.Port(), usual), 10, 16)
	name, nameErr := fleet.ASCIIName(to.Hostname())
	h.url, h.name, h.port = to, name, uint16(port)
	return web && portErr == nil && nameErr == nil && name != ""
}

// reach connects to a hop.
func (a *attempt) reach(h *hop) *problem {
	if h.name == a.name {
		h.peer = netip.AddrPortFrom(a.addr, h.port)
		return a.connectTo(a.system, h.port, a.addr)
	}
	return a.reachElsewhere(h)
}

// reachElsewhere connects to another name over the door's family. Where the name has only the
// other family, the door has done its part: it leaves a warning, and no connection.
func (a *attempt) reachElsewhere(h *hop) *problem {
	route := a.round.session.Locate(h.name)
	a.lap(&a.timing.DNS)
	answer := route.Over(a.family())
	switch addrs := a.round.session.Reachable(answer.Addrs); {
	case len(addrs) > 0:
		h.peer = netip.AddrPortFrom(addrs[0], h.port)
		return a.connectTo(true, h.port, addrs...)
	case answer.Found(), a.round.session.Forbidden(route):
		return &problem{blindness: fleet.Forbidden}
	// Some load balancers fail the question for an AAAA record that they lack (RFC 4074).
	case route.Found() && (answer.Absent || a.family() == fleet.IPv6 && answer.Blindness == ""):
		detail := fmt.Sprintf("%s ends at %s, to which %s redirects: it has no %[1]s address.", a.family(), h.name, a.name)
		a.warning = &fleet.Warning{Kind: fleet.WarnFamilyEnds, Detail: detail}
		return nil
	default:
		return &problem{stage: fleet.StageDNS, detail: answer.Problem, blindness: answer.Blindness}
	}
}
