package dashboard

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"ajar/config"
	"ajar/fleet"
	"ajar/internal/refusal"
	"ajar/manage"
)

// planHorizon is how far ahead a schedule's next window is looked for.
const planHorizon = 35 * fleet.Day

// window is maintenance that is under way or to come.
type window struct {
	// Window is the current or next one. It has no Start if a schedule has none soon.
	fleet.Window
	of manage.FleetDetail
	// plan is nil for one started by hand, and place is then its place among those.
	plan  *fleet.Maintenance
	place int
}

func showMaintenance(v *visit) error {
	var all []window
	for _, f := range v.org.Fleets {
		all = append(all, windowsOf(f, v.now())...)
	}
	slices.SortStableFunc(all, func(a, b window) int {
		return cmp.Compare(cmp.Or(a.Start, v.now().Add(planHorizon)), cmp.Or(b.Start, v.now().Add(planHorizon)))
	})
	shown, p := pageOf(v, all)
	return v.show(screen{title: "Maintenance", section: "/maintenance"}, maintenancePage(v, shown, p))
}

func windowsOf(f manage.FleetDetail, now fleet.Instant) (windows []window) {
	for i, started := range f.Windows {
		if started.End > now {
			windows = append(windows, window{Window: started, of: f, place: i})
		}
	}
	for i, plan := range f.Config.Maintenance {
		w := window{Window: fleet.Window{Title: plan.Title, Hosts: plan.Hosts}, of: f, plan: &plan, place: i}
		if plan.Cron == "" {
			w.Start, w.End = plan.Start, plan.Start.Add(plan.Duration)
		} else if coming := nextWindows(plan, now); len(coming) > 0 {
			w.Window = coming[0]
		}
		if w.End > now || plan.Cron != "" {
			windows = append(windows, w)
		}
	}
	return windows
}

// nextWindows looks a little way ahead first, since a schedule may run every minute.
func nextWindows(plan fleet.Maintenance, now fleet.Instant) (coming fleet.Windows) {
	alone := fleet.Fleet{Maintenance: []fleet.Maintenance{plan}}
	for _, ahead := range []time.Duration{time.Hour, fleet.Day, planHorizon} {
		coming = alone.Windows(now, now.Add(ahead))
		if len(coming) > 0 {
			break
		}
	}
	return coming
}

func (w window) scope() string {
	if len(w.Hosts) == 0 {
		return "All of " + titleOf(w.of.Config)
	}
	return fleet.List(w.Hosts) + " of " + titleOf(w.of.Config)
}

func startMaintenance(v *visit) error {
	length, err := config.ParseDuration(v.text("length"))
	if err != nil {
		return mistake("length", err.Error())
	}
	scope := manage.MaintenanceScope{Fleet: v.text("fleet"), Hosts: v.words("hosts")}
	if v.text("start") != "" {
		return v.plan(scope)
	}
	if _, err := v.caller.StartMaintenance(v.ctx, scope, v.text("title"), length); err != nil {
		return err
	}
	return v.done(v.link("/maintenance"), "Maintenance has started.")
}

// plan adds a window to the fleet's own settings, as its YAML would.
func (v *visit) plan(scope manage.MaintenanceScope) error {
	if err := v.readOrg(); err != nil {
		return err
	}
	f, err := v.org.Fleet(scope.Fleet)
	if err != nil {
		return err
	}
	start, err := time.ParseInLocation("2006-01-02T15:04", v.text("start"), v.org.Live.Site.Location())
	if err != nil || fleet.At(start) < v.now().Add(-time.Minute) {
		return mistake("start", "give a date and time that is yet to come, or leave it empty to start now")
	}
	spec := f.Shown()
	spec.Maintenance = append(spec.Maintenance, config.WindowSpec{
		Title: v.text("title"), Start: strings.Replace(v.text("start"), "T", " ", 1), Duration: v.text("length"), Hosts: scope.Hosts,
	})
	if _, err := v.caller.Expecting(f.Version()).PutFleet(v.ctx, scope.Fleet, spec.YAML()); err != nil {
		return err
	}
	return v.done(v.link("/maintenance"), "The maintenance is planned. Status pages announce it from a week before.")
}

func endMaintenance(v *visit) error {
	if err := v.readOrg(); err != nil {
		return err
	}
	if _, err := v.fleet(); err != nil {
		return err
	}
	start, err := strconv.ParseInt(v.text("began"), 10, 64)
	if err != nil {
		return refusal.Invalid("That form does not say which maintenance to end. Choose it again below.")
	}
	if err := v.caller.EndWindow(v.ctx, v.c.Param("fleet"), fleet.Instant(start), v.words("hosts")); err != nil {
		return err
	}
	return v.done(v.link("/maintenance"), "The maintenance has ended.")
}

func cancelPlan(v *visit) error {
	if err := v.readOrg(); err != nil {
		return err
	}
	f, err := v.fleet()
	if err != nil {
		return err
	}
	d := draftOf(f)
	place, err := strconv.Atoi(v.text("place"))
	if err != nil || place < 0 || place >= len(d.spec.Maintenance) {
		return refusal.NotFound("There is no such maintenance.")
	}
	d.spec.Maintenance = slices.Delete(d.spec.Maintenance, place, place+1)
	if _, err := v.guarded().PutFleet(v.ctx, d.name, d.spec.YAML()); err != nil {
		return err
	}
	return v.done(v.link("/maintenance"), "That maintenance is no longer planned.")
}
