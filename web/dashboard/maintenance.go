package dashboard

import (
	"cmp"
	"errors"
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
	// plan is nil for a window that was started by hand. index is the plan's place in the fleet's settings.
	plan  *fleet.Maintenance
	index int
}

func showMaintenance(r *request) error {
	var all []window
	for _, f := range r.org.Fleets {
		all = append(all, windowsOf(f, r.now())...)
	}
	horizon := r.now().Add(planHorizon)
	slices.SortStableFunc(all, func(a, b window) int {
		return cmp.Compare(cmp.Or(a.Start, horizon), cmp.Or(b.Start, horizon))
	})
	shown, p := pageOf(r, all)
	return r.show(screen{title: "Maintenance", section: "/maintenance"}, maintenancePage(r, shown, p))
}

func windowsOf(f manage.FleetDetail, now fleet.Instant) (windows []window) {
	for _, started := range f.Windows {
		if started.End > now {
			windows = append(windows, window{Window: started, of: f})
		}
	}
	for i, plan := range f.Config.Maintenance {
		w := window{Window: fleet.Window{Title: plan.Title, Hosts: plan.Hosts}, of: f, plan: &plan, index: i}
		if plan.Cron == "" {
			w.Start = plan.Start
			w.End = plan.Start.Add(plan.Duration)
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

func startMaintenance(r *request) error {
	length, err := config.ParseDuration(r.text("length"))
	if err != nil {
		return fieldError("length", err.Error())
	}
	if r.text("start") != "" {
		return planMaintenance(r)
	}
	scope := manage.MaintenanceScope{Fleet: r.text("fleet"), Hosts: r.words("hosts")}
	if _, err := r.caller.StartMaintenance(r.ctx, scope, r.text("title"), length); err != nil {
		return err
	}
	return r.flash(r.link("/maintenance"), "Maintenance has started.")
}

// planMaintenance takes a form that gives a start.
func planMaintenance(r *request) error {
	err := r.caller.PlanMaintenance(r.ctx, r.text("fleet"), config.WindowSpec{
		Title:    r.text("title"),
		Start:    strings.Replace(r.text("start"), "T", " ", 1),
		Duration: config.Duration(r.text("length")),
		Hosts:    r.words("hosts"),
	})
	if errors.Is(err, manage.ErrBadStart) {
		return fieldError("start", "give a date and time that is yet to come, or leave it empty to start now")
	}
	if err != nil {
		return err
	}
	return r.flash(r.link("/maintenance"), "The maintenance is planned. Status pages announce it from a week before.")
}

func endMaintenance(r *request) error {
	if err := r.readOrg(); err != nil {
		return err
	}
	if _, err := r.fleet(); err != nil {
		return err
	}
	start, err := strconv.ParseInt(r.text("began"), 10, 64)
	if err != nil {
		return refusal.Invalid("That form does not say which maintenance to end. Choose it again below.")
	}
	if err := r.caller.EndWindow(r.ctx, r.Param("fleet"), fleet.Instant(start), r.words("hosts")); err != nil {
		return err
	}
	return r.flash(r.link("/maintenance"), "The maintenance has ended.")
}

func cancelPlan(r *request) error {
	index, err := strconv.Atoi(r.text("place"))
	if err != nil {
		index = -1 // which no plan has
	}
	if err := r.versionedCaller().CancelPlan(r.ctx, r.Param("fleet"), index); err != nil {
		return err
	}
	return r.flash(r.link("/maintenance"), "That maintenance is no longer planned.")
}
