// Package manage is what people do by hand to an organisation's page: open and update
// incidents, and start and end maintenance. It works on the database, so that the change
// reaches every aggregator.
package manage

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"ajar/fleet"
	"ajar/store"
)

// Desk acts for one organisation.
type Desk struct {
	Store *store.Store
	Org   store.OrgID
	Now   func() time.Time
}

// The limits on people's text, in bytes.
const (
	MostTitleBytes = 200
	MostBodyBytes  = 64 << 10
)

func checkTitle(title string) error {
	if len(title) > MostTitleBytes || !utf8.ValidString(title) || strings.ContainsFunc(title, unicode.IsControl) {
		return fmt.Errorf("a title is one line of UTF-8 text, of at most %d bytes", MostTitleBytes)
	}
	return nil
}

func findFleet(fleets []store.Fleet, name string) (store.Fleet, error) {
	var names []string
	for _, f := range slices.DeleteFunc(slices.Clone(fleets), store.Fleet.Removed) {
		if f.Fleet.Name == name {
			return f, nil
		}
		names = append(names, f.Fleet.Name)
	}
	if len(names) == 0 {
		return store.Fleet{}, fmt.Errorf("there is no fleet %q, nor any other; is this the --data or --db that `ajar serve` uses?", name)
	}
	return store.Fleet{}, fmt.Errorf("there is no fleet %q; the fleets are %s", name, fleet.List(names))
}
