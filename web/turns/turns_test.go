package turns_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"ajar/fleet"
	"ajar/web/turns"
)

func TestAnOrganisationWaitsOnlyForItself(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const size = 1000
		all := turns.New(size)
		take := func(org fleet.OrgID) (func(), error) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			return all.Take(ctx, org)
		}
		var done func()
		for range size {
			done, _ = take(1)
		}
		if _, err := take(2); err != nil {
			t.Errorf("another organisation: %v", err)
		}
		done()
		done()
		_, first := take(1)
		_, second := take(1)
		if first != nil || second == nil {
			t.Errorf("with one turn ended, the next two got %v and %v", first, second)
		}
	})
}
