package survey

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/idna"

	"ajar/config"
	"ajar/fleet"
	"ajar/internal/xslices"
)

func (s *Survey) addWeb(asked subject, results roundResults) error {
	var targets []config.TargetSpec
	var schemes []fleet.Protocol
	for _, name := range asked.names {
		if site, scheme := bestScheme(name, asked.schemes, results); len(site.Addresses) > 0 {
			s.Sites = append(s.Sites, site)
			schemes = append(schemes, scheme)
			s.WWW = name != asked.domain
		}
	}
	anyAnswers := slices.ContainsFunc(s.Sites, func(site Server) bool { return !site.silent })
	for i, site := range s.Sites {
		if site.silent && anyAnswers {
			s.note("%s has an address but no web server answered there, so it is left out.", site.Name)
			continue
		}
		targets = append(targets, config.TargetSpec{URL: config.TargetURL(asked.url(schemes[i], site.Name))})
		if schemes[i] != asked.schemes[0] {
			s.note("%s answered over HTTP, but not over HTTPS.", site.Name)
		}
		s.noteProblem(site)
	}
	s.Certificates = results.certificates()
	return s.addFleet("", "", targets)
}

// bestScheme keeps to HTTPS if anything answers there: a bad certificate is a finding, not a reason to look away.
func bestScheme(name string, schemes []fleet.Protocol, results roundResults) (Server, fleet.Protocol) {
	first := schemes[0]
	last := schemes[len(schemes)-1]
	preferred := results.server(name, first)
	fallback := results.server(name, last)
	if preferred.silent && fallback.State == fleet.Open {
		return fallback, last
	}
	return preferred, first
}

func (s *Survey) noteProblem(server Server) {
	switch {
	case server.State == fleet.Untested:
		s.note("%s could not be tested, as %s.", server.Name, server.Problem)
	case server.State == fleet.Closed:
		s.note("%s is not working now: %s.", server.Name, server.Problem)
	case server.someClosed:
		s.note("%s is only partly working: %s.", server.Name, server.Problem)
	}
}

func (s *Survey) addMail(asked subject, results roundResults) error {
	hasRecords := results.server(asked.domain, fleet.DNS).State == fleet.Open
	var names []string
	for _, d := range results.doors(fleet.SMTP) {
		// A door has the domain's own name when it has no MX records too, and then no address if it has a null one.
		if d.Door.Name != asked.domain || hasRecords && len(d.Addresses) > 0 {
			names = append(names, d.Door.Name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	for _, name := range xslices.Set(names) {
		s.Exchangers = append(s.Exchangers, results.server(name, fleet.SMTP))
	}
	// A mail server may pause for longer than this round waits, so its silence is worth no note.
	if !slices.ContainsFunc(s.Exchangers, func(e Server) bool { return e.State != fleet.Untested }) {
		s.note("Mail could not be tested, as %s.", s.Exchangers[0].Problem)
	}
	return s.addFleet("-mail", "Mail for ", []config.TargetSpec{{URL: config.TargetURL("mx:" + asked.domain)}})
}

func (s Survey) title() string {
	shown, _ := idna.Display.ToUnicode(s.Domain) // a label that it cannot convert stays in ASCII
	return fmt.Sprintf("%.150s", shown)
}

// addFleet adds a fleet that can be saved as it is.
func (s *Survey) addFleet(nameSuffix, titlePrefix string, targets []config.TargetSpec) error {
	if len(targets) == 0 {
		return nil
	}
	name := fmt.Sprintf("%.100s", strings.TrimLeft(s.Domain, "-")) + nameSuffix
	spec := config.Spec{Title: titlePrefix + s.title(), Targets: targets}
	if _, err := config.Compile(name, config.Value(spec), config.Org{}); err != nil {
		return fmt.Errorf("making a fleet for %s: %w", s.Domain, err)
	}
	s.Fleets = append(s.Fleets, config.Named[config.Spec]{Name: name, Value: spec})
	return nil
}
