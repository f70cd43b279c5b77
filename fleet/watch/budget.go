package watch

import (
	"fmt"

	"ajar/fleet"
	"ajar/fleet/timeline"
)

// The budget is burning once a day has spent a tenth of it, three times the pace that the
// SLO allows, and steady again under a twentieth, so that the alert cannot flap.
const (
	burningDivisor = 10
	steadyDivisor  = 20
)

func (w *Watch) checkBudget(start fleet.Instant) {
	f := w.Revision.Fleet
	now := min(w.Now, w.Timeline.End())
	if f.SLO == 0 && w.State.Burning == 0 {
		return
	}
	today := w.Timeline.Uptime(timeline.Fleet, now.Add(-fleet.Day), now)
	allowed := timeline.NewBudget(f.SLO, timeline.BudgetWindow, today).Allowed
	data := fleet.EventData{DownSeconds: today.DownSeconds()}
	switch {
	case w.State.Burning == 0 && today.Down > 0 && today.Down >= allowed/burningDivisor:
		w.State.Burning = start
		data.Summary = f.Title + " is burning its error budget."
		data.Since = start.Time()
		spent := "It was down for " + fleet.FormatDuration(today.Down) + " in the last day."
		data.Notes = []string{spent, w.budgetNote(now)}
		w.emit(fleet.BudgetBurning, data, "")
	case w.State.Burning != 0 && (today.Down < allowed/steadyDivisor || today.Down == 0):
		data.Summary = f.Title + " has stopped burning its error budget."
		data.Since = w.State.Burning.Time()
		data.Until = start.Time()
		w.State.Burning = 0
		w.emit(fleet.BudgetSteady, data, "")
	}
}

func (w *Watch) budgetNote(now fleet.Instant) string {
	slo := w.Revision.Fleet.SLO
	budget := w.Timeline.Budget(slo, now)
	allowed := fleet.FormatDuration(budget.Allowed)
	promise := "An SLO of " + timeline.FormatPercent(slo) + " allows " + allowed + " in 30 days"
	if budget.Left() < 0 {
		return fmt.Sprintf("%s, and that is overspent by %s.", promise, fleet.FormatDuration(-budget.Left()))
	}
	return fmt.Sprintf("%s, of which %s is left.", promise, fleet.FormatDuration(budget.Left()))
}
