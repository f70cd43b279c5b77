package aggregator

import (
	"context"
	"errors"

	"ajar/fleet"
	"ajar/store"
)

// File is the operator's fleet file, on its way into the database.
type File struct {
	Config *fleet.Config
	// Previous and Deliberate are as in store.File.
	Previous   string
	Deliberate bool
	// Done, if set, is given the file's digest once the database has seen it.
	Done func(digest string)
}

// UseFile has the next step that can write save the file's fleets and alerts.
func (a *Aggregator) UseFile(file File) {
	a.file.Store(&file)
	a.wake.send()
}

func (a *Aggregator) saveFile(ctx context.Context, now fleet.Instant) error {
	file := a.file.Load()
	if file == nil {
		return nil
	}
	log := a.options.Log
	digest := file.Config.Digest()
	stored := store.File{Config: file.Config, Digest: digest, Previous: file.Previous, Deliberate: file.Deliberate}
	var lookAlikes map[string]string
	stored.OnLookAlikes = func(found map[string]string) { lookAlikes = found }
	stored.OnKeptComponents = func() {
		log.Warn("the fleet file has no components, but the public page keeps its own, which hide your fleets; " +
			"to drop them, make the page private in the dashboard, and restart or send SIGHUP")
	}
	applied, err := a.options.Store.ApplyFile(ctx, stored, now)
	refused, tokenTaken := errors.AsType[*store.TokenTakenError](err)
	if err != nil && !tokenTaken {
		return err
	}
	a.file.CompareAndSwap(file, nil)
	if tokenTaken {
		log.Error("the fleet file was not saved, and the last good one stays", "error", refused)
		return nil
	}
	if !applied {
		log.Warn("the database holds a later fleet file than this one, and keeps it; " +
			"send SIGHUP to go back to this one")
	}
	for added, removed := range lookAlikes {
		log.Warn("the fleet file adds a fleet that looks like one that it removes, and the history stays behind; "+
			"if that was a rename, add `renamed_from: "+removed+"`", "added", added, "removed", removed)
	}
	if file.Done != nil {
		file.Done(digest)
	}
	return nil
}

// Destinations lists where an organisation's alerts go, as last read from the database
// or, before that, from the operator's file.
func (a *Aggregator) Destinations(org store.OrgID) []fleet.Destination {
	destinations, known := a.Publisher.Destinations(org)
	if file := a.file.Load(); !known && org == store.Operator && file != nil {
		return file.Config.FileAlerts()
	}
	return destinations
}
