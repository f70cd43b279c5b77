// Package memo shares the result of a piece of work among all who need it in one round.
package memo

import "sync"

// Map remembers one result for each key. The zero value is ready for concurrent use.
type Map[K comparable, V any] struct {
	mu      sync.Mutex
	results map[K]*result[V]
}

type result[V any] struct {
	once  sync.Once
	value V
}

// Do returns the key's result. The first caller runs work, and the others wait for it.
func (m *Map[K, V]) Do(key K, work func() V) V {
	m.mu.Lock()
	r := m.results[key]
	if r == nil {
		if m.results == nil {
			m.results = map[K]*result[V]{}
		}
		r = new(result[V])
		m.results[key] = r
	}
	m.mu.Unlock()
	r.once.Do(func() { r.value = work() })
	return r.value
}
