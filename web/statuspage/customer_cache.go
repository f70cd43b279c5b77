package statuspage

import (
	"sync"
	"weak"

	lru "github.com/hashicorp/golang-lru/v2"

	"ajar/fleet/customer"
	"ajar/fleet/snapshot"
)

// maxCachedViews bounds the customers' views that are kept. One that has gone is made again.
const maxCachedViews = 1024

// customerViews make each snapshot's customers' view once.
type customerViews struct {
	mu     sync.Mutex // makes a lookup and an addition one step
	bySlug *lru.Cache[string, customerView]
}

type customerView struct {
	of   weak.Pointer[snapshot.Page]
	page func() *customer.Page
}

func newCustomerViews() *customerViews {
	bySlug, _ := lru.New[string, customerView](maxCachedViews) // it fails only for a size below one
	return &customerViews{bySlug: bySlug}
}

func (v *customerViews) of(page *snapshot.Page) *customer.Page {
	v.mu.Lock()
	view, found := v.bySlug.Get(page.Slug)
	if !found || view.of != weak.Make(page) {
		view.of = weak.Make(page)
		view.page = sync.OnceValue(func() *customer.Page { return customer.NewPage(page) })
		v.bySlug.Add(page.Slug, view)
	}
	v.mu.Unlock()
	return view.page()
}
