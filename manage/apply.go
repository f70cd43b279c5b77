package manage

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"

	"ajar/config"
	"ajar/fleet"
	"ajar/internal/refusal"
	"ajar/store"
)

// DefaultScope is that of a file which is applied under no name.
const DefaultScope = "default"

// ApplyOptions say how a file is applied.
type ApplyOptions struct {
	// Scope names the file. An apply changes and removes only what was applied under the same name.
	Scope string
	// Adopt takes what the file names into the scope, from whoever has it.
	Adopt  bool
	DryRun bool
}

// Plan is how an organisation differed from a file.
type Plan []Change

// Version is for Caller.Expecting, so that an apply makes only the changes that a dry run showed.
func (p Plan) Version() string {
	encoded, _ := json.Marshal(p) // a change holds nothing that JSON cannot
	return versionOf(encoded)
}

// maxFileBytes is lower for tenants, since hostile YAML costs far more than its size.
func (c Caller) maxFileBytes() int {
	if c.Org == store.Operator {
		return config.MaxBytes
	}
	return config.MaxTenantBytes + config.MaxSiteBytes
}

var (
	scopeForm = regexp.MustCompile(`^\w[\w.-]{0,63}$`)
	errDryRun = errors.New("a dry run")
	// A dry run says whether a secret differs, so it would let a viewer test guesses.
	errApplyAsViewer = refusal.Forbidden("This token may only read, and even a dry run takes the editor role, " +
		"since it compares secrets. Make an editor's token in the dashboard, or check the file with `ajar validate`.")
)

// Apply makes a scope's fleets, timers, destinations and settings of the main page match a whole
// file, in YAML or JSON. It leaves alone what people, other scopes and the operator's file have made.
func (c Caller) Apply(ctx context.Context, file []byte, o ApplyOptions) (Plan, error) {
	if c.Role < store.Editor {
		return nil, errApplyAsViewer
	}
	org, err := c.Overview(ctx)
	if err != nil {
		return nil, err
	}
	o.Scope = cmp.Or(o.Scope, DefaultScope)
	if !scopeForm.MatchString(o.Scope) {
		return nil, refusal.Invalid("A scope's name has up to 64 letters, digits, `_`, `.` and `-`, " +
			"and starts with neither of the last two.")
	}
	compiled, err := precompile(org.stored, func(stored findStored) (config.File, error) {
		options := config.Options{MaxBytes: c.maxFileBytes(), Regions: org.regionNames(), Stored: stored}
		options.Partial = true
		options.Others = outsideScope(org.stored, o.Scope)
		return config.Parse("the file", file, options)
	})
	if err != nil {
		return nil, err
	}
	if err := c.checkRecipients(ctx, compiled.result.Alerts...); err != nil {
		return nil, err
	}
	subject := fleet.Count(len(compiled.result.Fleets), "fleet") + " in scope " + o.Scope
	var plan Plan
	err = c.edit(ctx, store.Editor, "file.apply", subject, func(setup *store.Setup) error {
		if err := compiled.refresh(setup.Fleets); err != nil {
			return err
		}
		a := applier{ApplyOptions: o, file: compiled.result}
		before := *setup
		before.Pages = slices.Clone(setup.Pages)
		before.Destinations = slices.Clone(setup.Destinations)
		if err := a.applyRenames(setup); err != nil {
			return err
		}
		if err := cmp.Or(a.applyFleets(setup), a.applyDestinations(setup), a.applySite(&setup.Pages[0])); err != nil {
			return err
		}
		const advice = "Keep a component in the file, or first make the page private."
		hidden := keepFleetsHidden(before.Pages[0], setup.Pages[0], advice)
		if err := cmp.Or(hidden, org.releaseRemoved(setup, before.Fleets)); err != nil {
			return err
		}
		// A dry run ends before the checks that follow every edit.
		if err := cmp.Or(checkDestinationCount(setup), checkFleets(setup, before.Fleets)); err != nil {
			return err
		}
		plan = difference(&before, setup)
		c.addWarnings(org, plan, setup.Fleets)
		if err := c.checkVersion("the organisation", plan.Version()); err != nil {
			return err
		}
		if o.DryRun || len(plan) == 0 {
			return errDryRun
		}
		return nil
	})
	if err != nil && !errors.Is(err, errDryRun) {
		return nil, err
	}
	return plan, nil
}
