package manage

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"ajar/client"
	"ajar/config"
	"ajar/config/importer"
	"ajar/fleet"
	"ajar/internal/refusal"
	"ajar/internal/xslices"
	"ajar/store"
)

// Move is what importing an upload does.
type Move struct {
	Plan     Plan
	MainPage store.Page
	// Pages are the ones that it adds.
	Pages []store.Page
	client.ImportResult
}

// MoveIn adds an upload's fleets, destinations and page, with all that was imported beside them, in one
// transaction. It changes and removes nothing that the organisation has. Values are those of the file's variables.
func (c Caller) MoveIn(
	ctx context.Context, upload store.Upload, values map[string]string, dryRun bool,
) (move Move, err error) {
	org, err := c.overviewToEdit(ctx)
	if err != nil {
		return move, err
	}
	lookUp := func(name string) (string, bool) { return values[name], values[name] != "" }
	options := config.Options{MaxBytes: c.maxFileBytes(), Regions: org.regionNames(), LookupEnv: lookUp}
	file, err := config.Parse("the file", []byte(upload.File), options)
	if err != nil {
		return move, refusal.Invalid("%w", err)
	}
	usage, err := c.incidentUsage(ctx)
	if err := cmp.Or(err, c.checkRecipients(ctx, file.Alerts...)); err != nil {
		return move, err
	}
	err = c.edit(ctx, store.Editor, "upload.import", upload.Imported.From, func(setup *store.Setup) error {
		before := *setup
		before.Pages = slices.Clone(setup.Pages)
		if err := cmp.Or(addFleets(setup, file), addDestinations(setup, file.Alerts)); err != nil {
			return err
		}
		in := c.newIntake(setup, upload.Imported.From, usage)
		in.DropUpload = true
		err := in.addSite(file, len(before.Fleets) == 0)
		if err := cmp.Or(err, in.take(upload.Imported), checkFleets(setup, before.Fleets)); err != nil {
			return err
		}
		move = Move{Plan: difference(&before, setup), Pages: setup.Pages[len(before.Pages):], ImportResult: in.result}
		c.addWarnings(org, move.Plan, setup.Fleets)
		move.MainPage = setup.Pages[0]
		if dryRun {
			return errDryRun
		}
		return nil
	})
	if errors.Is(err, errDryRun) {
		return move, nil
	}
	return move, err
}

// addFleets passes over one that is there already, as after an earlier import.
func addFleets(setup *store.Setup, file config.File) error {
	stored := byName(setup.Fleets)
	setup.Fleets = slices.Clip(setup.Fleets)
	for _, f := range file.Fleets {
		old, exists := stored[f.Name]
		if exists && !f.Same(old.Fleet) {
			return refusal.Conflict("There is already a different fleet called %s. Rename that one, "+
				"or change the name in the file below.", f.Name)
		}
		if !exists {
			added := store.FleetRecord{Revision: fleet.Revision{Fleet: f}, Spec: file.Specs[f.Name]}
			added.Scope = store.Unclaimed
			setup.Fleets = append(setup.Fleets, added)
		}
	}
	return nil
}

// addDestinations makes one that is there already hear of the new fleets too.
func addDestinations(setup *store.Setup, entries []fleet.Destination) error {
	setup.Destinations = slices.Clone(setup.Destinations)
	for _, entry := range entries {
		entry.Scope = store.Unclaimed
		i := slices.IndexFunc(setup.Destinations, entry.SameAddress)
		switch {
		case i >= 0 && len(setup.Destinations[i].Fleets) == 0:
		case i >= 0 && !setup.Destinations[i].FromFile && len(entry.Fleets) > 0:
			to := &setup.Destinations[i]
			to.Fleets = xslices.Set(slices.Concat(to.Fleets, entry.Fleets))
		case slices.ContainsFunc(setup.Destinations, entry.Clashes):
			return refusal.Conflict("The %s clashes with a destination that is there already. "+
				"Change it, or take it out of the file below.", entry.Label())
		default:
			setup.Destinations = append(setup.Destinations, entry.Joining(setup.Destinations))
		}
	}
	return checkDestinationCount(setup)
}

// addSite gives a new organisation's main page the file's settings. Any other keeps its own,
// and gets a further page if the file has components.
func (in *intake) addSite(file config.File, isNew bool) error {
	main := &in.setup.Pages[0]
	if isNew && !main.FromFile && !main.Site.ForCustomers() {
		settings := settingsOf(main.Site)
		wanted := settingsOf(file.Site)
		for key := range settingsOf(file.Spec.SiteSpec) {
			settings[key] = wanted[key]
		}
		return setSettings(&main.Site, settings)
	}
	hasAll := func(p store.Page) bool {
		lacks := func(c fleet.Component) bool { return !p.Site.HasComponent(c.Name) }
		return !slices.ContainsFunc(file.Site.Components, lacks)
	}
	if i := slices.IndexFunc(in.setup.Pages, hasAll); i >= 0 {
		in.audience = i
		return nil
	}
	in.audience = len(in.setup.Pages)
	in.result.Pages++
	return in.appendPage(importer.Key(in.from), file.Site, true)
}
