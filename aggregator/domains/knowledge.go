package domains

import (
	"context"
	"slices"

	"ajar/fleet"
	"ajar/store"
)

// knowledge is the leaseholder's copy of the database. Nobody else writes lookups or warnings while its fence holds.
type knowledge struct {
	fence store.Fence
	// off means that no registry is asked.
	off      bool
	lookups  map[string]store.Lookup
	warnings map[store.OrgDomain]store.DomainWarning

	// seq is how far the organisations and fleets have been read.
	seq          store.Seq
	destinations map[store.OrgID][]fleet.Destination
	fleets       map[fleet.ID]user
	// users holds the sorted names of the fleets that have each domain, and used the domains alone.
	users map[store.OrgDomain][]string
	used  map[string]bool
}

// user is a current fleet.
type user struct {
	org     store.OrgID
	name    string
	domains []string
}

func load(ctx context.Context, s *store.Store, fence store.Fence) (*knowledge, error) {
	k := &knowledge{
		fence: fence, lookups: map[string]store.Lookup{}, warnings: map[store.OrgDomain]store.DomainWarning{},
		destinations: map[store.OrgID][]fleet.Destination{}, fleets: map[fleet.ID]user{},
	}
	lookups, warnings, err := s.Domains(ctx)
	for _, l := range lookups {
		k.lookups[l.Domain] = l
	}
	for _, w := range warnings {
		k.warnings[w.OrgDomain] = w
	}
	return k, err
}

// follow catches up with edits.
func (k *knowledge) follow(ctx context.Context, s *store.Store, now fleet.Instant) error {
	changes, err := s.SetupsSince(ctx, k.seq)
	if err != nil {
		return err
	}
	k.seq = changes.Seq
	for _, org := range changes.Orgs {
		k.destinations[org.ID] = org.Destinations
		if org.Deleted != 0 {
			delete(k.destinations, org.ID)
		}
	}
	for _, f := range changes.Fleets {
		delete(k.fleets, f.ID)
		if !f.Removed() {
			k.fleets[f.ID] = user{org: f.Org, name: f.Fleet.Name, domains: f.Fleet.Domains()}
		}
	}
	if len(changes.Orgs)+len(changes.Fleets) > 0 {
		k.index(now)
	}
	return nil
}

// index works out who uses which domain, and makes the new ones due.
func (k *knowledge) index(now fleet.Instant) {
	k.users = map[store.OrgDomain][]string{}
	k.used = map[string]bool{}
	for id, f := range k.fleets {
		if _, exists := k.destinations[f.org]; !exists {
			delete(k.fleets, id)
			continue
		}
		for _, domain := range f.domains {
			key := store.OrgDomain{Org: f.org, Domain: domain}
			k.users[key] = append(k.users[key], f.name)
			k.used[domain] = true
			if _, known := k.lookups[domain]; !known {
				k.lookups[domain] = store.Lookup{Registration: fleet.Registration{Domain: domain}, Due: now}
			}
		}
	}
	for _, names := range k.users {
		slices.Sort(names)
	}
}

// dropUnused forgets a domain when it next falls due, so that removing and adding it causes no extra lookup.
func (k *knowledge) dropUnused(now fleet.Instant) (unused []string) {
	for domain, l := range k.lookups {
		if !k.used[domain] && l.Due <= now {
			unused = append(unused, domain)
			delete(k.lookups, domain)
		}
	}
	return unused
}
