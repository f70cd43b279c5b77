package aggregator

import (
	"context"

	"ajar/fleet"
	"ajar/internal/refusal"
	"ajar/store"
)

// File is the operator's fleet file, on its way into the database.
type File struct {
	Config *fleet.Config
	// Previous and Deliberate are as in store.File.
	Previous   string
	Deliberate bool
	// Done hears the file's digest once the database has seen it.
	Done func(digest string)
}

// UseFile has the next step that can write save the file's fleets and alerts.
func (a *Aggregator) UseFile(file File) {
	a.files.Store(&file)
	a.nudge()
}

func (a *Aggregator) applyFile(ctx context.Context, now fleet.Instant) error {
	file := a.files.Load()
	if file == nil {
		return nil
	}
	digest := file.Config.Digest()
	applied, err := a.Store.ApplyFile(ctx, store.File{Config: file.Config, Digest: digest, Previous: file.Previous, Deliberate: file.Deliberate}, now)
	if refused, is := refusal.Of(err); is {
		a.files.CompareAndSwap(file, nil)
		a.Log.Error("the fleet file was not saved, and the last good one stays", "error", refused)
		return nil
	} else if err != nil {
		return err
	}
	a.files.CompareAndSwap(file, nil)
	if !applied {
		a.Log.Warn("the database holds a later fleet file than this one, and keeps it; send SIGHUP to go back to this one")
	}
	if file.Done != nil {
		file.Done(digest)
	}
	return nil
}

// Destinations lists where an organisation's alerts go, as last read from the database
// or, before that, from the operator's file.
func (a *Aggregator) Destinations(org store.OrgID) []fleet.Destination {
	known, read := a.view.Load().orgs[org]
	if file := a.files.Load(); !read && org == store.Operator && file != nil {
		return file.Config.FileAlerts()
	}
	return known.Destinations
}
