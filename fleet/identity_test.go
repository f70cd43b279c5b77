package fleet_test

import (
	"slices"
	"testing"

	"ajar/fleet"
)

func hook(name, address string, fleets ...string) fleet.Destination {
	return fleet.Destination{Name: name, Channel: fleet.Webhook, Address: address, Fleets: fleets}
}

func TestEntriesKeepTheIdentitiesOfWhatTheyReplace(t *testing.T) {
	type list = []fleet.Destination
	const isNew = -1
	for name, c := range map[string]struct {
		stored, entries list
		// want is the place among stored of each entry's predecessor.
		want []int
	}{
		"a name follows a new address": {list{hook("ops", "a"), hook("dev", "b")},
			list{hook("dev", "c"), hook("OPS", "d", "web")}, []int{1, 0}},
		"an address follows a new name": {list{hook("ops", "a"), hook("", "b")},
			list{hook("dev", "b"), hook("oncall", "a")}, []int{1, 0}},
		"a name outweighs an address": {list{hook("ops", "a")}, list{hook("dev", "a"), hook("ops", "b")},
			[]int{isNew, 0}},
		"a corrected address needs no name": {list{hook("", "a"), hook("", "typo")},
			list{hook("", "b"), hook("", "a")}, []int{1, 0}},
		"other filters make it another":  {list{hook("", "a", "web")}, list{hook("", "b", "mail")}, []int{isNew}},
		"two names are two destinations": {list{hook("ops", "a")}, list{hook("dev", "b")}, []int{isNew}},
		"an address that was left is reused": {list{hook("ops", "b").Replacing(hook("", "a"))},
			list{hook("ops", "b"), hook("", "a")}, []int{0, isNew}},
	} {
		t.Run(name, func(t *testing.T) {
			var got []int
			for _, entry := range fleet.Identify(c.entries, c.stored, nil) {
				got = append(got, fleet.IndexByID(c.stored, entry.ID()))
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("the entries replace %v, want %v", got, c.want)
			}
		})
	}
}
