package manage

import (
	"cmp"
	"context"
	"slices"
	"time"

	"ajar/fleet"
	"ajar/internal/refusal"
	"ajar/internal/xslices"
	"ajar/store"
)

// WindowChange is an edit of a window. What is nil or zero stays as it is.
type WindowChange struct {
	Fleets []string
	// Hosts is empty, and not nil, to take in the whole of each fleet.
	Hosts  []string
	Title  *string
	Start  fleet.Instant
	Length *time.Duration
}

func (change WindowChange) appliedTo(w Window) NewWindow {
	wanted := NewWindow{
		MaintenanceScope: MaintenanceScope{Fleets: w.Fleets, Hosts: w.Hosts},
		Title:            *cmp.Or(change.Title, &w.Title),
		Start:            cmp.Or(change.Start, w.Start),
		Length:           *cmp.Or(change.Length, new(w.End.Sub(w.Start))),
	}
	if len(change.Fleets) > 0 {
		wanted.Fleets = change.Fleets
	}
	if change.Hosts != nil {
		wanted.Hosts = change.Hosts
	}
	return wanted
}

// ChangeMaintenance edits a window. Once it has begun, only its title and its length can change.
func (c Caller) ChangeMaintenance(ctx context.Context, id string, change WindowChange) (changed Window, err error) {
	err = c.editWindow(ctx, "maintenance.change", id, func(setup *store.Setup, old Window, now fleet.Instant) error {
		wanted := change.appliedTo(old)
		if old.Start <= now {
			changed, err = changeBegun(setup, old, wanted, now)
			return err
		}
		cancelWindow(setup, id, now)
		changed, err = addWindow(setup, wanted, fleet.Window{ID: id, Added: old.Added, Edited: now}, now)
		return err
	})
	return changed, err
}

func changeBegun(setup *store.Setup, w Window, wanted NewWindow, now fleet.Instant) (Window, error) {
	if wanted.Start != w.Start || !sameSet(wanted.Fleets, w.Fleets) || !sameSet(wanted.Hosts, w.Hosts) {
		return w, refusal.Conflict("That maintenance has begun, so only its title and its length can change. " +
			"End it, and schedule another.")
	}
	if err := cmp.Or(checkTitle(wanted.Title), checkLength(w.Window, wanted.Length)); err != nil {
		return w, err
	}
	w.Title = wanted.Title
	w.End = w.Start.Add(wanted.Length)
	if w.End <= now {
		return w, refusal.Invalid("That maintenance has lasted %s already. Give a longer length, or end it now.",
			fleet.FormatDuration(now.Sub(w.Start)))
	}
	updateWindow(setup, w.ID, now, func(own *fleet.Window) {
		own.Title = w.Title
		own.End = w.End
		own.Edited = now
	})
	return w, nil
}

func sameSet(a, b []string) bool { return slices.Equal(xslices.Set(a), xslices.Set(b)) }

// CancelMaintenance removes a window that has yet to begin, or ends now one that has. It returns it as it was.
func (c Caller) CancelMaintenance(ctx context.Context, id string) (cancelled Window, err error) {
	err = c.editWindow(ctx, "maintenance.cancel", id, func(setup *store.Setup, old Window, now fleet.Instant) error {
		cancelled = old
		cancelWindow(setup, id, now)
		return nil
	})
	return cancelled, err
}

func cancelWindow(setup *store.Setup, id string, now fleet.Instant) {
	updateWindow(setup, id, now, func(own *fleet.Window) { own.End = now })
}

// updateWindow changes each fleet's part of a window that has not ended, and drops those left with no time.
func updateWindow(setup *store.Setup, id string, now fleet.Instant, update func(*fleet.Window)) {
	isOwn := func(w fleet.Window) bool { return w.End > now && w.HandID() == id }
	for i, f := range setup.Fleets {
		if !slices.ContainsFunc(f.Windows, isOwn) {
			continue
		}
		windows := slices.Clone(f.Windows)
		for j := range windows {
			if isOwn(windows[j]) {
				update(&windows[j])
			}
		}
		setup.Fleets[i].Windows = slices.DeleteFunc(windows, func(w fleet.Window) bool { return w.End <= w.Start })
	}
}

func (c Caller) editWindow(
	ctx context.Context, action, id string, edit func(*store.Setup, Window, fleet.Instant) error,
) error {
	if err := c.need(store.Editor); err != nil {
		return err
	}
	// It is read first so that the audit log can name it, since nothing else will once it is gone.
	seen, err := c.Window(ctx, id)
	if err != nil {
		return err
	}
	scope := MaintenanceScope{Fleets: seen.Fleets, Hosts: seen.Hosts}
	subject := scope.subject() + " at " + fleet.FormatTime(seen.Start.Time())
	return c.edit(ctx, store.Editor, action, subject, func(setup *store.Setup) error {
		now := c.now()
		old, err := findWindow(setup.Fleets, id, now)
		if err != nil {
			return err
		}
		return edit(setup, old, now)
	})
}
