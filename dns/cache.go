package dns

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"ajar/internal/task"
)

const (
	// maxTTL caps a delegation's TTL, which is often days, so that a change shows in minutes.
	maxTTL = 5 * time.Minute
	// retryTTL is the TTL of a value that a failure left incomplete.
	retryTTL = 5 * time.Second
	// maxCached is several times the zones of the largest planned prober.
	maxCached = 50_000
)

// cache loads each value once for all rounds, and keeps an old one for as long as loading fails.
type cache[V any] struct {
	entries *lru.Cache[string, *entry[V]]
	changed func()
}

type entry[V any] struct {
	mu          sync.Mutex
	value       V
	known, used bool
	expires     time.Time
	loading     *loading
}

// loading is a load under way. Its error may be read once done is closed.
type loading struct {
	done chan struct{}
	err  error
}

// errNoEntry is a load's finding that there is no value, so that an old one must not stand in.
var errNoEntry = errors.New("there is no such entry")

type loader[V any] func(context.Context) (value V, ttl time.Duration, err error)

func newLRU[K comparable, V any](size int) *lru.Cache[K, V] {
	entries, _ := lru.New[K, V](size) // fails only for a size below 1
	return entries
}

func newCache[V any](size int, old map[string]V, changed func()) *cache[V] {
	c := &cache[V]{entries: newLRU[string, *entry[V]](size), changed: changed}
	for key, value := range old {
		c.entries.Add(key, &entry[V]{value: value, known: true})
	}
	return c
}

// get returns the key's value. With an expired one at hand, it waits no longer than grace for a new one.
func (c *cache[V]) get(ctx context.Context, key string, grace time.Duration, load loader[V]) (V, error) {
	e := c.entry(key)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.used = true
	if e.known && time.Now().Before(e.expires) {
		return e.value, nil
	}
	if e.loading == nil {
		e.loading = &loading{done: make(chan struct{})}
		go c.refresh(context.WithoutCancel(ctx), e, load)
	}
	if e.known {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, grace)
		defer cancel()
	}
	current := e.loading
	err := error(errNoAnswer)
	e.mu.Unlock()
	select {
	case <-current.done:
		err = cmp.Or(current.err, errNoEntry)
	case <-ctx.Done():
	}
	e.mu.Lock()
	if e.known {
		return e.value, nil
	}
	return e.value, err
}

func (c *cache[V]) entry(key string) *entry[V] {
	if e, ok := c.entries.Get(key); ok {
		return e
	}
	e := new(entry[V])
	if earlier, ok, _ := c.entries.PeekOrAdd(key, e); ok {
		return earlier
	}
	return e
}

func (c *cache[V]) refresh(ctx context.Context, e *entry[V], load loader[V]) {
	var ttl time.Duration
	value, err := catchPanic(ctx, func() (value V, err error) {
		value, ttl, err = load(ctx)
		return value, err
	})
	e.mu.Lock()
	defer e.mu.Unlock()
	if err == nil || errors.Is(err, errNoEntry) {
		if !reflect.DeepEqual(value, e.value) {
			task.Run(ctx, c.changed)
		}
		e.value = value
		e.known = err == nil
		e.expires = time.Now().Add(min(ttl, maxTTL))
	}
	e.loading.err = err
	close(e.loading.done)
	e.loading = nil
}

// last returns the key's value however old it is, and loads none.
func (c *cache[V]) last(key string) V {
	e := c.entry(key)
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.value
}

func (c *cache[V]) expire(key string) {
	e := c.entry(key)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.expires = time.Time{}
}

func (c *cache[V]) export() map[string]V {
	values := map[string]V{}
	for _, key := range c.entries.Keys() {
		if e, ok := c.entries.Peek(key); ok {
			e.mu.Lock()
			if e.known && e.used {
				values[key] = e.value
			}
			e.mu.Unlock()
		}
	}
	return values
}
