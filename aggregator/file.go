package aggregator

import (
	"context"

	"ajar/fleet"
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
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	applied, err := a.Store.ApplyFile(ctx, store.File{Config: file.Config, Digest: digest, Previous: file.Previous, Deliberate: file.Deliberate}, now)
	if err != nil {
		return err
	}
	if a.files.CompareAndSwap(file, nil); !applied {
		a.Log.Warn("the database holds a later fleet file than this one, and keeps it; send SIGHUP to go back to this one")
	}
	if file.Done != nil {
		file.Done(digest)
	}
	return nil
}

// Site is how an organisation's page presents itself, as last read from the database.
func (a *Aggregator) Site(org store.OrgID) fleet.Site { return a.view.Load().orgs[org].Site }

// Destinations lists where an organisation's alerts go, as last read from the database
// or, before that, from the operator's file.
func (a *Aggregator) Destinations(org store.OrgID) []fleet.Destination {
	known, read := a.view.Load().orgs[org]
	if file := a.files.Load(); !read && org == store.Operator && file != nil {
		return file.Config.Alerts
	}
	return known.Destinations
}
