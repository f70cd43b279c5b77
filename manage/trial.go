package manage

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"ajar/client"
	"ajar/config"
	"ajar/fleet"
	"ajar/internal/printable"
	"ajar/internal/ratelimit"
	"ajar/internal/refusal"
	"ajar/internal/xslices"
	"ajar/manage/trial"
	"ajar/store"
)

const (
	// maxTrialDoors is counted as the quota counts doors.
	maxTrialDoors = 100
	// trialTurnWait lets a trial follow one that its browser has just abandoned.
	trialTurnWait = 2 * time.Second
)

// trialDoorRate keeps an organisation's trials gentler on other people's servers than its rounds may be.
var trialDoorRate = ratelimit.Rate{Name: "doors in trials", Burst: 3 * maxTrialDoors, Interval: 500 * time.Millisecond}

// TryFleet runs a fleet once from this server, as PutFleet would have saved it. It stores only an audit entry.
func (c Caller) TryFleet(ctx context.Context, name string, source config.Source[config.Spec]) (client.Trial, error) {
	o, compiled, err := c.compileFleet(ctx, name, source)
	if err != nil {
		return client.Trial{}, err
	}
	f := compiled.result.Fleet
	done, err := c.admitTrial(ctx, f)
	if err != nil {
		return client.Trial{}, err
	}
	defer done()
	if err := c.log(ctx, "fleet.try", trialSubject(f)); err != nil {
		return client.Trial{}, err
	}
	result := trial.Run(ctx, c.Prober, c.Org, compiled.result, c.now())
	result.Notes = o.trialNotes(f)
	return result, nil
}

// admitTrial holds a trial to the organisation's limits. Call done when it is over.
func (c Caller) admitTrial(ctx context.Context, f *fleet.Fleet) (done func(), err error) {
	doors := UsageOf([]store.FleetRecord{recordOf(f)}).Doors
	switch {
	case f.Timer != nil:
		return nil, refusal.Invalid("A timer checks in, so there is nothing to try.")
	case doors > maxTrialDoors:
		return nil, refusal.Invalid("A trial takes up to %d doors, and this fleet has about %d. "+
			"Try it with fewer hosts or targets, or with `ajar check`.", maxTrialDoors, doors)
	}
	waiting, cancel := context.WithTimeout(ctx, trialTurnWait)
	defer cancel()
	done, err = c.trials.Take(waiting, c.Org)
	if err != nil {
		return nil, refusal.TooOften("This organisation has another trial under way. Try again in a moment.")
	}
	err = c.allowOutbound()
	if err == nil {
		err = c.throttle(trialDoorRate, doors)
	}
	if err != nil {
		done()
		return nil, err
	}
	return done, nil
}

func recordOf(f *fleet.Fleet) store.FleetRecord {
	return store.FleetRecord{Revision: fleet.Revision{Fleet: f}}
}

// trialSubject names whom a trial called on, since nothing else will.
func trialSubject(f *fleet.Fleet) string {
	endpoints, _ := f.Endpoints() // the fleet has been checked
	var names []string
	for _, e := range endpoints {
		names = fleet.AppendNew(names, e.Name)
	}
	return printable.Line(f.Name+": "+strings.Join(names, ", "), MaxTitleBytes)
}

// trialNotes says how a trial differs from the rounds that the fleet would have.
func (o Overview) trialNotes(f *fleet.Fleet) []string {
	notes := []string{"This ran once from Ajar's server. Your regions may see something else."}
	var own []string
	for _, region := range o.Regions {
		if !region.Shared() && slices.Contains(f.Regions, region.Name) {
			own = append(own, region.Name)
		}
	}
	switch {
	case len(own) > 0:
		notes = append(notes, fmt.Sprintf("The server cannot stand in for %s: it is not on your network, so private "+
			"addresses are not tried and local names are not found. For those, run `ajar check` there.",
			fleet.List(own)))
	case len(f.Regions) > 0:
		notes = append(notes, fmt.Sprintf("The fleet names %s. A door that admits only those is closed to the server.",
			fleet.List(f.Regions)))
	}
	others := xslices.Filter(o.stored, func(r store.FleetRecord) bool { return r.Fleet.Name != f.Name })
	if err := checkQuota(o.Quota, o.stored, append(others, recordOf(f))); err != nil {
		notes = append(notes, "It cannot be saved as it is. "+err.Error())
	}
	return notes
}
