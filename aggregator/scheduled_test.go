package aggregator_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/fleet/timeline"
	"ajar/manage"
	ft "ajar/test/fleettest"
)

func (r *rig) schedule(ahead, length time.Duration) manage.Window {
	wanted := manage.NewWindow{Title: "Move", Start: r.now.Add(ahead), Length: length}
	w := must(r.caller().ScheduleMaintenance(r.t.Context(), wanted))
	r.step()
	return w
}

func TestAScheduledWindowExcusesExactlyItsTime(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	w := r.schedule(time.Hour, time.Hour)
	r.endWindow() // a deploy's last step
	change := manage.WindowChange{Start: r.now.Add(4 * interval), Length: new(4 * interval)}
	must(r.caller().ChangeMaintenance(t.Context(), w.ID, change))
	r.edit(func() { r.config.Fleets[0].Title = "Edited" })
	r.restart()
	r.rounds(4)
	r.rounds(2, ft.Closed())
	equal(t, "the explanation", r.shown().ExplainedBy(r.now)[0].Title, "Move")

	_, err := r.caller().ChangeMaintenance(t.Context(), w.ID, manage.WindowChange{Start: r.now.Add(time.Hour)})
	equal(t, "moving what has begun is refused", err != nil, true)
	must(r.caller().ChangeMaintenance(t.Context(), w.ID, manage.WindowChange{Length: new(8 * interval)}))
	r.rounds(6, ft.Closed())
	r.expect("")
	ended := r.now

	r.rounds(4, ft.Closed())
	note := "It was already down during planned maintenance, which ended at " + fleet.FormatTime(ended.Time()) + "."
	equal(t, "the alarm tells of the overrun", slices.Contains(r.expect("fleet.down")[0].Data.Notes, note), true)
	equal(t, "time set apart", r.uptime(timeline.Fleet).Maintenance, 8*interval)
	equal(t, "windows that still explain it", len(r.shown().ExplainedBy(r.now)), 0)
}

func TestACancelledWindowExcusesNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	w := r.schedule(interval, time.Hour)
	must(r.caller().CancelMaintenance(t.Context(), w.ID))
	r.rounds(4, ft.Closed())
	r.expect("fleet.down")
	equal(t, "windows announced", len(r.shown().Maintenance), 0)
}

func TestAnAlarmNamesTheHostsThatAreOutForMaintenance(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	r.startWindow(time.Hour, "a")
	r.rounds(4, ft.Closed())
	notes := strings.Join(r.expect("fleet.down")[0].Data.Notes, " ")
	equal(t, notes, strings.Contains(notes, "Host a is under planned maintenance until"), true)
	equal(t, "windows that explain it", len(r.shown().ExplainedBy(r.now)), 0)
}
