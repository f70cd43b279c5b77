package watch

import (
	"slices"
	"time"

	"ajar/fleet"
	"ajar/fleet/timeline"
)

// byType groups readings so that one round's changes of one kind are one alert.
func byType(readings []reading) [][]reading {
	var groups [][]reading
	for _, r := range readings {
		i := slices.IndexFunc(groups, func(g []reading) bool { return g[0].subject.Type == r.subject.Type })
		if i < 0 {
			groups, i = append(groups, nil), len(groups)
		}
		groups[i] = append(groups[i], r)
	}
	return groups
}

var timerSummaries = map[fleet.Stage]string{
	fleet.StageLate:       " has missed its check-in.",
	fleet.StageFailed:     " has reported a failure.",
	fleet.StageUnfinished: " has not finished in time.",
}

func (w *Watch) announceAlarms(due []reading, v *fleet.Verdict) {
	for _, group := range byType(due) {
		for i := range group {
			alarm := &group[i].alarm
			alarm.Announced = true
			w.openIncident(alarm, v)
			w.State.Alarms[group[i].key] = *alarm
		}
		kind := group[0].subject.Type
		data := describe(group, v)
		addEvidence(&data, group, v)
		data.Summary = alarmSummary(w.Revision.Fleet.Title, group, v)
		data.Notes = alarmNotes(data, v)
		if w.Revision.Fleet.Timer != nil {
			data.Summary = w.Revision.Fleet.Title + timerSummaries[v.TimerStage()]
			data.Notes = []string{v.Doors[0].Detail}
		}
		w.emit(kind, data, "")
	}
}

func (w *Watch) announceEnds(ended []reading, v *fleet.Verdict) {
	for _, group := range byType(w.withdrawFalse(ended)) {
		data := describe(group, v)
		for _, r := range group {
			w.closeIncident(r.alarm)
			if r.subject.Type == fleet.DoorClosed && !r.departed && len(data.Doors) < maxDoors {
				data.Doors = append(data.Doors, v.Doors[r.doors[0]].Describe())
			}
		}
		kind, _ := group[0].subject.Type.Recovery()
		data.Summary = recoverySummary(w.Revision.Fleet.Title, group)
		if kind == fleet.FleetUp {
			data.DownSeconds = w.downtime(group[0].alarm.Streak).DownSeconds()
		}
		data.Notes = []string{lasted(data), doorsNow(data)}
		if w.Revision.Fleet.Timer != nil {
			data.Summary = w.Revision.Fleet.Title + " has checked in again."
			data.Notes = data.Notes[:1]
		}
		w.emit(kind, data, "")
	}
}

func (w *Watch) downtime(outage Streak) timeline.Uptime {
	return w.Timeline.Uptime(timeline.Fleet, outage.Since, outage.Until)
}

// describe fills in what an alarm and its recovery both say.
func describe(group []reading, v *fleet.Verdict) fleet.EventData {
	data := describeSubjects(group)
	data.State = v.State.String()
	data.DoorCount = countDoors(v)
	return data
}

// describeSubjects says what a group of alarms is about, from when and, if they are over, until when.
func describeSubjects(group []reading) fleet.EventData {
	var data fleet.EventData
	var until fleet.Instant
	since := group[0].alarm.Since
	for _, r := range group {
		data.Subjects = append(data.Subjects, r.subject.name())
		since = min(since, r.alarm.Since)
		until = max(until, r.alarm.Until)
		if r.subject.Type == fleet.PathDown {
			data.Paths = append(data.Paths, r.subject.Path)
		}
		if r.subject.Host != "" && !slices.Contains(data.Hosts, r.subject.Host) {
			data.Hosts = append(data.Hosts, r.subject.Host)
		}
	}
	data.Since = since.Time()
	if until != 0 {
		data.Until = until.Time()
	}
	if len(group) == 1 {
		data.Incident = group[0].alarm.Incident
	}
	return data
}

func countDoors(v *fleet.Verdict) *fleet.DoorCount {
	return &fleet.DoorCount{Open: v.CountDoors(fleet.Open), Closed: v.CountDoors(fleet.Closed), Unknown: v.CountDoors(fleet.Untested)}
}

// maxDoors keeps an event near the 20 kB that Standard Webhooks advises.
const maxDoors = 40

// addEvidence lists the closed doors behind an alarm, and who saw them closed.
func addEvidence(data *fleet.EventData, group []reading, v *fleet.Verdict) {
	kind := group[0].subject.Type
	whole := group[0].subject.name() == wholeFleet
	behind := map[int]bool{}
	for _, r := range group {
		for _, door := range r.closed {
			behind[door] = true
		}
	}
	sawClosed := make([]bool, len(v.Regions))
	for i := range v.Doors {
		switch d := &v.Doors[i]; {
		case d.State == fleet.Closed && (whole || behind[i]):
			data.RestsOnMemory = data.RestsOnMemory || d.Remembered
			data.Doors = appendDoor(data.Doors, d)
			for region, view := range d.Views {
				sawClosed[region] = sawClosed[region] || view.State == fleet.Closed
			}
		case d.State == fleet.Untested && whole:
			data.Untested = appendDoor(data.Untested, d)
		}
	}
	if kind == fleet.FleetDown || kind == fleet.FleetPartial {
		data.Witnesses = v.RegionsWith(fleet.Closed)
		return
	}
	for i, region := range v.Regions {
		if sawClosed[i] {
			data.Witnesses = append(data.Witnesses, region.Name)
		}
	}
}

func appendDoor(doors []fleet.DoorStatus, d *fleet.DoorVerdict) []fleet.DoorStatus {
	if len(doors) == maxDoors {
		return doors
	}
	return append(doors, d.Describe())
}

// emit adds an event. Mark tells apart events that are otherwise alike, such as reminders.
func (w *Watch) emit(kind fleet.EventType, data fleet.EventData, mark string) {
	data.Fleet = w.Revision.Fleet.Name
	if data.Subjects == nil {
		data.Subjects = []string{wholeFleet}
	}
	data.URL = w.PageURL
	// The page no longer shows the incidents of a removed fleet.
	if data.URL != "" && data.Incident != "" && data.Ending != fleet.EndRemoved {
		data.URL += "incidents/" + data.Incident
	}
	w.Events = append(w.Events, fleet.NewEvent(kind, w.Now, data, w.Revision.ID, mark))
}

func seconds(n int64) time.Duration { return time.Duration(n) * time.Second }
