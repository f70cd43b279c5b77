package manage

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"

	"ajar/alert/outbox"
	"ajar/fleet"
	"ajar/fleet/fleetfile"
	"ajar/internal/refusal"
	"ajar/store"
)

// Change is one difference between an organisation and a file.
type Change struct {
	// Kind is "fleet", "destination", "page" or "order", and Action "add", "change" or "remove".
	Kind, Action string
	Name         string
	// Before and After are a fleet's YAML, with its secrets hidden. They are the same when only a secret changed.
	Before, After string
}

// mostFileBytes is lower for tenants, since hostile YAML costs far more than its size.
func (d Desk) mostFileBytes() int {
	if d.Org == store.Operator {
		return fleetfile.MaxBytes
	}
	return fleetfile.MaxTenantBytes + fleetfile.MaxSiteBytes
}

var errDryRun = errors.New("a dry run")

// Apply makes the organisation's fleets, timers, destinations and main page match a whole
// file, in YAML or JSON, and returns what differed. What the operator's file gives is left alone.
func (d Desk) Apply(ctx context.Context, file []byte, dryRun bool) (changes []Change, err error) {
	if err := d.need(store.Editor); err != nil {
		return nil, err
	}
	config, err := fleetfile.Parse("the file", file, fleetfile.Options{MaxBytes: d.mostFileBytes()})
	if err != nil {
		return nil, refusal.Invalid("%w", err)
	}
	if err := cmp.Or(checkTyped(config.Alerts...), d.checkRecipients(ctx, config.Alerts...)); err != nil {
		return nil, err
	}
	err = d.edit(ctx, store.Editor, "file.apply", fleet.Count(len(config.Fleets), "fleet"), func(setup *store.Setup) error {
		before := store.Setup{Org: setup.Org, Fleets: slices.Clone(setup.Fleets)}
		before.Pages, before.Destinations = slices.Clone(setup.Pages), slices.Clone(setup.Destinations)
		if err := fit(config, setup); err != nil {
			return err
		}
		setup.Replace(config, false)
		if err := errors.Join(checkDestinationCount(setup), checkQuota(setup.Quota, before.Fleets, setup.Fleets)); err != nil {
			return err
		}
		if changes = difference(&before, setup); dryRun || len(changes) == 0 {
			return errDryRun
		}
		return nil
	})
	if errors.Is(err, errDryRun) {
		err = nil
	}
	return changes, err
}

// fit refuses a config that would take over part of the operator's file, fills in the secrets
// that it hides, and has it share the fleets that are unchanged.
func fit(config *fleet.Config, setup *store.Setup) error {
	stored := map[string]store.Fleet{}
	for _, f := range setup.Fleets {
		stored[f.Fleet.Name] = f
	}
	for i, f := range config.Fleets {
		old, exists := stored[f.Name]
		if !exists {
			old.Fleet = &fleet.Fleet{}
		}
		if old.FromFile {
			return readOnly("Fleet " + f.Name)
		}
		if err := fleetfile.Unhide(f, old.Fleet); err != nil {
			return refusal.Invalid("%w", err)
		}
		if f.Same(old.Fleet) {
			config.Fleets[i] = old.Fleet
		}
	}
	for _, old := range setup.Destinations {
		if old.FromFile && slices.ContainsFunc(config.Alerts, old.Clashes) {
			return readOnly("The " + outbox.Label(old))
		}
	}
	return nil
}

func difference(before, after *store.Setup) []Change {
	changes := fleetChanges(before.Fleets, after.Fleets)
	for _, to := range after.Destinations {
		if i := fleet.IndexByID(before.Destinations, to.ID()); i < 0 {
			changes = append(changes, Change{Kind: "destination", Action: "add", Name: outbox.Label(to)})
		} else if !reflect.DeepEqual(before.Destinations[i], to) {
			changes = append(changes, Change{Kind: "destination", Action: "change", Name: outbox.Label(to)})
		}
	}
	for _, to := range before.Destinations {
		if fleet.IndexByID(after.Destinations, to.ID()) < 0 {
			changes = append(changes, Change{Kind: "destination", Action: "remove", Name: outbox.Label(to)})
		}
	}
	if !reflect.DeepEqual(before.Pages[0].Site, after.Pages[0].Site) {
		changes = append(changes, Change{Kind: "page", Action: "change", Name: after.Slug})
	}
	return changes
}

func fleetChanges(before, after []store.Fleet) (changes []Change) {
	shown := func(f *fleet.Fleet) string { return string(fleetfile.Describe(fleetfile.Hide(f)).YAML()) }
	gone := map[string]store.Fleet{}
	for _, f := range before {
		gone[f.Fleet.Name] = f
	}
	lastPlace, reordered := 0, false
	for _, f := range after {
		old, exists := gone[f.Fleet.Name]
		delete(gone, f.Fleet.Name)
		if !exists {
			changes = append(changes, Change{Kind: "fleet", Action: "add", Name: f.Fleet.Name, After: shown(f.Fleet)})
			continue
		}
		if lastPlace, reordered = old.Place, reordered || old.Place < lastPlace; old.Fleet != f.Fleet {
			changes = append(changes, Change{Kind: "fleet", Action: "change", Name: f.Fleet.Name, Before: shown(old.Fleet), After: shown(f.Fleet)})
		}
	}
	for _, f := range before {
		if _, removed := gone[f.Fleet.Name]; removed {
			changes = append(changes, Change{Kind: "fleet", Action: "remove", Name: f.Fleet.Name, Before: shown(f.Fleet)})
		}
	}
	if reordered {
		changes = append(changes, Change{Kind: "order", Action: "change", Name: "fleets"})
	}
	return changes
}
