package statuspage

import (
	"math"
	"strconv"
	"time"

	"ajar/fleet"
	"ajar/fleet/timeline"
	"ajar/web/statusjson"
	"ajar/web/view"
)

// nines rounds down to a tenth: 99.9 is "3 nines" and 99.95 is "3.3 nines".
func nines(percent float64) string {
	const slack = 1e-6 // 100 - 99.9 is not quite 0.1
	count := math.Floor(-math.Log10((100-percent)/100)*10+slack) / 10
	if count == 1 {
		return "1 nine"
	}
	return strconv.FormatFloat(math.Abs(count), 'f', -1, 64) + " nines"
}

// budgetText gives a budget in minutes, rounded against the fleet.
func budgetText(b timeline.Budget) string {
	if left := b.Left(); left < 0 {
		return minutes((-left + minuteTenth - 1).Truncate(minuteTenth)) + " over budget"
	}
	return minutes(b.Left()) + " of " + minutes(b.Allowed) + " left"
}

const minuteTenth = 6 * time.Second

func minutes(d time.Duration) string {
	return strconv.FormatFloat(float64(d/minuteTenth)/10, 'f', -1, 64) + "\u00a0min"
}

// budgetLeft is the share that remains, in percent.
func budgetLeft(b timeline.Budget) float64 {
	if b.Left() <= 0 {
		return 0
	}
	return 100 * float64(b.Left()) / float64(b.Allowed)
}

func budgetTone(b timeline.Budget) view.Tone {
	switch {
	case b.Left() < 0:
		return view.Down
	case b.Left() < b.Allowed/4:
		return view.Degraded
	}
	return view.Up
}

func days(d time.Duration) string { return fleet.Count(int(d/fleet.Day), "day") }

// ninesText sets the nines promised beside those measured. 100% has no number of nines.
func ninesText(slo float64, u timeline.Uptime) string {
	if slo >= 100 {
		return ""
	}
	if u.Down == 0 {
		return " (" + nines(slo) + ")"
	}
	percent, _ := u.Percent()
	return " (" + nines(slo) + "; " + nines(percent) + " measured)"
}

func windowText(w statusjson.Window) string {
	switch w.Length {
	case 0:
		return "All time"
	case fleet.Day:
		return "24 hours"
	}
	return days(w.Length)
}
