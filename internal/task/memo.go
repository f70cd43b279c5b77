package task

import "sync"

// Memo remembers one result for each key. The zero value is ready for concurrent use.
type Memo[K comparable, V any] struct {
	mu      sync.Mutex
	results map[K]*result[V]
}

type result[V any] struct {
	once  sync.Once
	value V
}

// Do returns the key's result. The first caller runs work, and the others wait for it.
func (m *Memo[K, V]) Do(key K, work func() V) V {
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
