package manage

import (
	"cmp"
	"context"
	"slices"
	"time"

	"ajar/fleet"
	"ajar/internal/refusal"
	"ajar/store"
)

// Usage is how much of its quota an organisation uses. The operator's file uses none.
type Usage struct{ Fleets, Doors int }

// UsageOf counts doors as far as they can be known without DNS: one for each endpoint and
// family, and two exchangers for each mx: target. Probers bound the rest.
func UsageOf(fleets []store.Fleet) (usage Usage) {
	for _, f := range fleets {
		if f.FromFile {
			continue
		}
		usage.Fleets++
		endpoints, _ := f.Fleet.Endpoints() // the fleet has been checked
		for _, e := range endpoints {
			families := cmp.Or(len(f.Fleet.IP), 2)
			if usage.Doors += families; e.MX {
				usage.Doors += families
			}
		}
	}
	return usage
}

// checkQuota refuses only what an edit makes worse, so that an organisation whose quota
// was lowered can still work its way back under it.
func checkQuota(quota store.Quota, before, after []store.Fleet) error {
	was, is := UsageOf(before), UsageOf(after)
	switch {
	case is.Fleets > max(quota.Fleets, was.Fleets):
		return refusal.Forbidden("That would make %s, and the quota is %d.", fleet.Count(is.Fleets, "fleet"), quota.Fleets)
	case is.Doors > max(quota.Doors, was.Doors):
		return refusal.Forbidden("That would make about %s, and the quota is %d.", fleet.Count(is.Doors, "door"), quota.Doors)
	}
	for _, f := range after {
		if f.FromFile || f.Fleet.Timer != nil || f.Fleet.Interval >= quota.Interval {
			continue
		}
		if !slices.ContainsFunc(before, func(old store.Fleet) bool { return old.Fleet == f.Fleet }) {
			return refusal.Forbidden("The interval of %s is shorter than the quota allows, which is %s.", f.Fleet.Name, fleet.Lasting(quota.Interval))
		}
	}
	return nil
}

// SetQuota changes those parts of an organisation's quota that are not zero, and returns the
// result. It is the operator's to call, which no role in the organisation shows.
func (o *Office) SetQuota(ctx context.Context, org store.OrgID, quota store.Quota) (result store.Quota, err error) {
	if quota.Fleets < 0 || quota.Doors < 0 || quota.Interval != 0 && quota.Interval < time.Second {
		return result, refusal.Invalid("Quotas are positive, and the shortest interval is at least 1s.")
	}
	err = o.Desk(org, "operator", store.Owner).edit(ctx, store.Owner, "quota.set", "", func(setup *store.Setup) error {
		old := setup.Quota
		result = store.Quota{Fleets: cmp.Or(quota.Fleets, old.Fleets), Doors: cmp.Or(quota.Doors, old.Doors), Interval: cmp.Or(quota.Interval, old.Interval)}
		setup.Quota = result
		return nil
	})
	return result, err
}
