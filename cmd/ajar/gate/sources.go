package gate

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"ajar/client"
	"ajar/fleet"
	"ajar/prober"
)

// longestGap spares a deploy the fleet's whole interval. Every round makes new lookups and
// connections, so each is evidence of its own; the gap is there to catch a host that starts and dies.
const longestGap = 5 * time.Second

// Here probes from this machine. It probes the whole fleet, because the other hosts' doors
// are what shows that a silent door is the host's trouble and not this machine's.
func Here(p *prober.Prober) Source {
	return func(ctx context.Context, f *fleet.Fleet, deliver func(Round)) error {
		return every(ctx, min(f.Interval, longestGap), func() error {
			findings, _ := p.Probe(ctx, prober.Job{Key: f.Name, Fleet: f, Unguarded: true})
			if ctx.Err() == nil {
				deliver(Round{Doors: findings.Doors})
			}
			return nil
		})
	}
}

// every starts work at most once in each gap, until it fails or ctx ends.
func every(ctx context.Context, gap time.Duration, work func() error) error {
	for {
		next := time.After(gap)
		if err := work(); err != nil {
			return err
		}
		select {
		case <-next:
		case <-ctx.Done():
			return nil
		}
	}
}

// Regions takes the rounds that an aggregator has judged.
func Regions(api *client.Client) Source {
	return func(ctx context.Context, f *fleet.Fleet, deliver func(Round)) error {
		r := &remote{deliver: deliver}
		return every(ctx, min(f.Interval/4, 2*time.Second), func() error {
			status, err := api.Status(ctx, f.Name)
			switch {
			case isFinal(err):
				return err
			case err != nil:
				r.miss(fmt.Sprintf("the server could not be asked: %v", err))
			default:
				r.take(status)
			}
			return nil
		})
	}
}

// isFinal tells a wrong address, token or name from a server that is busy or restarting.
func isFinal(err error) bool {
	refused, ok := errors.AsType[*client.Error](err)
	return ok && refused.Status < http.StatusInternalServerError && refused.Status != http.StatusTooManyRequests && refused.Status != http.StatusRequestTimeout
}

type remote struct {
	// called is the time of the first answer by the server's clock, since this machine's may be behind.
	called  time.Time
	deliver func(Round)
	// counted is the start of the last round delivered, and missed what was last said instead of one.
	counted time.Time
	missed  string
}

func (r *remote) miss(why string) {
	if why != r.missed {
		r.missed = why
		r.deliver(Round{Missed: why})
	}
}

func (r *remote) take(status client.FleetStatus) {
	if r.called.IsZero() {
		r.called = status.At
	}
	interval := time.Duration(status.IntervalSeconds * float64(time.Second))
	switch {
	case status.Stale:
		r.miss("the server is out of date")
	case !status.CheckedAt.After(r.called):
		r.miss("waiting for a round that began after this call; there is one every " + fleet.Lasting(interval))
	case status.State == fleet.Unknown.String():
		r.miss("no region can see the fleet")
	case status.CheckedAt.After(r.counted):
		if !r.counted.IsZero() && status.CheckedAt.Sub(r.counted) > interval*3/2 {
			r.miss("a round went by unseen")
		}
		r.counted = status.CheckedAt
		r.missed = ""
		r.deliver(Round{Doors: doorsOf(status)})
	}
}

var doorStates = map[string]fleet.DoorState{fleet.Open.String(): fleet.Open, fleet.Closed.String(): fleet.Closed}

func doorsOf(status client.FleetStatus) []fleet.DoorResult {
	doors := make([]fleet.DoorResult, len(status.Doors))
	for i, d := range status.Doors {
		doors[i] = fleet.DoorResult{
			Door:  fleet.Door{Endpoint: d.Target, Host: d.Host, Name: d.Name, Protocol: d.Protocol, Provider: d.Provider, Family: d.IP},
			State: doorStates[d.State], Stage: d.Stage, Detail: d.Detail, DeadAddress: d.DeadAddress,
		}
		// If any region's blindness is fleeting, the door can be tested in another round.
		for _, view := range d.Regions {
			if view.Blindness != "" && (doors[i].Blindness == "" || isFleeting(view.Blindness)) {
				doors[i].Blindness = view.Blindness
			}
		}
	}
	return doors
}
