// Package survey looks at a domain once, and proposes the fleets to start from.
package survey

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"ajar/config"
	"ajar/fleet"
	"ajar/internal/refusal"
	"ajar/internal/xslices"
	"ajar/prober"
)

// Survey is what DNS and one round show of a domain.
type Survey struct {
	// Domain is in ASCII, with no www.
	Domain string
	// Providers are the DNS operators, sorted. It is fleet.SystemProvider alone where they cannot be asked.
	Providers []string
	// Sites are the domain and its www, where they have addresses.
	Sites []Server
	WWW   bool
	// Exchangers are from MX records, by name.
	Exchangers []Server
	// Certificates are those of the sites, soonest expiry first.
	Certificates []fleet.Certificate
	// Notes are sentences about what was left out, or is not working. They may quote a server.
	Notes []string
	// Fleets are a web fleet and a mail fleet, or whichever of them the domain has.
	Fleets config.Map[config.Spec]
}

// Server is a name, and how its doors were found.
type Server struct {
	Name string
	// Addresses have IPv4 first.
	Addresses []string
	// State is open if any door was.
	State fleet.DoorState
	// Problem says why a door is not open.
	Problem string
	// silent means that every door that could be tested closed before anything answered.
	silent bool
	// someClosed means that some door was closed.
	someClosed bool
}

// Someone is waiting, so a round is short. It has room for DNS and an attempt.
const (
	roundTimeout   = 6 * time.Second
	attemptTimeout = 2500 * time.Millisecond
)

// Run surveys a domain, which may be written as a URL or a mail address. It takes at most
// six seconds. A domain with nothing to probe gives an error that is fit to show.
// The job says only whose round it is, and whether it is guarded.
func Run(ctx context.Context, p *prober.Prober, job prober.Job, domain string) (Survey, error) {
	asked, err := parseSubject(domain)
	if err != nil {
		return Survey{}, err
	}
	// An organisation's surveys share a key that no fleet has, so that the prober remembers only the last.
	job.Key = fmt.Sprint("survey for ", job.Org)
	job.Fleet = asked.trialFleet()
	findings, _ := p.Probe(ctx, job)
	if ctx.Err() != nil {
		return Survey{}, context.Cause(ctx)
	}
	results := roundResults{findings}
	s := Survey{Domain: asked.domain, Providers: results.providers()}
	if err := s.addWeb(asked, results); err != nil {
		return Survey{}, err
	}
	if err := s.addMail(asked, results); err != nil {
		return Survey{}, err
	}
	if len(s.Fleets) == 0 {
		return Survey{}, nothingFoundError(asked, results)
	}
	if findings.NoDirectDNS {
		s.note("This prober %s, so they are not listed.", fleet.NoDirectDNS.Reason())
	}
	return s, nil
}

func (s *Survey) note(format string, args ...any) {
	s.Notes = append(s.Notes, fmt.Sprintf(format, args...))
}

func nothingFoundError(asked subject, results roundResults) error {
	own := results.server(asked.domain, asked.schemes[0])
	if own.State == fleet.Untested {
		return refusal.Invalid("%s could not be looked up, as %s", asked.domain, own.Problem)
	}
	return refusal.Invalid("DNS has no address and no mail exchanger for %s (%s); check its spelling",
		asked.domain, own.Problem)
}

// roundResults answers questions about the trialFleet's round.
type roundResults struct{ *fleet.Findings }

func (s roundResults) doors(protocol fleet.Protocol) []fleet.DoorResult {
	return xslices.Filter(s.Doors, func(d fleet.DoorResult) bool { return d.Door.Protocol == protocol })
}

func (s roundResults) providers() []string {
	var names []string
	for _, d := range s.Doors {
		if d.Door.Provider != "" {
			names = append(names, d.Door.Provider)
		}
	}
	return xslices.Set(names)
}

func (s roundResults) server(name string, protocol fleet.Protocol) Server {
	server := Server{Name: name}
	var answered bool
	for _, d := range s.doors(protocol) {
		if d.Door.Name != name {
			continue
		}
		server.Addresses = xslices.Set(append(server.Addresses, d.Addresses...))
		if d.State == fleet.Open || server.State == fleet.Untested {
			server.State = d.State
		}
		if d.State == fleet.Closed || d.State == fleet.Untested && server.Problem == "" {
			server.Problem = strings.TrimSuffix(d.Detail, ".")
		}
		server.someClosed = server.someClosed || d.State == fleet.Closed
		closedLater := d.State == fleet.Closed && d.Stage != fleet.StageDNS && d.Stage != fleet.StageConnect
		answered = answered || d.State == fleet.Open || closedLater
	}
	ipv6Last := func(a, b string) int { return min(strings.Count(a, ":"), 1) - min(strings.Count(b, ":"), 1) }
	slices.SortStableFunc(server.Addresses, ipv6Last)
	server.silent = server.State == fleet.Closed && !answered
	return server
}

func (s roundResults) certificates() []fleet.Certificate {
	var found []fleet.Certificate
	for i, c := range s.Certificates {
		served := func(d fleet.DoorResult) bool { return slices.Contains(d.Certificates, i) }
		if slices.ContainsFunc(s.doors(fleet.HTTPS), served) {
			found = append(found, c)
		}
	}
	slices.SortStableFunc(found, func(a, b fleet.Certificate) int { return cmp.Compare(a.NotAfter, b.NotAfter) })
	return found
}
