package snapshot

import (
	"slices"
	"strconv"

	"ajar/fleet"
)

// PublicName returns the name of a host, a door or a certificate as the public may see it.
// Addresses are never published, so a host known only by one goes by its place in the fleet.
func (f *FleetStatus) PublicName(name string) string {
	if !fleet.IsAddress(name) {
		return name
	}
	host := name
	named := func(d fleet.DoorVerdict) bool { return d.Door.Host == name || d.Door.Name == name }
	if i := slices.IndexFunc(f.Verdict.Doors, named); i >= 0 {
		host = f.Verdict.Doors[i].Door.Host
	}
	if i := slices.IndexFunc(f.Verdict.Hosts, func(h fleet.HostVerdict) bool { return h.Name == host }); i >= 0 {
		return "server-" + strconv.Itoa(i+1)
	}
	return "server"
}
