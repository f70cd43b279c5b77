package manage

import (
	"context"
	"slices"
	"time"

	"ajar/config"
	"ajar/fleet"
	"ajar/internal/refusal"
)

// ErrBadStart refuses planned maintenance whose start is past, or is no date and time.
var ErrBadStart = refusal.Invalid("Planned maintenance starts at a date and time that is yet to come.")

// PlanMaintenance adds one future window to a fleet's settings. Its start is written like
// "2027-01-31 22:00", in the main page's zone.
func (c Caller) PlanMaintenance(ctx context.Context, fleetName string, window config.WindowSpec) error {
	f, err := c.liveFleet(ctx, fleetName)
	if err != nil {
		return err
	}
	start, err := time.ParseInLocation("2006-01-02 15:04", window.Start, fleet.Site{Zone: f.zone}.Location())
	// A start has no seconds, so the current minute counts as yet to come.
	if err != nil || fleet.At(start) < c.now().Add(-time.Minute) {
		return ErrBadStart
	}
	spec := f.Shown()
	spec.Maintenance = append(spec.Maintenance, window)
	_, err = c.Expecting(f.Version()).PutFleet(ctx, fleetName, config.Value(spec))
	return err
}

// CancelPlan removes the maintenance at that index in a fleet's settings.
func (c Caller) CancelPlan(ctx context.Context, fleetName string, index int) error {
	f, err := c.liveFleet(ctx, fleetName)
	if err != nil {
		return err
	}
	spec := f.Shown()
	if index < 0 || index >= len(spec.Maintenance) {
		return refusal.NotFound("There is no such maintenance.")
	}
	spec.Maintenance = slices.Delete(spec.Maintenance, index, index+1)
	_, err = c.PutFleet(ctx, fleetName, config.Value(spec))
	return err
}

func (c Caller) liveFleet(ctx context.Context, name string) (FleetDetail, error) {
	o, err := c.Overview(ctx)
	if err != nil {
		return FleetDetail{}, err
	}
	return o.Fleet(name)
}
