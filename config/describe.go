package config

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"time"

	"ajar/fleet"
)

// DescribeFile returns the file that would give the config, with defaults left out.
func DescribeFile(c *fleet.Config) FileSpec {
	return fileOf(c, func(i int) Spec { return describe(c.Fleets[i], cmp.Or(c.Site.Zone, utc)) })
}

// fileOf lays a config out as a file, with the spec that specAt gives for each of its fleets.
func fileOf(c *fleet.Config, specAt func(i int) Spec) FileSpec {
	file := FileSpec{SiteSpec: DescribeSite(c.Site)}
	for i, f := range c.Fleets {
		entry := Named[Spec]{f.Name, specAt(i)}
		if f.Timer != nil {
			file.Timers = append(file.Timers, entry)
		} else {
			file.Fleets = append(file.Fleets, entry)
		}
	}
	for _, d := range c.Alerts {
		file.Alerts = append(file.Alerts, DescribeDestination(d))
	}
	return file
}

// DescribeSite returns a page's settings as the file has them, with the logo as a data: URL.
func DescribeSite(s fleet.Site) SiteSpec {
	spec := SiteSpec{Title: unless(s.Title, defaultTitle), URL: s.URL, Zone: s.Zone, Accent: s.Accent, HideAnalysis: s.HideAnalysis}
	if s.Logo != nil {
		spec.Logo = "data:" + s.Logo.MediaType + ";base64," + base64.StdEncoding.EncodeToString(s.Logo.Data)
	}
	return spec
}

// Describe returns a fleet or timer as the file has it, with defaults left out.
// Time zones are always spelt out, so that it means the same under any page.
func Describe(f *fleet.Fleet) Spec { return describe(f, "") }

// unless leaves out a default.
func unless[T comparable](setting, standard T) (kept T) {
	if setting != standard {
		return setting
	}
	return kept
}

func writtenUnless(d, standard time.Duration) string {
	return unless(FormatDuration(d), FormatDuration(standard))
}

func describe(f *fleet.Fleet, pageZone string) Spec {
	s := Spec{Title: unless(f.Title, f.Name), SLO: f.SLO, DependsOn: f.DependsOn}
	for _, m := range f.Maintenance {
		s.Maintenance = append(s.Maintenance, describeWindow(m, pageZone))
	}
	if t := f.Timer; t != nil {
		s.Period = writtenUnless(t.Period, 0)
		s.Cron = t.Cron
		s.Token = t.Token
		s.Grace = writtenUnless(t.Grace, defaultGrace(t))
		if t.Cron != "" {
			s.Zone = unless(cmp.Or(t.Zone, utc), pageZone)
		}
		return s
	}
	s.describeReach(f)
	s.describeRounds(f)
	return s
}

func (s *Spec) describeReach(f *fleet.Fleet) {
	for _, h := range f.Hosts {
		s.Hosts = append(s.Hosts, Named[HostSpec]{h.Name, HostSpec{Labels: h.Labels, Standby: h.Standby}})
	}
	for _, t := range f.Targets {
		s.Targets = append(s.Targets, describeTarget(t))
	}
	for _, family := range f.IP {
		s.IP = append(s.IP, int(family))
	}
	for _, p := range f.Providers {
		spec := ProviderSpec{Nameservers: slices.Clone(p.Nameservers), Zones: p.Zones, Pinned: p.Pinned}
		for i, server := range p.Nameservers {
			if at, err := netip.ParseAddrPort(server); err == nil && at.Port() == dnsPort {
				spec.Nameservers[i] = at.Addr().String()
			}
		}
		s.Providers = append(s.Providers, Named[ProviderSpec]{p.Name, spec})
	}
}

func (s *Spec) describeRounds(f *fleet.Fleet) {
	s.Interval = writtenUnless(f.Interval, defaultInterval)
	s.SlowAfter = writtenUnless(f.SlowAfter, 0)
	s.Timeout = writtenUnless(f.Timeout, defaultTimeoutFor(f.Interval))
	if f.Interval < defaultInterval && slices.ContainsFunc(f.Targets, func(t fleet.Target) bool { return isMail(t, f.Hosts) }) {
		s.Timeout = FormatDuration(f.Timeout)
	}
	s.Need = unless(f.Need, 1)
	s.DownAfter = unless(f.DownAfter, defaultDownAfter)
	s.UpAfter = unless(f.UpAfter, defaultUpAfter)
	s.CertWarning = writtenUnless(f.CertWarning.Before, defaultCertWarning)
	if share := f.CertWarning.Percent; share > 0 {
		s.CertWarning = strconv.FormatFloat(share, 'g', -1, 64) + "%"
	}
}

func isMail(t fleet.Target, hosts []fleet.Host) bool {
	endpoints, err := t.Expand(hosts[:min(len(hosts), 1)])
	return err == nil && endpoints[0].Protocol == fleet.SMTP
}

func describeTarget(t fleet.Target) TargetSpec {
	spec := TargetSpec{URL: t.URL, Method: unless(t.Method, http.MethodGet), Headers: t.Headers, Body: t.Body, Contains: t.Contains, Expect: t.Expect}
	if len(t.Status) == 0 {
		return spec // it is not HTTP
	}
	if t.Redirects != defaultRedirects(t.Status) {
		spec.Redirects = &t.Redirects
	}
	if !slices.Equal(t.Status, defaultStatuses()) {
		for _, codes := range t.Status {
			spec.Status = append(spec.Status, fleet.Statuses{codes}.String())
		}
	}
	return spec
}

func describeWindow(m fleet.Maintenance, pageZone string) WindowSpec {
	spec := WindowSpec{Title: m.Title, Cron: m.Cron, Duration: FormatDuration(m.Duration), Zone: unless(cmp.Or(m.Zone, utc), pageZone), Hosts: m.Hosts}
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

// DescribeDestination returns a destination as the file has it.
func DescribeDestination(d fleet.Destination) DestinationSpec {
	spec := DestinationSpec{Name: d.Name, Server: d.Server, Template: d.Template, Headers: d.Headers, Fleets: d.Fleets, Events: d.Events}
	for _, c := range channels {
		if c.name == d.Channel {
			*c.field(&spec) = d.Address
		}
	}
	if d.Channel == fleet.Webhook {
		spec.Secret = d.Secret
	} else {
		spec.Token = d.Secret
	}
	return spec
}
