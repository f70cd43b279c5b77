package manage

import (
	"cmp"
	"context"
	"math/bits"
	"time"

	"github.com/robfig/cron/v3"

	"ajar/fleet"
	"ajar/internal/refusal"
	"ajar/store"
)

// Usage is how much of its quota an organisation uses. The operator's file uses none.
type Usage struct{ Fleets, Doors int }

// UsageOf counts doors as far as they can be known without DNS: one for each endpoint, step and
// family, and two exchangers for each mx: target. Probers bound the rest.
func UsageOf(fleets []store.FleetRecord) (usage Usage) {
	for _, f := range fleets {
		if f.FromFile {
			continue
		}
		usage.Fleets++
		endpoints, _ := f.Fleet.Endpoints() // the fleet has been checked
		for _, e := range endpoints {
			families := cmp.Or(len(f.Fleet.IP), 2)
			usage.Doors += families * e.Target.Requests()
			if e.MX {
				usage.Doors += families
			}
		}
	}
	return usage
}

const raiseQuota = " The operator can raise it with `ajar org quota`."

// checkQuota refuses only what an edit makes worse, so that an organisation whose quota
// was lowered can still work its way back under it.
func checkQuota(quota store.Quota, before, after []store.FleetRecord) error {
	was := UsageOf(before)
	is := UsageOf(after)
	switch {
	case is.Fleets > max(quota.Fleets, was.Fleets):
		return refusal.Forbidden("That would make %s, and the quota is %d."+raiseQuota,
			fleet.Count(is.Fleets, "fleet"), quota.Fleets)
	case is.Doors > max(quota.Doors, was.Doors):
		return refusal.Forbidden("That would make about %s, and the quota is %d."+raiseQuota,
			fleet.Count(is.Doors, "door"), quota.Doors)
	}
	old := byID(before)
	for _, f := range after {
		if f.FromFile || costsTheSame(old[f.ID].Fleet, f.Fleet) {
			continue
		}
		if starts := dailyStarts(f.Fleet); starts > maxDailyStarts {
			return refusal.Forbidden("The maintenance schedules of %s name %d times of day, and the most is %d. "+
				"A schedule gives a window's start, like \"0 4 * * SUN\".",
				f.Fleet.Name, starts, maxDailyStarts)
		}
		if f.Fleet.Timer == nil && f.Fleet.Interval < quota.Interval {
			return refusal.Forbidden("The interval of %s is shorter than the quota allows, which is %s.",
				f.Fleet.Name, fleet.FormatDuration(quota.Interval))
		}
	}
	return nil
}

// costsTheSame reports whether an edit left a fleet alone, but for what renames and pauses change.
// Old is nil for a new one.
func costsTheSame(old, f *fleet.Fleet) bool {
	if old == nil || old == f {
		return old == f
	}
	renamed := *old
	renamed.Name = f.Name
	renamed.Title = f.Title
	renamed.Paused = f.Paused
	renamed.DependsOn = f.DependsOn
	return renamed.Same(f)
}

// maxDailyStarts bounds a fleet's maintenance, since judging and showing a round list its starts for weeks around.
const maxDailyStarts = 100

// dailyStarts adds up the times of day in a fleet's schedules, whichever days they are for.
func dailyStarts(f *fleet.Fleet) (starts int) {
	for _, m := range f.Maintenance {
		schedule, _ := fleet.ParseCron(m.Cron) // a single window has none
		if spec, recurs := schedule.(*cron.SpecSchedule); recurs {
			starts += bits.OnesCount64(spec.Minute&(1<<60-1)) * bits.OnesCount64(spec.Hour&(1<<24-1))
		}
	}
	return starts
}

// SetQuota changes those parts of an organisation's quota that are not zero, and returns the
// result. It is the operator's to call, which no role in the organisation shows.
func (s *Service) SetQuota(ctx context.Context, org store.OrgID, quota store.Quota) (result store.Quota, err error) {
	if quota.Fleets < 0 || quota.Doors < 0 || quota.Subscribers < 0 ||
		quota.Interval != 0 && quota.Interval < time.Second {
		return result, refusal.Invalid("Quotas are positive, and the shortest interval is at least 1s.")
	}
	operator := s.As(org, store.OperatorActor, store.Owner)
	err = operator.edit(ctx, store.Owner, "quota.set", "", func(setup *store.Setup) error {
		old := setup.Quota
		result = store.Quota{
			Fleets:      cmp.Or(quota.Fleets, old.Fleets),
			Doors:       cmp.Or(quota.Doors, old.Doors),
			Interval:    cmp.Or(quota.Interval, old.Interval),
			Subscribers: cmp.Or(quota.Subscribers, old.Subscribers),
		}
		setup.Quota = result
		return nil
	})
	return result, err
}
