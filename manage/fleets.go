package manage

import (
	"context"
	"fmt"
	"slices"

	"ajar/config"
	"ajar/fleet"
	"ajar/internal/refusal"
	"ajar/internal/xslices"
	"ajar/store"
)

func readOnly(what string) error {
	return refusal.Conflict("%s comes from the operator's fleet file, and is changed there. "+
		"The operator can hand it over with `ajar release-file`.", what)
}

// PutFleet adds or replaces a fleet or a timer, and reports whether it is new.
// Hidden secrets that are left as they were shown are kept.
func (c Caller) PutFleet(ctx context.Context, name string, source config.Source[config.Spec]) (added bool, err error) {
	_, compiled, err := c.compileFleet(ctx, name, source)
	if err != nil {
		return false, err
	}
	err = c.edit(ctx, store.Editor, "fleet.save", name, func(setup *store.Setup) error {
		if err := c.checkFleet(setup.Fleets, name, setup.Pages[0].Site.Zone); err != nil {
			return err
		}
		if err := compiled.refresh(setup.Fleets); err != nil {
			return err
		}
		added = setup.Find(name) < 0
		if err := renameFor(setup, name, compiled.result.Spec.RenamedFrom); err != nil {
			return err
		}
		i := setup.Find(name)
		if i < 0 {
			i = len(setup.Fleets)
			setup.Fleets = append(setup.Fleets, store.FleetRecord{})
		}
		setup.Fleets[i].Fleet = compiled.result.Fleet
		setup.Fleets[i].Spec = string(config.RevealJSON(compiled.result.Spec))
		return nil
	})
	return added, err
}

// compileFleet compiles an edit that the caller may make, with the hidden secrets that it may keep.
func (c Caller) compileFleet(
	ctx context.Context, name string, source config.Source[config.Spec],
) (Overview, *precompiled[config.Definition], error) {
	o, err := c.overviewToEdit(ctx)
	if err != nil {
		return o, nil, err
	}
	zone := o.Live.Site.Zone
	if err := c.checkFleet(o.stored, name, zone); err != nil {
		return o, nil, err
	}
	compiled, err := precompile(o.stored, func(stored findStored) (config.Definition, error) {
		org := config.Org{Fleets: configsOf(o.stored), Zone: zone, Regions: o.regionNames(), Stored: stored}
		return config.Compile(name, source, org)
	})
	if err != nil {
		return o, nil, err
	}
	return o, compiled, checkRenamedFrom(o.stored, name, compiled.result.Spec.RenamedFrom)
}

// AddFleet is PutFleet for a name that must be new.
func (c Caller) AddFleet(ctx context.Context, name string, source config.Source[config.Spec]) error {
	_, err := c.Expecting(Absent).PutFleet(ctx, name, source)
	return err
}

// checkFleet refuses to change a fleet that is the operator's, or is not the version expected.
func (c Caller) checkFleet(fleets []store.FleetRecord, name, zone string) error {
	what := "the fleet " + name
	i := slices.IndexFunc(fleets, func(f store.FleetRecord) bool { return f.Fleet.Name == name })
	if i < 0 {
		return c.checkVersion(what, Absent)
	}
	if fleets[i].FromFile {
		return readOnly("Fleet " + name)
	}
	return c.checkVersion(what, fleetVersion(fleets[i], zone))
}

// shown is the fleet as it was written, with its secrets hidden, for a main page with that zone.
func shown(f store.FleetRecord, zone string) config.Spec {
	return config.Hide(f.Definition().Under(zone))
}

// fleetVersion has the revision's number, which a change to a secret moves.
func fleetVersion(f store.FleetRecord, zone string) string {
	return versionOf(fmt.Append(config.RevealJSON(shown(f, zone)), f.ID, f.Number))
}

// checkFleets refuses an edit that leaves a fleet without one that it depends on, or goes over the quota.
func checkFleets(setup *store.Setup, before []store.FleetRecord) error {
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

func configsOf(fleets []store.FleetRecord) []*fleet.Fleet {
	return xslices.Map(fleets, func(f store.FleetRecord) *fleet.Fleet { return f.Fleet })
}

// DeleteFleet stops probing and showing a fleet. Its history stays, and comes back with the name.
func (c Caller) DeleteFleet(ctx context.Context, name string) error {
	o, err := c.overviewToEdit(ctx)
	if err != nil {
		return err
	}
	return c.edit(ctx, store.Editor, "fleet.delete", name, func(setup *store.Setup) error {
		i, err := c.fleetToEdit(setup, name)
		if err != nil {
			return err
		}
		before := slices.Clone(setup.Fleets)
		setup.Fleets = slices.Delete(setup.Fleets, i, i+1)
		return o.releaseRemoved(setup, before)
	})
}
