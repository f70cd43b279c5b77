package config

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"time"

	"ajar/fleet"
	"ajar/internal/xslices"
)

// entry is a fleet or a timer that is being compiled.
type entry struct {
	Definition
	place *place
}

// compileEntries returns a file's fleets and then its timers.
func compileEntries(p *place, s *FileSpec, zone string) (entries []entry) {
	fleets := p.at(&s.Fleets)
	timers := p.at(&s.Timers)
	count := len(s.Fleets) + len(s.Timers)
	isForOthers := p.Partial && len(s.Alerts) > 0
	if count+len(s.Components)+len(s.Imported) == 0 && !p.failed && !isForOthers {
		fleets.fail("the file has no fleets; %s", smallestFile)
	}
	if count > MaxFleets {
		timers.fail("with the fleets, it has %d entries, over the limit of %d", count, MaxFleets)
		return nil
	}
	for _, spec := range s.Fleets {
		entries = append(entries, compileEntry(fleets.child(spec.Name), spec, false, zone))
	}
	for _, spec := range s.Timers {
		if twin := fleets.children[spec.Name]; twin != nil {
			timer := timers.child(spec.Name)
			timer.failAlso("the fleet on %s has the same name; rename one", timer.lineOf(twin))
		}
		entries = append(entries, compileEntry(timers.child(spec.Name), spec, true, zone))
	}
	return entries
}

var (
	namePattern = regexp.MustCompile(`^\w[\w.-]*$`)
	fleetKeys   = KeysOf[Spec]("fleet")
	timerKeys   = KeysOf[Spec]("timer")
)

func compileEntry(p *place, spec Named[Spec], isTimer bool, zone string) entry {
	e := entry{place: p, Definition: Definition{Spec: spec.Value, Fleet: &fleet.Fleet{Name: spec.Name}}}
	if p.shouldStop() {
		return e
	}
	if p.Stored != nil {
		e.Spec = restoreFleet(p, e.Spec, func() Definition { return p.stored(spec.Name, spec.Value) })
	}
	f := e.Fleet
	s := e.Spec
	hosts := hostSet{isValid: true}
	if isTimer {
		p.check(&s, timerKeys, "a timer must be a map, like `{period: 1d}`; check the indentation")
		compileTimer(p, &s, f, zone)
	} else {
		p.check(&s, fleetKeys, "a fleet must be a map, like `{targets: [example.com]}`; check the indentation")
		hosts = compileFleet(p, &s, f)
	}
	f.Title = cmp.Or(s.Title, f.Name)
	f.Description = s.Description
	f.Paused = s.Paused
	f.Private = s.Public != nil && !*s.Public
	f.Runbook = compileRunbook(p.at(&s.Runbook), s.Runbook)
	f.SLO = compileObjective(p.at(&s.SLO), s.SLO)
	f.FlapWindow = s.FlapWindow.or(0)
	for i, window := range s.Maintenance {
		f.Maintenance = append(f.Maintenance, compileWindow(p.at(&s.Maintenance).item(i), window, zone, hosts))
	}
	checkRenamedFrom(p.at(&s.RenamedFrom), s.RenamedFrom, f.Name)
	checkName(p, f.Name)
	return e
}

// compileRunbook returns the URL as every alert channel can carry it.
func compileRunbook(p *place, text string) string {
	u := p.webURL(text, "https://wiki.example.com/api")
	if u == nil {
		return ""
	}
	link := fleet.SafeLink(u.String())
	switch {
	case u.User != nil:
		p.fail("every alert would show its user and password; remove them")
	case link == "":
		p.fail("once percent-encoded, it is over the limit of %d characters; use a shorter link", fleet.MaxLinkBytes)
	}
	return link
}

func compileObjective(p *place, promised Percent) float64 {
	if 0 < promised && promised < 1 {
		p.fail("%s looks like a fraction; write a percentage, like 99.9", p.quoted())
	}
	return float64(promised)
}

