package manage

import (
	"context"
	"errors"
	"slices"

	"ajar/config"
	"ajar/fleet"
	"ajar/fleet/snapshot"
	"ajar/internal/refusal"
	"ajar/internal/xslices"
	"ajar/store"
)

// PageComponent is a component, and the page that has it.
type PageComponent struct {
	fleet.Component
	Page Page
}

// ComponentsOf lists the components of any page that the fleet with that name is behind.
func (o Overview) ComponentsOf(name string) (found []PageComponent) {
	for _, page := range o.Pages {
		for _, component := range page.Site.ComponentsOf(name) {
			found = append(found, PageComponent{Component: component, Page: page})
		}
	}
	return found
}

func (c Caller) compileSite(ctx context.Context, slug string, spec config.SiteSpec) (site fleet.Site, err error) {
	var names []string
	if len(spec.Components) > 0 {
		names, err = c.namesForComponents(ctx, slug)
		if err != nil {
			return site, err
		}
	}
	site, err = config.CompileSite(spec, names...)
	if err != nil {
		return site, refusal.Invalid("%w", err)
	}
	return site, nil
}

// namesForComponents has the organisation's fleets, and any lost ones that the page names already.
func (c Caller) namesForComponents(ctx context.Context, slug string) ([]string, error) {
	o, err := c.Overview(ctx)
	if err != nil {
		return nil, err
	}
	stored, _ := o.Page(slug) // a new one names none
	names := stored.Site.ComponentFleets()
	for _, f := range o.stored {
		names = append(names, f.Fleet.Name)
	}
	return xslices.Set(names), nil
}

// PreviewPage returns what customer.NewPage needs to show a page as it would be with those settings. It saves nothing.
func (c Caller) PreviewPage(ctx context.Context, slug string, spec config.SiteSpec) (*snapshot.Page, error) {
	if err := c.need(store.Editor); err != nil {
		return nil, err
	}
	site, err := c.compileSite(ctx, slug, spec)
	if err != nil {
		return nil, err
	}
	return c.Live.Preview(ctx, c.Org, store.Page{Slug: slug, Site: site})
}

// ErrShowsDoors is in the refusal of an edit that needs PageEdit.ShowDoors.
var ErrShowsDoors = errors.New("with no components it would show anybody your fleets' names, hosts and addresses")

// keepFleetsHidden refuses an edit after which a page that hid its fleets behind components shows them to anybody.
func keepFleetsHidden(before, after store.Page, advice string) error {
	if before.Site.ForCustomers() && !after.Site.ForCustomers() && !after.Private {
		return refusal.Conflict("The page %s is public, and %w. %s", after.Slug, ErrShowsDoors, advice)
	}
	return nil
}

// releaseRemoved takes the fleets that an edit removes out of their components, which keep their past.
// It refuses if that would turn a component green.
func (o Overview) releaseRemoved(setup *store.Setup, before []store.FleetRecord) error {
	had := byName(before)
	has := byName(setup.Fleets)
	isRemoved := func(name string) bool { return had[name].Fleet != nil && has[name].Fleet == nil }
	for i, page := range setup.Pages {
		components := slices.Clone(page.Site.Components)
		for j, component := range components {
			components[j].Fleets = fleet.Without(component.Fleets, isRemoved)
			for _, name := range component.Fleets {
				if !isRemoved(name) {
					continue
				}
				if err := o.checkRelease(name, components[j], page.Slug); err != nil {
					return err
				}
			}
		}
		setup.Pages[i].Site.Components = components
	}
	return nil
}

// checkRelease takes the component as it is without the fleet.
func (o Overview) checkRelease(name string, rest fleet.Component, slug string) error {
	if len(rest.Fleets) == 0 {
		return refusal.Conflict("Without fleet %s, nothing would measure the component %s of the page %s. "+
			"First give the component another fleet, or remove it. It keeps this one's history.", name, rest.Name, slug)
	}
	f, err := o.Fleet(name)
	if err == nil && f.Paused == 0 && f.ShownState() == fleet.Down && !rest.NeedAny {
		return refusal.Conflict("Fleet %s is down, and so is the component %s of the page %s, which removing it "+
			"would turn green. If customers no longer need the fleet, pause it first.", name, rest.Name, slug)
	}
	return nil
}
