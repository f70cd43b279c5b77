package manage

import (
	"context"

	"ajar/config"
	"ajar/internal/refusal"
	"ajar/store"
)

// overviewToEdit reads what a spec is compiled against, for a caller who may edit.
func (c Caller) overviewToEdit(ctx context.Context) (Overview, error) {
	if err := c.need(store.Editor); err != nil {
		return Overview{}, err
	}
	return c.Overview(ctx)
}

type findStored = func(name string) config.Definition

// precompiled is what was compiled ahead of an edit's transaction, which other organisations' edits wait for.
type precompiled[T any] struct {
	result  T
	compile func(findStored) (T, error)
	// consulted has the revision of each fleet whose stored secrets the result may hold.
	consulted map[string]int64
}

func precompile[T any](fleets []store.FleetRecord, compile func(findStored) (T, error)) (*precompiled[T], error) {
	p := &precompiled[T]{compile: compile}
	return p, p.run(byName(fleets))
}

func (p *precompiled[T]) run(fleets map[string]store.FleetRecord) (err error) {
	p.consulted = map[string]int64{}
	read := map[string]config.Definition{}
	p.result, err = p.compile(func(name string) config.Definition {
		f, exists := fleets[name]
		if _, again := p.consulted[name]; exists && !again {
			read[name] = f.Definition()
		}
		p.consulted[name] = f.Number
		return read[name]
	})
	if err != nil {
		return refusal.Invalid("%w", err)
	}
	return nil
}

// refresh compiles again if a secret that was kept may have been replaced meanwhile.
func (p *precompiled[T]) refresh(fleets []store.FleetRecord) error {
	current := byName(fleets)
	for name, revision := range p.consulted {
		if current[name].Number != revision {
			return p.run(current)
		}
	}
	return nil
}
