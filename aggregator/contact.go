package aggregator

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"slices"
	"sync"
	"time"

	"ajar/fleet/wire"
	"ajar/store"
)

// ErrUnauthorised means that a token speaks for no region.
var ErrUnauthorised = errors.New("the token is not that of any region; make one with `ajar region add NAME`")

// Authenticate returns the region that a token speaks for.
func (a *Aggregator) Authenticate(ctx context.Context, token string) (store.Region, error) {
	hash := store.HashToken(token)
	return a.findRegion(ctx, func(r store.Region) bool { return r.TokenHash == hash })
}

func (a *Aggregator) findRegion(ctx context.Context, match func(store.Region) bool) (store.Region, error) {
	regions := a.view.Load().regions
	if !slices.ContainsFunc(regions, match) {
		// It may have been added since the last step. Waiting for the next costs
		// the database nothing, however many strangers call.
		var err error
		regions, err = a.laterRegions(ctx)
		if err != nil {
			return store.Region{}, err
		}
	}
	if i := slices.IndexFunc(regions, match); i >= 0 && regions[i].Revoked == 0 {
		return regions[i], nil
	}
	return store.Region{}, ErrUnauthorised
}

// laterRegions waits for a step that began after the call, and returns the regions that it read.
func (a *Aggregator) laterRegions(ctx context.Context) ([]store.Region, error) {
	ctx, cancel := context.WithTimeout(ctx, syncTimeout)
	defer cancel()
	for range 2 {
		select {
		case <-a.view.Load().replaced:
		case <-ctx.Done():
			return nil, errNotReady
		}
	}
	return a.view.Load().regions, nil
}

var errNotReady = errors.New("this aggregator has not read its database yet")

// Assignment tells a region what to probe, or returns nil if it has that version already.
func (a *Aggregator) Assignment(region store.Region, version string, backlog int) (*wire.Assignment, error) {
	a.contacts.note(store.Contact{Region: region.ID, At: a.now(), Backlog: backlog})
	assignment := a.view.Load().assignment
	switch {
	case assignment.Version == version && version != "":
		return nil, nil
	case assignment.Installation == "" || a.Stale() && version != "":
		// What the prober has may be newer than what this aggregator last read.
		return nil, errNotReady
	}
	assignment.Region = region.Name
	return &assignment, nil
}

// contacts holds each region's latest call until a step writes it down.
type contacts struct {
	mu     sync.Mutex
	latest map[int64]store.Contact
}

func (c *contacts) note(contact store.Contact) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.latest == nil {
		c.latest = map[int64]store.Contact{}
	}
	c.latest[contact.Region] = contact
}

// contactGrain is how old a region's recorded call may be before a newer one is worth a write.
const contactGrain = time.Second

// take removes and returns the calls that tell the database something new.
func (c *contacts) take(regions []store.Region) (news []store.Contact) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for id, contact := range c.latest {
		i := slices.IndexFunc(regions, func(r store.Region) bool { return r.ID == id })
		if i < 0 || contact.At.Sub(regions[i].Seen).Abs() >= contactGrain || contact.Backlog == 0 && regions[i].Backlog > 0 {
			news = append(news, contact)
			delete(c.latest, id)
		}
	}
	slices.SortFunc(news, func(a, b store.Contact) int { return cmp.Compare(a.Region, b.Region) })
	return news
}

func (a *Aggregator) flushContacts(ctx context.Context) error {
	news := a.contacts.take(a.mirror.regions)
	if len(news) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	return a.Store.NoteContacts(ctx, news)
}

// LocalLink joins a prober in this process to the same ingest as any other.
type LocalLink struct {
	Aggregator *Aggregator
	Region     string
}

func (l LocalLink) region(ctx context.Context) (store.Region, error) {
	return l.Aggregator.findRegion(ctx, func(r store.Region) bool { return r.Name == l.Region })
}

// Assignment implements region.Link.
func (l LocalLink) Assignment(ctx context.Context, version string, caller wire.Caller) (*wire.Assignment, time.Time, error) {
	region, err := l.region(ctx)
	if err != nil {
		return nil, time.Time{}, err
	}
	l.Aggregator.NoteSources(ctx, region, caller.Sources, netip.Addr{})
	assignment, err := l.Aggregator.Assignment(region, version, caller.Backlog)
	return assignment, l.Aggregator.Now(), err
}

// Upload implements region.Link.
func (l LocalLink) Upload(ctx context.Context, upload *wire.Upload, backlog int) (wire.Receipt, error) {
	region, err := l.region(ctx)
	if err != nil {
		return wire.Receipt{}, err
	}
	return l.Aggregator.Ingest(ctx, region, upload, backlog)
}
