package prober

import (
	"sync"

	"ajar/fleet"
)

// share divides an organisation's doors among its endpoints. Each keeps what it has from
// round to round, so the same ones are tested each time.
type share struct {
	mu   sync.Mutex
	free int
	// held counts doors by fleet and endpoint.
	held map[string]map[string]int
}

func newShare(doors int) *share { return &share{free: doors, held: map[string]map[string]int{}} }

// begin frees the doors of the endpoints that a fleet no longer has.
func (s *share) begin(key string, endpoints []fleet.Endpoint) {
	s.mu.Lock()
	defer s.mu.Unlock()
	kept := make(map[string]int, len(endpoints))
	for _, e := range endpoints {
		kept[e.ID] = s.held[key][e.ID]
		s.free -= kept[e.ID]
	}
	s.release(key)
	s.held[key] = kept
}

func (s *share) holds(key, endpoint string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.held[key][endpoint] > 0
}

// claim gives an endpoint all of its doors or none: a few, found closed, would pass for an outage.
func (s *share) claim(key, endpoint string, doors int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	held := s.held[key]
	if held == nil { // forgotten in the middle of its round
		return doors <= s.free
	}
	s.free = s.free + held[endpoint]
	held[endpoint] = 0
	if doors > s.free {
		return false
	}
	s.free = s.free - doors
	held[endpoint] = doors
	return true
}

// keep frees the doors of the fleets not listed, and returns how many fleets are left.
func (s *share) keep(kept map[string]bool) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key := range s.held {
		if !kept[key] {
			s.release(key)
		}
	}
	return len(s.held)
}

func (s *share) release(key string) {
	for _, doors := range s.held[key] {
		s.free += doors
	}
	delete(s.held, key)
}
