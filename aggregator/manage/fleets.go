package manage

import (
	"context"
	"slices"

	"ajar/fleet"
	"ajar/fleet/fleetfile"
	"ajar/internal/refusal"
	"ajar/store"
)

func readOnly(what string) error {
	return refusal.Conflict("%s comes from the operator's fleet file, and is changed there. The operator can hand it over with `ajar release-file`.", what)
}

// PutFleet adds or replaces a fleet or a timer, given as in the file in YAML or JSON, and
// reports whether it is new. Hidden secrets that are left as they were shown are kept.
func (d Desk) PutFleet(ctx context.Context, name string, spec []byte) (added bool, err error) {
	err = d.putFleet(ctx, name, spec, func(exists bool) error {
		added = !exists
		return nil
	})
	return added, err
}

// AddFleet is PutFleet for a name that must be new.
func (d Desk) AddFleet(ctx context.Context, name string, spec []byte) error {
	return d.putFleet(ctx, name, spec, func(exists bool) error {
		if exists {
			return refusal.Conflict("There is a fleet named %s already.", name)
		}
		return nil
	})
}

func (d Desk) putFleet(ctx context.Context, name string, spec []byte, allow func(exists bool) error) error {
	// Parsing comes before the transaction, which every other organisation's edits wait for.
	if err := d.need(store.Editor); err != nil {
		return err
	}
	o, err := d.Overview(ctx)
	if err != nil {
		return err
	}
	f, err := fleetfile.ParseFleet(name, spec, configsBut(o.stored, name), o.Live.Site.Zone)
	if err != nil {
		return refusal.Invalid("%w", err)
	}
	return d.edit(ctx, store.Editor, "fleet.save", name, func(setup *store.Setup) error {
		i := setup.Find(name)
		if err := allow(i >= 0); err != nil {
			return err
		}
		if i < 0 {
			i, setup.Fleets = len(setup.Fleets), append(setup.Fleets, store.Fleet{Revision: fleet.Revision{Fleet: &fleet.Fleet{}}})
		}
		if setup.Fleets[i].FromFile {
			return readOnly("Fleet " + name)
		}
		if err := fleetfile.Unhide(f, setup.Fleets[i].Fleet); err != nil {
			return refusal.Invalid("%w", err)
		}
		setup.Fleets[i].Fleet = f
		return nil
	})
}

func configsBut(fleets []store.Fleet, name string) (configs []*fleet.Fleet) {
	for _, f := range fleets {
		if f.Fleet.Name != name {
			configs = append(configs, f.Fleet)
		}
	}
	return configs
}

// DeleteFleet stops probing and showing a fleet. Its history stays, and comes back with the name.
func (d Desk) DeleteFleet(ctx context.Context, name string) error {
	return d.edit(ctx, store.Editor, "fleet.delete", name, func(setup *store.Setup) error {
		f, err := findFleet(setup.Fleets, name)
		if err != nil {
			return err
		}
		if f.FromFile {
			return readOnly("Fleet " + name)
		}
		for _, other := range setup.Fleets {
			if slices.Contains(other.Fleet.DependsOn, name) {
				return refusal.Conflict("Fleet %s depends on %s. Change that first.", other.Fleet.Name, name)
			}
		}
		i := setup.Find(name)
		setup.Fleets = slices.Delete(setup.Fleets, i, i+1)
		return nil
	})
}
