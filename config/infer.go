package config

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"
	"time"

	"ajar/fleet"
)

// infer returns the spec of a fleet that was stored without one, as the first release stored them all, and as
// targets on the command line are. It needs no key that came later. Time zones are spelt out, and so are the
// timeout and the grace, which may have been typed and whose defaults follow other settings.
func infer(f *fleet.Fleet) Spec {
	s := Spec{Title: unless(f.Title, f.Name), SLO: Percent(f.SLO), DependsOn: f.DependsOn}
	for _, m := range f.Maintenance {
		s.Maintenance = append(s.Maintenance, inferWindow(m))
	}
	if t := f.Timer; t != nil {
		s.Period = written(t.Period)
		s.Cron = t.Cron
		s.Token = Secret(t.Token)
		s.Grace = written(t.Grace)
		if t.Cron != "" {
			s.Zone = cmp.Or(t.Zone, utc)
		}
		return s
	}
	s.inferReach(f)
	s.Interval = written(f.Interval)
	s.Timeout = written(f.Timeout)
	s.SlowAfter = written(f.SlowAfter)
	s.Need = f.Need
	s.DownAfter = f.DownAfter
	s.UpAfter = f.UpAfter
	s.CertWarning = TimeOrShare(written(f.CertWarning.Before))
	if share := f.CertWarning.Percent; share > 0 {
		s.CertWarning = TimeOrShare(strconv.FormatFloat(share, 'g', -1, 64) + "%")
	}
	dropDefaults(&s)
	return s
}

func (s *Spec) inferReach(f *fleet.Fleet) {
	for _, h := range f.Hosts {
		s.Hosts = append(s.Hosts, Named[HostSpec]{Name: h.Name, Value: HostSpec{Labels: h.Labels, Standby: h.Standby}})
	}
	for _, t := range f.Targets {
		s.Targets = append(s.Targets, inferTarget(t))
	}
	for _, family := range f.IP {
		s.IP = append(s.IP, Family(family))
	}
	for _, p := range f.Providers {
		spec := ProviderSpec{Nameservers: slices.Clone(p.Nameservers), Zones: p.Zones, Pinned: p.Pinned}
		for i, server := range p.Nameservers {
			if at, err := netip.ParseAddrPort(server); err == nil && at.Port() == dnsPort {
				spec.Nameservers[i] = at.Addr().String()
			}
		}
		s.Providers = append(s.Providers, Named[ProviderSpec]{Name: p.Name, Value: spec})
	}
}

func inferTarget(t fleet.Target) TargetSpec {
	spec := TargetSpec{
		URL:      TargetURL(t.URL),
		Method:   t.Method,
		Headers:  t.Headers,
		Body:     Secret(t.Body),
		Send:     Secret(t.Send),
		Contains: t.Contains,
		Expect:   t.Expect,
	}
	if t.Redirects != compileRedirects(nil, t.Status) {
		spec.Redirects = new(Redirects(t.Redirects))
	}
	for _, codes := range t.Status {
		spec.Status = append(spec.Status, Status(fleet.Statuses{codes}.String()))
	}
	dropDefaults(&spec)
	return spec
}

func inferWindow(m fleet.Maintenance) WindowSpec {
	spec := WindowSpec{
		Title:    m.Title,
		Cron:     m.Cron,
		Duration: written(m.Duration),
		Zone:     cmp.Or(m.Zone, utc),
		Hosts:    m.Hosts,
	}
	if m.Cron == "" {
		const plain = "2006-01-02 15:04"
		start := m.Start.Time().In(fleet.Site{Zone: m.Zone}.Location())
		spec.Start = start.Format(plain)
		// That is not enough for a start with seconds, or in an hour that the clocks repeat.
		if read, err := time.ParseInLocation(plain, spec.Start, start.Location()); err != nil || !read.Equal(start) {
			spec.Start = start.Format(time.RFC3339Nano)
		}
	}
	return spec
}
