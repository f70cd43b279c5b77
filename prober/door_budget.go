package prober

import (
	"sync"

	"ajar/fleet"
)

// doorBudget divides an organisation's doors among its endpoints. Each keeps what it has from
// round to round, so the same ones are tested each time.
type doorBudget struct {
	mu         sync.Mutex
	size, free int
	// held counts doors by fleet and endpoint.
	held map[string]map[string]int
}

func newDoorBudget(doors int) *doorBudget {
	return &doorBudget{size: doors, free: doors, held: map[string]map[string]int{}}
}

func (b *doorBudget) resize(doors int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.free += doors - b.size
	b.size = doors
}

// begin frees the doors of the endpoints that a fleet no longer has.
func (b *doorBudget) begin(key string, endpoints []fleet.Endpoint) {
	b.mu.Lock()
	defer b.mu.Unlock()
	kept := make(map[string]int, len(endpoints))
	for _, e := range endpoints {
		kept[e.ID] = b.held[key][e.ID]
		b.free -= kept[e.ID]
	}
	b.release(key)
	b.held[key] = kept
}

func (b *doorBudget) holds(key, endpoint string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.held[key][endpoint] > 0
}

// claim gives an endpoint all of its doors or none: a few, found closed, would pass for an outage.
func (b *doorBudget) claim(key, endpoint string, doors int) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	held := b.held[key]
	if held == nil { // forgotten in the middle of its round
		return doors <= b.free
	}
	b.free += held[endpoint]
	held[endpoint] = 0
	if doors > b.free {
		return false
	}
	b.free -= doors
	held[endpoint] = doors
	return true
}

// keep frees the doors of the fleets not listed, and returns how many fleets are left.
func (b *doorBudget) keep(kept map[string]bool) int {
	b.mu.Lock()
	defer b.mu.Unlock()
	for key := range b.held {
		if !kept[key] {
			b.release(key)
		}
	}
	return len(b.held)
}

func (b *doorBudget) release(key string) {
	for _, doors := range b.held[key] {
		b.free += doors
	}
	delete(b.held, key)
}
