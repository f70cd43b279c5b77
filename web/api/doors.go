package api

import (
	"context"
	"time"

	"ajar/aggregator"
	"ajar/fleet"
	"ajar/manage"
)

// Door is the regions' joint answer on one door.
type Door struct {
	fleet.DoorStatus
	Target      string     `json:"target"`
	Addresses   []string   `json:"addresses"`
	Slow        bool       `json:"slow,omitempty"`
	DeadAddress bool       `json:"dead_address,omitempty"`
	Regions     []DoorView `json:"regions"`
}

// DoorView is what one region made of a door.
type DoorView struct {
	Region    string          `json:"region"`
	State     string          `json:"state" enum:"open,closed,unknown"`
	Stage     fleet.Stage     `json:"stage,omitempty"`
	Blindness fleet.Blindness `json:"blindness,omitempty"`
}

func showDoor(d fleet.DoorVerdict, regions []string) Door {
	door := Door{DoorStatus: d.Describe(), Target: d.Door.Endpoint, Addresses: listed(d.Addresses), Slow: d.Slow, DeadAddress: d.DeadAddress, Regions: []DoorView{}}
	for i, view := range d.Views {
		door.Regions = append(door.Regions, DoorView{Region: regions[i], State: view.State.String(), Stage: view.Stage, Blindness: view.Blindness})
	}
	return door
}

// currentDoor forgets a door's state once the reports have stopped.
func currentDoor(f manage.FleetDetail, d fleet.DoorVerdict) Door {
	if f.Lapsed {
		d = fleet.DoorVerdict{DoorResult: fleet.DoorResult{Door: d.Door}}
	}
	return showDoor(d, each(f.Verdict.Regions, func(r fleet.RegionVerdict) string { return r.Name }))
}

// DoorHistory is a door and the evidence for it.
type DoorHistory struct {
	fleet.DoorStatus
	CheckedAt   time.Time    `json:"checked_at" doc:"The start of the round that the results are from."`
	Results     []DoorResult `json:"results"`
	LastFailure *DoorFailure `json:"last_failure,omitempty"`
}

// DoorResult is one region's test of a door.
type DoorResult struct {
	DoorView
	Detail    string   `json:"detail,omitempty"`
	Addresses []string `json:"addresses"`
	Timings   Timings  `json:"timings_ms"`
}

// Timings are in milliseconds. A stage not reached is zero.
type Timings struct {
	DNS     float64 `json:"dns"`
	Connect float64 `json:"connect"`
	TLS     float64 `json:"tls"`
	Reply   float64 `json:"reply"`
	Total   float64 `json:"total"`
}

// DoorFailure is a time when a door was closed.
type DoorFailure struct {
	Start     time.Time   `json:"start"`
	End       time.Time   `json:"end" doc:"The end of the last round that found it closed."`
	Stage     fleet.Stage `json:"stage,omitempty"`
	Detail    string      `json:"detail,omitempty"`
	Witnesses []string    `json:"witnesses"`
}

type doorInput struct {
	Name string `path:"name"`
	ID   string `path:"id"`
}

func (c caller) getDoor(ctx context.Context, in *doorInput) (DoorHistory, error) {
	_, f, err := c.fleet(ctx, in.Name)
	if err != nil {
		return DoorHistory{}, err
	}
	h, err := c.Door(ctx, in.Name, in.ID)
	if err != nil {
		return DoorHistory{}, err
	}
	h.Views = nil // they may be of a later round than f's regions, and the results say more
	history := DoorHistory{DoorStatus: currentDoor(f, h.DoorVerdict).DoorStatus, CheckedAt: f.Checked.Time(), Results: each(h.Results, showResult)}
	if last := h.LastFailure; last != nil {
		history.LastFailure = &DoorFailure{Start: last.Start.Time(), End: last.End.Time(), Stage: last.Stage, Detail: last.Detail, Witnesses: listed(last.Witnesses)}
	}
	return history, nil
}

func showResult(r aggregator.RegionResult) DoorResult {
	millis := func(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
	t := r.Timing
	return DoorResult{
		DoorView: DoorView{Region: r.Region, State: r.State.String(), Stage: r.Stage, Blindness: r.Blindness},
		Detail:   r.Detail, Addresses: listed(r.Addresses),
		Timings: Timings{DNS: millis(t.DNS), Connect: millis(t.Connect), TLS: millis(t.TLS), Reply: millis(t.Reply), Total: millis(t.Total())},
	}
}
