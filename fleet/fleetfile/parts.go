package fleetfile

import (
	"slices"

	"ajar/fleet"
)

// These read one part of a file as a tenant sends it, in JSON or YAML. Nothing is expanded, and their errors are *Error.

// ParseFleet reads one fleet, or a timer if it has a period or a cron schedule and no targets.
// Others are the organisation's fleets, where one of the same name is ignored. Zone is the page's.
func ParseFleet(name string, data []byte, others []*fleet.Fleet, zone string) (*fleet.Fleet, error) {
	return read("", data, Options{MaxBytes: MaxTenantBytes}, func(v value) *fleet.Fleet {
		v.key = name
		checkName(v)
		keys, readOne := fields{v}, readFleet
		if !keys.get("targets").given() && (keys.get("period").given() || keys.get("cron").given()) {
			readOne = readTimer
		}
		f := readOne(v, zone)
		others = slices.DeleteFunc(slices.Clone(others), func(other *fleet.Fleet) bool { return other.Name == name })
		readLinks([]value{v}, append([]*fleet.Fleet{f}, others...))
		return f
	})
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