// compileFleet fills in what a probed fleet has and a timer has not.
func compileFleet(p *place, s *Spec, f *fleet.Fleet) hostSet {
	if len(s.Targets) == 0 && !p.failed {
		p.at(&s.Targets).fail("the fleet has no targets; add, say, `targets: [https://example.com/health]`")
	}
	f.IP = compileFamilies(p.at(&s.IP), s.IP)
	hosts := compileReach(p, s, f)
	compileTiming(p, s, f, hosts.hasMail)
	f.LatencySLO = compileObjective(p.at(&s.LatencySLO), s.LatencySLO)
	if f.LatencySLO > 0 && s.SlowAfter == "" && !p.at(&s.SlowAfter).failed {
		p.at(&s.LatencySLO).fail("nothing says what is slow; add, say, `slow_after: 800ms`")
	}
	compileAgreeWithin(p, s, f)
	f.Providers = compileProviders(p.at(&s.Providers), s.Providers)
	f.Regions = compileRegions(p.at(&s.Regions), s.Regions, func() Definition { return p.stored(f.Name, *s) })
	f.Need = s.Need
	if hosts.isComplete() && f.Need > len(hosts.names) {
		p.at(&s.Need).fail("it asks for %d hosts, but the fleet has %d; lower it", f.Need, len(hosts.names))
	}
	f.DownAfter = s.DownAfter
	f.UpAfter = s.UpAfter
	if s.CertWarning.isShare() {
		f.CertWarning.Percent = p.at(&s.CertWarning).percent(string(s.CertWarning), "25%")
	} else {
		f.CertWarning.Before = Duration(s.CertWarning).or(0)
	}
	return hosts
}

// fullTimeout is the default for rounds that have room for it three times over.
const fullTimeout = 10 * time.Second

// DefaultTimeout is that of a fleet which sets none.
func DefaultTimeout(interval time.Duration) time.Duration {
	return min(fullTimeout, interval/3).Truncate(time.Millisecond)
}

// LongestTimeout leaves the rest of a round for DNS, which comes before the attempt.
func LongestTimeout(interval time.Duration) time.Duration {
	return (interval * 4 / 5).Truncate(time.Millisecond)
}

func compileTiming(p *place, s *Spec, f *fleet.Fleet, hasMail bool) {
	interval := p.at(&s.Interval)
	timeout := p.at(&s.Timeout)
	f.Interval = s.Interval.or(0)
	f.Timeout = s.Timeout.or(DefaultTimeout(f.Interval))
	f.SlowAfter = s.SlowAfter.or(0)
	longest := LongestTimeout(f.Interval)
	switch {
	case interval.failed || timeout.failed:
	case f.Timeout > longest:
		timeout.fail("a round of %s has no room for DNS and an attempt of %s; use at most %s, or a longer interval",
			FormatDuration(f.Interval), FormatDuration(f.Timeout), FormatDuration(longest))
	case hasMail && s.Timeout == "" && f.Timeout < fullTimeout:
		interval.fail("mail servers may pause six seconds before they greet, so a fleet with mail and an interval "+
			"under %s must set `timeout` itself (at most %s)", FormatDuration(3*fullTimeout), FormatDuration(longest))
	case f.SlowAfter >= f.Timeout:
		p.at(&s.SlowAfter).fail("a door closes at the timeout of %s before it can be slow; use less, "+
			"or a longer `timeout`", FormatDuration(f.Timeout))
	}
}

func compileFamilies(p *place, written []Family) (found []fleet.Family) {
	for i, family := range written {
		if family == 4 || family == 6 {
			found = append(found, fleet.Family(family))
		} else {
			item := p.item(i)
			item.text = cmp.Or(item.text, strconv.Itoa(int(family)))
			item.fail("%s is not an IP family; write 4, 6 or [4, 6]", item.quoted())
		}
	}
	return xslices.Set(found)
}

func compileRegions(p *place, written []string, stored func() Definition) []string {
	if isEmptyList(written) {
		p.fail("the list is empty; name some regions, or remove the key to use every shared one")
	}
	// A region that has been revoked since must not hold up an edit to something else.
	wasStored := func(name string) bool {
		return p.Stored != nil && slices.Contains(stored().Spec.Regions, name)
	}
	for i, name := range written {
		item := p.item(i)
		switch {
		case !fleet.IsRegionName(name):
			item.fail("%v", fleet.ErrRegionName)
		case p.Regions != nil && !slices.Contains(p.Regions, name) && !p.shouldStop() && !wasStored(name):
			item.fail("there is no region %s; %s", item.quoted(), suggest(name, p.Regions))
		}
	}
	return xslices.Set(written)
}
