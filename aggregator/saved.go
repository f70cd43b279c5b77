package aggregator

import (
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/fxamacker/cbor/v2"

	"ajar/aggregator/ingest"
	"ajar/aggregator/publish"
	"ajar/fleet/snapshot"
	"ajar/fleet/wire"
	"ajar/store"
)

// saved is what an aggregator keeps on its own disk, so that it can serve pages, take check-ins
// and reach the operator after a restart with the database gone. It is only ever a cache.
// Each page follows it as a savedPage, so that they need never be in memory together twice.
type saved struct {
	Version int
	publish.Saved
	Pings ingest.Timers
	// Pages is where format 1 has them.
	Pages map[string]cbor.RawMessage `cbor:",omitempty"`
}

type savedPage[T any] struct {
	Slug string
	Page T
}

// savedVersion changes whenever the types above do in a way that an older copy would misread.
const savedVersion = 2

// Save encodes the pages as they are now, for Restore. It returns nil if none came from the database.
func (a *Aggregator) Save() io.ReadCloser {
	rest, pages := a.Publisher.Save()
	if pages == nil {
		return nil
	}
	head := saved{Version: savedVersion, Saved: rest, Pings: a.Ingester.Timers()}
	reader, writer := io.Pipe()
	go func() { writer.CloseWithError(encode(writer, head, pages)) }()
	return reader
}

func encode(w io.Writer, head saved, pages iter.Seq2[string, *snapshot.Page]) error {
	encoder := cbor.NewEncoder(w)
	if err := encoder.Encode(head); err != nil {
		return err
	}
	for slug, page := range pages {
		if err := encoder.Encode(savedPage[*snapshot.Page]{Slug: slug, Page: page}); err != nil {
			return err
		}
	}
	return nil
}

// Restore serves what Save gave, marked as stale, until the database can be read.
// Call it before the first step.
func (a *Aggregator) Restore(encoded []byte) error {
	var s saved
	rest, err := wire.Large.UnmarshalFirst(encoded, &s)
	if err == nil && s.Version > savedVersion {
		return fmt.Errorf("the last snapshot has format %d, and this program reads up to %d", s.Version, savedVersion)
	}
	pages := map[string][]byte{}
	for slug, page := range s.Pages {
		pages[slug] = page
	}
	for err == nil && len(rest) > 0 {
		var next savedPage[cbor.RawMessage]
		rest, err = wire.Large.UnmarshalFirst(rest, &next)
		pages[next.Slug] = next.Page
	}
	if err == nil && pages[store.OperatorSlug] == nil {
		err = errors.New("it lacks the operator's page")
	}
	if err != nil {
		return fmt.Errorf("reading the last snapshot: %w", err)
	}
	a.Ingester.RestoreTimers(s.Pings)
	a.Publisher.Restore(s.Saved, pages)
	return nil
}
