package dashboard

import (
	"errors"
	"strconv"
	"time"

	"ajar/config"
	"ajar/fleet"
	"ajar/internal/xslices"
	"ajar/manage"
	"ajar/web/view"
)

// inputTimeLayout is that of a datetime-local field.
const inputTimeLayout = "2006-01-02T15:04"

func showMaintenance(r *request) error {
	all, err := r.caller.Maintenance(r.ctx)
	if err != nil {
		return err
	}
	shown, p := pageOf(r, all)
	return r.show(screen{title: "Maintenance", section: "/maintenance"}, maintenancePage(r, shown, p))
}

func showWindow(r *request) error {
	w, err := r.caller.Window(r.ctx, r.Param("id"))
	if err != nil {
		return err
	}
	return r.show(screen{title: "Change maintenance", section: "/maintenance"}, windowPage(r, w))
}

func (r *request) windowScope(w manage.Window) string {
	titles := make([]string, len(w.Fleets))
	for i, name := range w.Fleets {
		titles[i] = name
		if f, err := r.org.Fleet(name); err == nil {
			titles[i] = titleOf(f.Config)
		}
	}
	if len(w.Hosts) == 0 {
		return "All of " + fleet.List(titles)
	}
	hosts := "Hosts "
	if len(w.Hosts) == 1 {
		hosts = "Host "
	}
	return hosts + fleet.List(w.Hosts) + " of " + fleet.List(titles)
}

// windowForm is what was posted, and the zone that it was written in.
type windowForm struct {
	manage.NewWindow
	zone *time.Location
}

func (r *request) windowForm() (form windowForm, err error) {
	if err := r.readOrg(); err != nil {
		return form, err
	}
	form.Fleets = r.words("fleet")
	form.Hosts = r.words("hosts")
	form.Title = r.text("title")
	form.Length, err = config.ParseDuration(r.text("length"))
	if err != nil {
		return form, fieldError("length", err.Error())
	}
	form.zone, err = config.ParseZone(r.text("zone"), r.org.Live.Site.Location())
	if err != nil {
		return form, fieldError("zone", err.Error())
	}
	if r.text("start") == "" {
		return form, nil
	}
	form.Start, err = config.ParseStart(r.text("start"), form.zone)
	if err != nil {
		return form, fieldError("start", err.Error())
	}
	return form, nil
}

func startMaintenance(r *request) error {
	form, err := r.windowForm()
	if err != nil {
		return err
	}
	w, err := r.caller.ScheduleMaintenance(r.ctx, form.NewWindow)
	return r.windowSaved(w, form.zone, err)
}

func changeWindow(r *request) error {
	form, err := r.windowForm()
	if err != nil {
		return err
	}
	change := manage.WindowChange{Title: &form.Title, Start: form.Start, Length: &form.Length}
	// The form of a window that has begun has no scope.
	if r.posted.Has("hosts") {
		if len(form.Fleets)+len(form.Hosts) == 0 {
			return fieldError("fleet", "choose at least one")
		}
		change.Fleets = form.Fleets
		change.Hosts = xslices.NonNil(form.Hosts)
	}
	w, err := r.caller.ChangeMaintenance(r.ctx, r.Param("id"), change)
	return r.windowSaved(w, form.zone, err)
}

// windowSaved says how the times were understood.
func (r *request) windowSaved(w manage.Window, zone *time.Location, err error) error {
	if errors.Is(err, manage.ErrBadStart) {
		return fieldError("start", "give a date and time that is yet to come")
	}
	if err != nil {
		return err
	}
	const layout = "Mon 2 Jan 2006, 15:04"
	message := "The maintenance is under way until " + view.Clock(w.End, zone, layout) + "."
	if w.Start > r.now() {
		message = "The maintenance is scheduled for " + view.Clock(w.Start, zone, layout) +
			", and is announced from now."
	}
	return r.flash(r.link("/maintenance"), message)
}

func cancelWindow(r *request) error {
	w, err := r.caller.CancelMaintenance(r.ctx, r.Param("id"))
	if err != nil {
		return err
	}
	if w.Start > r.now() {
		return r.flash(r.link("/maintenance"), "The maintenance is cancelled.")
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
