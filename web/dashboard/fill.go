package dashboard

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"ajar/config"
)

// spareTargets is how many empty rows a form has for new targets.
const spareTargets = 2

// fill lays the posted form over a draft. Whatever the form has no field for stays as it is.
func (r *request) fill(d *draft) (err error) {
	s := &d.spec
	s.Title = r.text("title")
	s.SLO = 0
	if r.text("slo") != "" {
		s.SLO, _ = strconv.ParseFloat(strings.TrimSuffix(r.text("slo"), "%"), 64)
		if !(s.SLO > 0) || math.IsInf(s.SLO, 0) {
			return fieldError("slo", "give a percentage, such as 99.9")
		}
	}
	if d.timer {
		return r.fillTimer(s)
	}
	s.Interval = r.text("interval")
	s.Timeout = r.text("timeout")
	s.SlowAfter = r.text("slow_after")
	s.CertWarning = r.text("cert_warning")
	s.Hosts = r.hosts(s.Hosts)
	s.Targets = r.targets(s.Targets)
	s.IP = nil
	for _, family := range r.words("ip") {
		version, _ := strconv.Atoi(family) // the file's reader refuses any but 4 and 6
		s.IP = append(s.IP, version)
	}
	if len(s.Targets) == 0 {
		return fieldError("targets[0].url", "a fleet needs at least one target")
	}
	return cmp.Or(r.count("need", &s.Need), r.count("down_after", &s.DownAfter), r.count("up_after", &s.UpAfter))
}

func (r *request) fillTimer(s *config.Spec) error {
	s.Period = r.text("period")
	s.Cron = r.text("cron")
	s.Zone = r.text("zone")
	s.Grace = r.text("grace")
	if s.Cron == "" {
		s.Zone = ""
	}
	if s.Period == "" && s.Cron == "" {
		return fieldError("period", "give either a period or a cron schedule")
	}
	return nil
}

func (r *request) count(name string, into *int) error {
	*into = 0
	if r.text(name) == "" {
		return nil
	}
	n, err := strconv.Atoi(r.text(name))
	if err != nil || n < 1 {
		return fieldError(name, "give a whole number, from 1 up")
	}
	*into = n
	return nil
}

// hosts keeps the labels of each host that stays.
func (r *request) hosts(stored config.Map[config.HostSpec]) (hosts config.Map[config.HostSpec]) {
	labels := map[string]config.HostSpec{}
	for _, host := range stored {
		labels[host.Name] = host.Value
	}
	for _, name := range r.words("hosts") {
		hosts = append(hosts, config.Named[config.HostSpec]{Name: name, Value: labels[name]})
	}
	return hosts
}

func targetField(row int, key string) string { return fmt.Sprintf("targets[%d].%s", row, key) }

// targetRow is a target as the form shows it.
type targetRow struct {
	// was is the place and the URL of the stored target that the row began as, or empty.
	was                   string
	url, status, contains string
}

// oneLine is what a browser makes of text in an input.
var oneLine = strings.NewReplacer("\r", "", "\n", "").Replace

func statusText(t config.TargetSpec) string {
	return strings.TrimSpace(strings.Join(t.Status, ", "))
}

func storedRows(targets []config.TargetSpec) (rows []targetRow) {
	for i, t := range targets {
		rows = append(rows, targetRow{fmt.Sprint(i, " ", t.URL), t.URL, statusText(t), oneLine(t.Contains)})
	}
	return rows
}

// postedRows leaves out the rows with no URL, so that each has the place that mistakes name it by.
func (r *request) postedRows() (rows []targetRow) {
	for i := 0; r.posted.Has(targetField(i, "url")); i++ {
		row := targetRow{r.text(targetField(i, "was")), r.text(targetField(i, "url")), r.text(targetField(i, "status")), r.posted.Get(targetField(i, "contains"))}
		if row.url != "" {
			rows = append(rows, row)
		}
	}
	return rows
}

// origin finds the stored target that the row began as, which somebody else may have moved or removed.
func (row targetRow) origin(stored []config.TargetSpec) config.TargetSpec {
	place, url, _ := strings.Cut(row.was, " ")
	i, _ := strconv.Atoi(place) // a new row has no URL to match either
	if i < 0 || i >= len(stored) || stored[i].URL != url {
		i = slices.IndexFunc(stored, func(t config.TargetSpec) bool { return t.URL == url })
	}
	if i < 0 {
		return config.TargetSpec{}
	}
	return stored[i]
}

func (r *request) targets(stored []config.TargetSpec) (targets []config.TargetSpec) {
	for _, row := range r.postedRows() {
		t := row.origin(stored)
		t.URL = row.url
		if row.status != statusText(t) {
			t.Status = split(row.status)
		}
		if row.contains != oneLine(t.Contains) {
			t.Contains = row.contains
		}
		targets = append(targets, t)
	}
	return targets
}

func (f *form) targetRows(stored []config.TargetSpec) []targetRow {
	rows := storedRows(stored)
	if f.refusal != nil {
		rows = f.req.postedRows()
	}
	return append(rows, make([]targetRow, spareTargets)...)
}

// unshown names the settings that only the YAML has.
func unshown(s config.Spec) (kept []string) {
	add := func(set bool, words string) {
		if set {
			kept = append(kept, words)
		}
	}
	add(slices.ContainsFunc(s.Hosts, func(h config.Named[config.HostSpec]) bool { return h.Value.Standby || len(h.Value.Labels) > 0 }), "host labels")
	add(slices.ContainsFunc(s.Targets, func(t config.TargetSpec) bool {
		return t.Method != "" || t.Body != "" || t.Redirects != nil || len(t.Headers)+len(t.Expect) > 0
	}), "further settings of targets")
	add(len(s.Providers) > 0, "providers")
	add(len(s.DependsOn) > 0, "dependencies")
	add(len(s.Maintenance) > 0, "planned maintenance")
	add(s.Token != "", "its token")
	return kept
}

func hostNames(s config.Spec) string {
	names := make([]string, len(s.Hosts))
	for i, host := range s.Hosts {
		names[i] = host.Name
	}
	return strings.Join(names, " ")
}

// written leaves a field empty for a setting that is not set.
func written[Number int | float64](n Number) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprint(n)
}

func familiesOf(s config.Spec) string {
	return strings.Trim(fmt.Sprint(slices.Sorted(slices.Values(s.IP))), "[]")
}
