package config

import (
	"slices"

	"ajar/fleet"
)

// These read one part of a file as a tenant sends it, in JSON or YAML. Nothing is expanded, and their errors are *Error.

// ParseDefinition reads one fleet, or a timer if it has a period or a cron schedule and no targets.
// Others are the organisation's fleets, where one of the same name is ignored. Zone is the page's.
func ParseDefinition(name string, data []byte, others []*fleet.Fleet, zone string) (Definition, error) {
	return read("", data, Options{MaxBytes: MaxTenantBytes}, func(v value) Definition {
		v.key = name
		checkName(v)
		keys := fields{v}
		readOne := readFleet
		if !keys.get("targets").given() && (keys.get("period").given() || keys.get("cron").given()) {
			readOne = readTimer
		}
		f := readOne(v, zone)
		others = slices.DeleteFunc(slices.Clone(others), func(other *fleet.Fleet) bool { return other.Name == name })
		readLinks([]value{v}, append([]*fleet.Fleet{f}, others...))
		if v.reader.mistakes > 0 {
			return Definition{}
		}
		return Definition{Spec: writtenSpec(v, f), Fleet: f}
	})
}

// ParseFleet is ParseDefinition for a fleet that will not be stored.
func ParseFleet(name string, data []byte, others []*fleet.Fleet, zone string) (*fleet.Fleet, error) {
	d, err := ParseDefinition(name, data, others, zone)
	return d.Fleet, err
}

// ParseDestination reads one entry of alerts, whose filter may name those fleets.
func ParseDestination(data []byte, fleets []*fleet.Fleet) (fleet.Destination, error) {
	return read("", data, Options{MaxBytes: MaxTenantBytes}, func(v value) fleet.Destination {
		return readDestination(v, namesOf(fleets))
	})
}

// ParseSite reads the top-level keys that say how a page presents itself.
func ParseSite(data []byte) (fleet.Site, error) {
	return read("", data, Options{MaxBytes: MaxSiteBytes}, func(v value) fleet.Site {
		return readSite(v.fields(siteKeys...))
	})
}
