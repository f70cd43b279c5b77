// Package prober tests every door of a fleet, one round at a time.
package prober

import (
	"context"
	"log/slog"
	"time"

	"ajar/fleet"
)

// Options configure a Prober.
type Options struct {
	Network     Network
	Now         func() time.Time
	MemoryFile  string
	SMTPControl string
	AskAll      bool
	Log         *slog.Logger
}

// Job is one round of one fleet.
type Job struct {
	Key      string
	Fleet    *fleet.Fleet
	Progress func(done, total int)
}

// Prober runs rounds.
type Prober struct{}

// New returns a prober.
func New(Options) (*Prober, error) { return &Prober{}, nil }

// Close writes the memory to disk.
func (p *Prober) Close() error { return nil }

// Keep forgets the memory of the fleets not listed.
func (p *Prober) Keep([]string) {}

// Probe runs one round. As yet it tests no door.
func (p *Prober) Probe(_ context.Context, job Job) (*fleet.Findings, []fleet.Timing) {
	endpoints, _ := job.Fleet.Endpoints()
	f := &fleet.Findings{}
	for _, e := range endpoints {
		f.Doors = append(f.Doors, fleet.DoorResult{Door: fleet.Door{Endpoint: e.ID, Host: e.Host, Name: e.Name, Protocol: e.Protocol}})
	}
	return Blinded(f, fleet.Overloaded), make([]fleet.Timing, len(f.Doors))
}

// Blinded returns a copy of the findings with every door untested for the reason.
func Blinded(f *fleet.Findings, why fleet.Blindness) *fleet.Findings {
	blind := &fleet.Findings{Doors: make([]fleet.DoorResult, len(f.Doors))}
	for i := range f.Doors {
		blind.Doors[i] = fleet.DoorResult{Door: f.Doors[i].Door, Blindness: why, Detail: "this prober " + why.Reason()}
	}
	return blind
}
