package manage

import (
	"context"
	"slices"
	"strconv"

	"ajar/config"
	"ajar/fleet"
	"ajar/fleet/snapshot"
	"ajar/store"
)

// Overview is an organisation as its members may see it, with no stored secret.
type Overview struct {
	ID    store.OrgID
	Slug  string
	Name  string
	Quota store.Quota
	// Live has every fleet and incident. Its fleets' Config holds secrets; show a FleetDetail's Shown instead.
	Live         *snapshot.Page
	Fleets       []FleetDetail
	Pages        []Page
	Destinations []Destination
	// Regions are those that its fleets can use, without their token hashes.
	Regions []store.Region

	stored []store.FleetRecord
}

// FleetDetail is a fleet or a timer, and how it is doing.
type FleetDetail struct {
	*snapshot.FleetStatus
	Revision int64
	// FromFile makes it read-only.
	FromFile bool
	// Windows are those started by hand, past ones too.
	Windows fleet.Windows
	// Ping is a timer's token. Whoever has it can check in, so viewers do not get it.
	Ping string

	// Advice is about its settings, or is empty.
	Advice string

	stored store.FleetRecord
	// zone is the main page's.
	zone string
}

// Scope is that of the apply that looks after the fleet, or empty if none does.
func (f FleetDetail) Scope() string { return ShownScope(f.stored.Scope, f.FromFile) }

// ShownScope returns a stored scope if it names an apply, and is otherwise empty.
func ShownScope(scope string, fromFile bool) string {
	if fromFile || scope == store.Unclaimed {
		return ""
	}
	return scope
}

// Version is for Caller.Expecting.
func (f FleetDetail) Version() string { return fleetVersion(f.stored, f.zone) }

// Shown is the fleet as it was written, with its secrets hidden.
func (f FleetDetail) Shown() config.Spec { return shown(f.stored, f.zone) }

// Usage is how much of the quota is used.
func (o Overview) Usage() Usage { return UsageOf(o.stored) }

// PublicOn lists the public pages that show the fleet with that name, or would if it were added.
func (o Overview) PublicOn(name string) []Page {
	f := &fleet.Fleet{Name: name}
	if i := slices.IndexFunc(o.Fleets, func(f FleetDetail) bool { return f.Config.Name == name }); i >= 0 {
		f = o.Fleets[i].Config
	}
	return o.Publishing(f)
}

// Publishing is PublicOn for a fleet that is at hand.
func (o Overview) Publishing(f *fleet.Fleet) []Page {
	return fleet.Without(o.Pages, func(p Page) bool { return !p.Publishes(f) })
}

// Fleet returns the fleet that has that name, or had it last.
func (o Overview) Fleet(name string) (FleetDetail, error) {
	if i := slices.IndexFunc(o.Fleets, func(f FleetDetail) bool { return f.AnswersTo(name) }); i >= 0 {
		return o.Fleets[i], nil
	}
	_, err := findFleet(o.stored, name)
	return FleetDetail{}, err
}

// UnusedName returns name, with a number after it if a fleet answers to that name already.
func (o Overview) UnusedName(name string) string {
	unused := name
	for n := 2; slices.ContainsFunc(o.Fleets, func(f FleetDetail) bool { return f.AnswersTo(unused) }); n++ {
		unused = name + "-" + strconv.Itoa(n)
	}
	return unused
}

// Page returns the status page that has, or had, that slug.
func (o Overview) Page(slug string) (Page, error) {
	if i := slices.IndexFunc(o.Pages, func(p Page) bool { return p.AnswersAt(slug) }); i >= 0 {
		return o.Pages[i], nil
	}
	return Page{}, errNoPage
}

// Overview reads the organisation, with every edit made so far. It costs the database one small query.
func (c Caller) Overview(ctx context.Context) (Overview, error) {
	if err := c.need(store.Viewer); err != nil {
		return Overview{}, err
	}
	all, err := c.Live.Overview(ctx, c.Org)
	if err != nil {
		return Overview{}, orMissing(err, "organisation")
	}
	o := Overview{
		ID:     all.ID,
		Slug:   all.Slug,
		Name:   all.Name,
		Quota:  all.Quota,
		Live:   all.Live,
		Fleets: make([]FleetDetail, len(all.Fleets)),
		stored: all.Fleets,
	}
	for i, f := range all.Fleets {
		o.Fleets[i] = FleetDetail{
			FleetStatus: all.Live.Fleets[i], Revision: f.Number, FromFile: f.FromFile, Windows: f.Windows,
			stored: f, zone: all.Live.Site.Zone,
		}
		o.Fleets[i].Advice = all.Advice[i]
		if c.Role >= store.Editor {
			o.Fleets[i].Ping = f.Ping
		}
	}
	for _, page := range all.Pages {
		o.Pages = append(o.Pages, Page{Page: page, URL: page.Address(c.Live.URL), Main: page.Slug == all.Slug})
	}
	for _, to := range all.Destinations {
		o.Destinations = append(o.Destinations, showDestination(to))
	}
	for _, region := range all.Regions {
		region.TokenHash = ""
		o.Regions = append(o.Regions, region)
	}
	return o, nil
}

func (c Caller) liveFleet(ctx context.Context, name string) (FleetDetail, error) {
	o, err := c.Overview(ctx)
	if err != nil {
		return FleetDetail{}, err
	}
	return o.Fleet(name)
}

// Audit lists the audit log, newest first, from before the entry with that id if it is not zero.
func (c Caller) Audit(ctx context.Context, before int64, limit int) ([]store.AuditEntry, error) {
	if err := c.need(store.Owner); err != nil {
		return nil, err
	}
	return c.Store.Audit(ctx, c.Org, before, limit)
}
