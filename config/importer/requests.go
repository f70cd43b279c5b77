package importer

import (
	"cmp"
	"net"
	"net/http"
	"strings"

	"github.com/miekg/dns"

	"ajar/config"
	"ajar/fleet"
)

var urlEscapes = strings.NewReplacer(" ", "%20", fleet.HostPlaceholder, "%7Bhost%7D", "\t", "", "\r", "", "\n", "")

// BrowserURL returns what a browser would ask for if it were given the text.
func BrowserURL(text string) string {
	text, _, _ = strings.Cut(text, "#")
	return urlEscapes.Replace(strings.TrimSpace(text))
}

// SetHeader passes over those that the prober works out for itself.
func SetHeader(headers config.Headers, name, value string) {
	name = http.CanonicalHeaderKey(strings.TrimSpace(name))
	if name != "Content-Length" && name != "Transfer-Encoding" {
		headers[name] = strings.TrimSpace(value)
	}
}

// LimitRedirects follows AcceptStatuses, for a check that has a limit of its own.
func (s Setting) LimitRedirects(t *config.TargetSpec, limit int) {
	if limit > fleet.MaxRedirects {
		s.Differs("at most %d redirects are followed", fleet.MaxRedirects)
	} else if limit > 0 && limit < fleet.MaxRedirects {
		t.Redirects = new(config.Redirects(limit))
	}
}

// HostPort joins them for a URL, whether or not an IPv6 address has its brackets. The port may be empty.
func HostPort(host, port string) string {
	return strings.TrimSuffix(net.JoinHostPort(strings.Trim(host, "[] \t"), port), ":")
}

// DNSTarget asks a server, which is written as in a URL, for a name's records. PTR also takes an address.
func DNSTarget(server, name, record string) config.TargetURL {
	if reversed, err := dns.ReverseAddr(name); err == nil && record == "PTR" {
		name = reversed
	}
	name = cmp.Or(strings.TrimSuffix(name, "."), name)
	return config.TargetURL("dns://" + server + "/" + name + "?type=" + record)
}

// StepOf returns a target's request and what it requires of the answer.
func StepOf(t config.TargetSpec) config.StepSpec {
	return config.StepSpec{
		URL: t.URL, Method: t.Method, Headers: t.Headers, Body: t.Body,
		Status: t.Status, Contains: t.Contains, Redirects: t.Redirects, Require: t.Require,
	}
}

// ClientOf returns what holds for all of a target's steps.
func ClientOf(t config.TargetSpec) config.TargetSpec {
	return config.TargetSpec{
		Proxy: t.Proxy, CA: t.CA, Insecure: t.Insecure,
		ClientCert: t.ClientCert, ClientKey: t.ClientKey, OAuth2: t.OAuth2,
	}
}

// Nonce stands, in a request, for a value that is new in each round.
const Nonce = "{nonce}"

// SupplyNonce makes two steps of a finished target, since only a step can make up a value. The first takes any answer.
func (s Setting) SupplyNonce(t *config.TargetSpec, value config.Rule) {
	first := config.StepSpec{
		URL:    config.TargetURL(strings.ReplaceAll(string(t.URL), Nonce, "0")),
		Method: http.MethodHead, Status: []config.Status{"200-599"}, Redirects: new(config.Redirects(0)),
		Keep: config.Map[config.Rule]{{Name: strings.Trim(Nonce, "{}"), Value: value}},
	}
	steps := []config.StepSpec{first, StepOf(*t)}
	*t = ClientOf(*t)
	t.Steps = steps
	s.Remark("its request differs in each round, so it has two steps, and the first only makes up the new value")
}
