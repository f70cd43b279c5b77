package release

import (
	"slices"
	"testing"

	"ajar/fleet"
	"ajar/store"
)

func TestANewDestinationHearsOfTheAlarmsThatTheReleaseRaised(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db *store.Store) {
		added := fleet.Destination{
			Channel: fleet.Webhook,
			Address: "http://added.test/",
			Events:  []string{"fleet.down"},
		}
		var heard []string
		for _, org := range must(db.Orgs(t.Context())) {
			check(t, db.Edit(t.Context(), org.ID, fleet.At(keys.StoppedAt), func(setup *store.Setup) error {
				setup.Destinations = append(setup.Destinations, added)
				return nil
			}))
			for _, d := range must(db.Deliveries(t.Context(), org.ID, 0, 1000)) {
				if d.Destination == added.Key() {
					heard = append(heard, d.Event.Data.Fleet)
				}
			}
		}
		slices.Sort(heard)
		if !slices.Equal(heard, []string{"checkout", "late"}) {
			t.Errorf("it hears that %v are down", heard)
		}
	})
}
