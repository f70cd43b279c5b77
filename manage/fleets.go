package manage

import (
	"context"
	"fmt"
	"slices"

	"ajar/config"
	"ajar/fleet"
	"ajar/internal/refusal"
	"ajar/store"
)

func readOnly(what string) error {
	return refusal.Conflict("%s comes from the operator's fleet file, and is changed there. The operator can hand it over with `ajar release-file`.", what)
}

// PutFleet adds or replaces a fleet or a timer, given as in the file in YAML or JSON, and
// reports whether it is new. Hidden secrets that are left as they were shown are kept.
func (c Caller) PutFleet(ctx context.Context, name string, spec []byte) (added bool, err error) {
	// Parsing comes before the transaction, which every other organisation's edits wait for.
	if err := c.need(store.Editor); err != nil {
		return false, err
	}
	o, err := c.Overview(ctx)
	if err != nil {
		return false, err
	}
	definition, err := config.ParseDefinition(name, spec, configsBut(o.stored, name), o.Live.Site.Zone)
	if err != nil {
		return false, refusal.Invalid("%w", err)
	}
	err = c.edit(ctx, store.Editor, "fleet.save", name, func(setup *store.Setup) error {
		if err := c.checkFleet(setup, name); err != nil {
			return err
		}
		i := setup.Find(name)
		added = i < 0
		if added {
			i = len(setup.Fleets)
			setup.Fleets = append(setup.Fleets, store.Fleet{})
		}
		if err := definition.Unhide(setup.Fleets[i].Fleet); err != nil {
			return refusal.Invalid("%w", err)
		}
		setup.Fleets[i].Define(definition)
		return nil
	})
	return added, err
}

// AddFleet is PutFleet for a name that must be new.
func (c Caller) AddFleet(ctx context.Context, name string, spec []byte) error {
	_, err := c.Expecting(Absent).PutFleet(ctx, name, spec)
	return err
}

// checkFleet refuses to change a fleet that is the operator's, or is not the version expected.
func (c Caller) checkFleet(setup *store.Setup, name string) error {
	what := "the fleet " + name
	i := setup.Find(name)
	if i < 0 {
		return c.checkVersion(what, Absent)
	}
	if setup.Fleets[i].FromFile {
		return readOnly("Fleet " + name)
	}
	return c.checkVersion(what, fleetVersion(setup.Fleets[i], setup.Pages[0].Site.Zone))
}

// shown is the fleet as it was written, with its secrets hidden, for a main page with that zone.
func shown(f store.Fleet, zone string) config.Spec { return f.Definition().Under(zone).Hide() }

// fleetVersion has the revision's number, which a change to a secret moves.
func fleetVersion(f store.Fleet, zone string) string {
	return versionOf(fmt.Append(shown(f, zone).YAML(), f.ID, f.Number))
}

// checkFleets refuses an edit that leaves a fleet without one that it depends on, or goes over the quota.
func checkFleets(setup *store.Setup, before []store.Fleet) error {
	had := byName(before)
	has := byName(setup.Fleets)
	for _, f := range setup.Fleets {
		edited := had[f.Fleet.Name].Fleet != f.Fleet
		for _, name := range f.Fleet.DependsOn {
			// The operator's file may have taken a fleet away before, which this edit need not mend.
			if has[name].Fleet == nil && (edited || had[name].Fleet != nil) {
				return refusal.Conflict("Fleet %s depends on %s. Change that first.", f.Fleet.Name, name)
			}
		}
	}
	return checkQuota(setup.Quota, before, setup.Fleets)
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
func (c Caller) DeleteFleet(ctx context.Context, name string) error {
	return c.edit(ctx, store.Editor, "fleet.delete", name, func(setup *store.Setup) error {
		if _, err := findFleet(setup.Fleets, name); err != nil {
			return err
		}
		if err := c.checkFleet(setup, name); err != nil {
			return err
		}
		i := setup.Find(name)
		setup.Fleets = slices.Delete(setup.Fleets, i, i+1)
		return nil
	})
}
