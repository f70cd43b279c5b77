package config

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"ajar/fleet"
)

// Definition is a fleet or a timer as its author wrote it, and as probers get it.
// Edits start from Spec: Fleet cannot tell a setting that was typed from a default.
type Definition struct {
	Spec  Spec
	Fleet *fleet.Fleet
}

// Written returns the file that gave the config, with its variables expanded.
func Written(c *fleet.Config) FileSpec {
	var file FileSpec
	if json.Unmarshal(c.Source, &file) != nil {
		return DescribeFile(c) // the config was put together by a program
	}
	return file
}

// Specs returns the file's fleets and timers by name.
func (f FileSpec) Specs() map[string]Spec {
	specs := make(map[string]Spec, len(f.Fleets)+len(f.Timers))
	for _, entry := range slices.Concat(f.Fleets, f.Timers) {
		specs[entry.Name] = entry.Value
	}
	return specs
}

// Infer returns the spec of a fleet whose text is not known. The timeout and the grace may have
// been typed, and their defaults follow other settings, so both are spelt out.
func Infer(f *fleet.Fleet) Spec {
	s := Describe(f)
	if f.Timer != nil {
		s.Grace = FormatDuration(f.Timer.Grace)
	} else {
		s.Timeout = FormatDuration(f.Timeout)
	}
	return s
}

// Under returns the spec so that it still gives the fleet under a page with that zone. A schedule
// that took another zone from the page has it spelt out, or the next edit would move it.
func (d Definition) Under(pageZone string) Spec {
	own := func(typed, zone string) string {
		return cmp.Or(typed, unless(cmp.Or(zone, utc), cmp.Or(pageZone, utc)))
	}
	s := d.Spec
	if t := d.Fleet.Timer; t != nil && t.Cron != "" {
		s.Zone = own(s.Zone, t.Zone)
	}
	s.Maintenance = slices.Clone(s.Maintenance)
	for i := range min(len(s.Maintenance), len(d.Fleet.Maintenance)) {
		s.Maintenance[i].Zone = own(s.Maintenance[i].Zone, d.Fleet.Maintenance[i].Zone)
	}
	return s
}

// again returns the value for a second reading, which reports nothing and counts towards no limit.
func (v value) again() value {
	v.reader = &reader{Options: v.reader.Options}
	return v
}

// writtenFile takes a file that had no mistake, and the config that it gave.
func writtenFile(top fields, c *fleet.Config) FileSpec {
	top = fields{top.again()}
	entries := slices.Concat(top.get("fleets").entries(maxFleets, ""), top.get("timers").entries(maxFleets, ""))
	file := fileOf(c, func(i int) Spec { return writtenSpec(entries[i], c.Fleets[i]) })
	file.Title = top.get("title").title("")
	return file
}

// writtenSpec takes a fleet that had no mistake. Hosts, providers and the other keys that have
// several forms and no default come from what was read, in their long forms.
func writtenSpec(v value, f *fleet.Fleet) Spec {
	keys := fields{v.again()}
	s := Describe(f)
	copyTyped(keys, &s)
	for i, window := range keys.get("maintenance").list(maxWindows) {
		copyTyped(fields{window}, &s.Maintenance[i])
	}
	for i, target := range keys.get("targets").list(maxEndpoints) {
		s.Targets[i] = writtenTarget(target, f.Targets[i])
	}
	return s
}

func writtenTarget(v value, t fleet.Target) TargetSpec {
	if !v.is(mapping) {
		url, _ := v.text()
		return TargetSpec{URL: url}
	}
	keys := fields{v}
	spec := TargetSpec{Headers: t.Headers}
	copyTyped(keys, &spec)
	place, prefix := addressOf(v)
	address, _ := place.text()
	spec.URL = prefix + address
	spec.MX = ""
	spec.DNS = ""
	if keys.get("redirects").given() {
		spec.Redirects = &t.Redirects
	}
	return spec
}

// copyTyped sets each text, whole number and list of texts in a spec to what was typed under its
// key, or to nothing. It goes by the fields' JSON names, so a new key of those kinds needs no code here.
func copyTyped[T Spec | TargetSpec | WindowSpec](keys fields, spec *T) {
	for field, setting := range reflect.ValueOf(spec).Elem().Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		v := keys.get(key)
		switch setting := setting.Addr().Interface().(type) {
		case *string:
			*setting, _ = v.raw()
		case *int:
			text, _ := v.text()
			*setting, _ = strconv.Atoi(text)
		case *[]string:
			*setting = nil
			for _, item := range v.list(maxValues) {
				text, _ := item.raw()
				*setting = append(*setting, text)
			}
		}
	}
}
