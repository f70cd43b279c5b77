package manage

import (
	"context"
	"slices"
	"time"

	"ajar/fleet"
	"ajar/fleet/oncall"
	"ajar/internal/refusal"
	"ajar/internal/xslices"
	"ajar/store"
)

// maxMuteLength keeps a slip of the hand from silencing a fleet for good.
const maxMuteLength = 7 * fleet.Day

// MuteScope is some fleets, by name, or the whole organisation.
type MuteScope struct {
	Fleets []string
	All    bool
}

// Mutes lists those in force, the whole organisation's first.
func (c Caller) Mutes(ctx context.Context) ([]store.Mute, error) {
	if err := c.need(store.Viewer); err != nil {
		return nil, err
	}
	return c.Store.Mutes(ctx, c.Org, c.now())
}

// Mute holds the scope's alerts from now, in place of any mute that it has, and returns the new mutes.
func (c Caller) Mute(ctx context.Context, scope MuteScope, length time.Duration, reason string) ([]store.Mute, error) {
	if err := c.allowEdit(store.Editor); err != nil {
		return nil, err
	}
	switch {
	case scope.All == (len(scope.Fleets) > 0):
		return nil, refusal.Invalid("Either name the fleets to mute, or mute all of the organisation.")
	case length < time.Second || length > maxMuteLength:
		return nil, refusal.Invalid("A mute lasts from 1 s to %s.", fleet.FormatDuration(maxMuteLength))
	case checkTitle(reason) != nil:
		return nil, refusal.Invalid("A reason is one line of UTF-8 text, of at most %d bytes.", MaxTitleBytes)
	}
	mutes, err := c.mutesOf(ctx, scope)
	if err != nil {
		return nil, err
	}
	now := c.now()
	stored := make([]oncall.Mute, len(mutes))
	for i, m := range mutes {
		stored[i] = oncall.Mute{Fleet: m.Fleet, Since: now, Until: now.Add(length), By: c.Actor, Reason: reason}
		mutes[i].Mute = stored[i]
	}
	subject := MutedNames(mutes) + " for " + fleet.FormatDuration(length)
	if reason != "" {
		subject += ": " + reason
	}
	return mutes, orMissing(c.audited("mute.start", subject).Mute(ctx, c.Org, now, stored...), "organisation")
}

// Unmute ends the mutes that were made with that scope, or with an empty scope every one, and returns them.
// Ending nothing is no error, so that a script that outlasted its mute does not fail at its last step.
func (c Caller) Unmute(ctx context.Context, scope MuteScope) ([]store.Mute, error) {
	if err := c.need(store.Editor); err != nil {
		return nil, err
	}
	named, err := c.mutesOf(ctx, scope)
	if err != nil {
		return nil, err
	}
	now := c.now()
	mutes, err := c.Store.Mutes(ctx, c.Org, now)
	fleetOf := func(m store.Mute) fleet.ID { return m.Fleet }
	if ids := xslices.Map(named, fleetOf); len(ids) > 0 {
		mutes = xslices.Filter(mutes, func(m store.Mute) bool { return slices.Contains(ids, m.Fleet) })
	}
	if err != nil || len(mutes) == 0 {
		return nil, err
	}
	for i := range mutes {
		mutes[i].Until = now
	}
	err = c.audited("mute.end", MutedNames(mutes)).Unmute(ctx, c.Org, now, xslices.Map(mutes, fleetOf)...)
	return mutes, orMissing(err, "organisation")
}

// mutesOf returns an empty mute for each part of a scope.
func (c Caller) mutesOf(ctx context.Context, scope MuteScope) (mutes []store.Mute, err error) {
	if scope.All {
		mutes = append(mutes, store.Mute{Mute: oncall.Mute{Fleet: oncall.Everything}})
	}
	if len(scope.Fleets) == 0 {
		return mutes, nil
	}
	fleets, err := c.Store.Fleets(ctx, c.Org)
	if err != nil {
		return nil, err
	}
	for _, name := range xslices.Set(scope.Fleets) {
		f, err := findFleet(fleets, name)
		if err != nil {
			return nil, err
		}
		mutes = append(mutes, store.Mute{Mute: oncall.Mute{Fleet: f.ID}, FleetName: name})
	}
	return mutes, nil
}

// MutedNames says in a few words what some mutes cover.
func MutedNames(mutes []store.Mute) string {
	return fleet.List(xslices.Map(mutes, func(m store.Mute) string {
		if m.Fleet == oncall.Everything {
			return "the whole organisation"
		}
		return m.FleetName
	}))
}
