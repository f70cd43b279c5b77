package aggregator_test

import (
	"fmt"
	"testing"
	"time"

	"ajar/store"
	ft "ajar/test/fleettest"
)

func TestARemovedFleetsPastStaysOnlyWhereItWasShown(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio(), ft.Fleet("other", time.Hour, "a"))
	editPages := func(change func(*store.Setup)) {
		equal(t, "editing the pages", r.db.Edit(t.Context(), store.Operator, r.now, func(setup *store.Setup) error {
			change(setup)
			return nil
		}), nil)
		r.step()
	}
	kept := func() string {
		var slugs []string
		for _, slug := range []string{"main", "inside", "narrow", "later"} {
			if page := r.a.Publisher.Page(slug); page != nil && len(page.Removed)+len(page.Incidents) > 0 {
				slugs = append(slugs, fmt.Sprint(slug, len(page.Removed), len(page.Incidents)))
			}
		}
		return fmt.Sprint(slugs)
	}
	editPages(func(setup *store.Setup) {
		setup.Pages = append(setup.Pages,
			store.Page{Slug: "inside", Private: true}, store.Page{Slug: "narrow", Fleets: []string{"other"}})
	})
	r.rounds(3, ft.Closed())
	r.edit(func() { r.config.Fleets = r.config.Fleets[1:] })
	r.restart()
	equal(t, "the pages that keep it", kept(), "[main1 1 inside1 1]")

	editPages(func(setup *store.Setup) {
		setup.Pages[1].Private = false
		setup.Pages[2].Fleets = nil
		setup.Pages = append(setup.Pages, store.Page{Slug: "later"})
	})
	equal(t, "those once all are public", kept(), "[main1 1]")
	editPages(func(setup *store.Setup) { setup.Pages[0].Fleets = []string{"other"} })
	equal(t, "those once it is left out", kept(), "[]")
}
