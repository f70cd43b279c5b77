package manage

import (
	"cmp"
	"reflect"
	"slices"

	"ajar/config"
	"ajar/fleet"
	"ajar/store"
)

// Change is one difference between an organisation and a file.
type Change struct {
	// Kind is "fleet", "destination", "page" or "order", and Action "add", "change", "rename" or "remove".
	Kind, Action string
	Name         string
	// Before and After are the YAML of a fleet or a page, with secrets hidden. They are the same
	// when only a secret changed, and empty when only the scope did.
	Before, After string
	// Adopted means that it was not the scope's before.
	Adopted bool
	// PublicOn has the slugs of the public pages on which an added fleet appears.
	PublicOn []string
	// RenamedFrom is the name that a renamed fleet had.
	// Resembles is that of a removed fleet which an added one is like.
	RenamedFrom, Resembles string
	// Warning is a sentence about a fleet that will not work as it is written.
	Warning string
}

func difference(before, after *store.Setup) Plan {
	plan := slices.Concat(fleetChanges(before, after), destinationChanges(before.Destinations, after.Destinations))
	// Other pages' components change too, when a fleet is renamed or removed.
	for i, page := range after.Pages[:len(before.Pages)] {
		old := siteYAML(before.Pages[i].Site)
		if site := siteYAML(page.Site); site != old {
			plan = append(plan, Change{Kind: "page", Action: "change", Name: page.Slug, Before: old, After: site})
		}
	}
	return plan
}

func siteYAML(site fleet.Site) string { return string(config.YAML(config.SummariseSite(site))) }

func destinationChanges(before, after []fleet.Destination) (changes []Change) {
	for _, to := range after {
		change := Change{Kind: "destination", Action: "add", Name: to.Label()}
		if i := fleet.IndexByID(before, to.ID()); i >= 0 {
			if reflect.DeepEqual(before[i], to) {
				continue
			}
			change.Action = "change"
			change.Adopted = before[i].Scope != to.Scope
		}
		changes = append(changes, change)
	}
	for _, to := range before {
		if fleet.IndexByID(after, to.ID()) < 0 {
			changes = append(changes, Change{Kind: "destination", Action: "remove", Name: to.Label()})
		}
	}
	return changes
}

func fleetChanges(before, after *store.Setup) (changes []Change) {
	zone := after.Pages[0].Site.Zone
	gone := byID(before.Fleets)
	lookAlikes := after.LookAlikes(before.Fleets)
	renamedFrom := map[string]string{}
	for _, r := range after.Renames() {
		renamedFrom[r.After.Fleet.Name] = cmp.Or(r.Inherits, &r.Before).Fleet.Name
	}
	lastPlace := 0
	reordered := false
	for _, f := range after.Fleets {
		name := f.Fleet.Name
		old, exists := gone[f.ID]
		delete(gone, f.ID)
		if !exists {
			added := Change{Kind: "fleet", Action: "add", Name: name, After: fleetYAML(f, zone)}
			added.PublicOn = publicSlugs(after.Pages, f.Fleet)
			added.RenamedFrom = renamedFrom[name]
			added.Resembles = lookAlikes[name]
			changes = append(changes, added)
			continue
		}
		reordered = reordered || old.Place < lastPlace
		lastPlace = old.Place
		if old.Fleet != f.Fleet || old.Spec != f.Spec || old.Scope != f.Scope {
			change := fleetChange(old, f, zone)
			change.RenamedFrom = renamedFrom[name]
			changes = append(changes, change)
		}
	}
	for _, f := range before.Fleets {
		if _, removed := gone[f.ID]; removed {
			removal := Change{Kind: "fleet", Action: "remove", Name: f.Fleet.Name, Before: fleetYAML(f, zone)}
			changes = append(changes, removal)
		}
	}
	if reordered {
		changes = append(changes, Change{Kind: "order", Action: "change", Name: "fleets"})
	}
	return changes
}

func byID(fleets []store.FleetRecord) map[fleet.ID]store.FleetRecord {
	found := make(map[fleet.ID]store.FleetRecord, len(fleets))
	for _, f := range fleets {
		found[f.ID] = f
	}
	return found
}

func fleetChange(old, f store.FleetRecord, zone string) Change {
	change := Change{Kind: "fleet", Action: "change", Name: f.Fleet.Name, Adopted: old.Scope != f.Scope}
	if old.Fleet.Name != f.Fleet.Name {
		change.Action = "rename"
	}
	before := fleetYAML(old, zone)
	after := fleetYAML(f, zone)
	if before != after || old.Fleet != f.Fleet {
		change.Before = before
		change.After = after
	}
	return change
}

func fleetYAML(f store.FleetRecord, zone string) string { return string(config.YAML(shown(f, zone))) }

func publicSlugs(pages []store.Page, f *fleet.Fleet) (slugs []string) {
	for _, p := range pages {
		if p.Publishes(f) {
			slugs = append(slugs, p.Slug)
		}
	}
	return slugs
}
