package survey

import (
	"net"
	"net/url"
	"strings"

	"golang.org/x/net/publicsuffix"

	"ajar/fleet"
	"ajar/internal/refusal"
)

// subject is what somebody asked about.
type subject struct {
	domain string
	// names are the domain and, where one is usual or was asked for, its www.
	names []string
	// schemes are in order of preference.
	schemes    []fleet.Protocol
	port, path string
}

// parseSubject keeps a URL's port and path. It drops its user and query, which may be secrets.
func parseSubject(text string) (subject, error) {
	const maxInputBytes = 1500
	text = strings.Trim(strings.TrimSpace(text), `<>"'`)
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	u, err := url.Parse(text)
	if err != nil || len(text) > maxInputBytes || u.Scheme != "http" && u.Scheme != "https" {
		return subject{}, errNotADomain
	}
	name, err := fleet.ASCIIName(u.Hostname())
	if err != nil || name == "" {
		return subject{}, errNotADomain
	}
	if fleet.IsAddress(name) {
		return subject{}, refusal.Invalid("that is an IP address; give a domain, like example.com")
	}
	s := subject{
		domain:  name,
		names:   []string{name},
		schemes: []fleet.Protocol{fleet.HTTPS, fleet.HTTP},
		port:    u.Port(),
		path:    u.EscapedPath(),
	}
	if s.port != "" && u.Scheme == "http" {
		s.schemes = s.schemes[1:]
	}
	registered, err := publicsuffix.EffectiveTLDPlusOne(name)
	if err == nil && (name == registered || name == "www."+registered) {
		s.domain = registered
		s.names = []string{registered, "www." + registered}
	}
	if _, err := s.trialFleet().Endpoints(); err != nil {
		return subject{}, errNotADomain
	}
	return s, nil
}

var errNotADomain = refusal.Invalid("that is not a domain; write it like example.com, or paste its web address")

func (s subject) url(scheme fleet.Protocol, name string) string {
	if s.port != "" {
		name = net.JoinHostPort(name, s.port)
	}
	return string(scheme) + "://" + name + "/" + strings.TrimPrefix(s.path, "/")
}

// trialFleet is a fleet of everything that the domain might have.
func (s subject) trialFleet() *fleet.Fleet {
	f := &fleet.Fleet{Name: s.domain, Interval: roundTimeout, Timeout: attemptTimeout, Need: 1}
	for _, scheme := range s.schemes {
		for _, name := range s.names {
			f.Targets = append(f.Targets, fleet.Target{
				URL:       s.url(scheme, name),
				Method:    "GET",
				Status:    fleet.Statuses{{From: 200, To: 399}},
				Redirects: fleet.MaxRedirects,
			})
		}
	}
	f.Targets = append(f.Targets, fleet.Target{URL: "mx:" + s.domain},
		fleet.Target{URL: "dns:" + s.domain + "?type=MX"})
	return f
}
