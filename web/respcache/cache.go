package respcache

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// entryOverhead is counted for each entry's key and headers, so that small bodies are bounded too.
const entryOverhead = 2048

// Cache holds one response for each key: that of the version of its source last asked for.
// When it outgrows its budget, the responses unused for longest go.
type Cache[Key, Version comparable] struct {
	budget int

	mu      sync.Mutex // guards used, entries, and each entry's cost and response
	used    int
	entries *simplelru.LRU[Key, *entry[Version]]
}

type entry[Version comparable] struct {
	version Version
	// render runs once, however many visitors arrive while it does.
	render   func() (*Response, error)
	response *Response
	cost     int
}

// New returns a cache that holds about budget bytes.
func New[Key, Version comparable](budget int) *Cache[Key, Version] {
	c := &Cache[Key, Version]{budget: budget}
	// It fails only for a size below one.
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ Key, e *entry[Version]) { c.used -= e.cost })
	return c
}

// Lookup returns the response for a key at a version if that has been rendered, or else nil.
func (c *Cache[Key, Version]) Lookup(key Key, version Version) *Response {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e, found := c.entries.Get(key); found && e.version == version {
		return e.response
	}
	return nil
}

// Get returns the response for a key at a version, and calls render if it has none.
// An error is not kept, so asking for what does not exist displaces nothing.
func (c *Cache[Key, Version]) Get(key Key, version Version, render func() (Content, error)) (*Response, error) {
	c.mu.Lock()
	e, found := c.entries.Get(key)
	if !found || e.version != version {
		e = c.replace(key, version, render)
	}
	c.mu.Unlock()
	response, err := e.render()
	c.store(key, e, response)
	return response, err
}

func (c *Cache[Key, Version]) replace(key Key, version Version, render func() (Content, error)) *entry[Version] {
	var previous *Response
	if old, found := c.entries.Peek(key); found {
		previous = old.response
		c.entries.Remove(key)
	}
	e := &entry[Version]{version: version, render: sync.OnceValues(func() (*Response, error) {
		content, err := render()
		if err != nil {
			return nil, err
		}
		return newResponse(content, previous), nil
	})}
	c.entries.Add(key, e)
	return e
}

// store counts a rendered entry against the budget, or drops one that failed.
func (c *Cache[Key, Version]) store(key Key, e *entry[Version], response *Response) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if current, _ := c.entries.Peek(key); current != e || e.response != nil {
		return
	}
	if response == nil {
		c.entries.Remove(key)
		return
	}
	e.response = response
	e.cost = response.size() + entryOverhead
	c.used += e.cost
	for c.used > c.budget {
		c.entries.RemoveOldest()
	}
}
