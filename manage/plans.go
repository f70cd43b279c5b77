package manage

import (
	"context"
	"slices"

	"ajar/config"
	"ajar/internal/refusal"
)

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
