package store

import (
	"context"
	"fmt"
	"slices"
	"time"

	"ajar/fleet"
)

// OrgID names an organisation.
type OrgID = fleet.OrgID

// Operator is the organisation of whoever runs Ajar. It owns the fleet file.
const Operator OrgID = 1

// Org is an organisation: its status page and where its alerts go.
type Org struct {
	ID           OrgID
	Slug         string
	Site         fleet.Site
	Destinations []fleet.Destination
}

// Fleet is a fleet's current revision, and what else is set by hand.
type Fleet struct {
	fleet.Revision
	// Place orders the fleets of a page. It is zero for a removed fleet, whose history stays.
	Place int
	// Windows are those started with `ajar maintenance start`.
	Windows fleet.Windows
}

// Removed reports whether the fleet is no longer probed or shown.
func (f Fleet) Removed() bool { return f.Place == 0 }

// File is the operator's fleet file, as one aggregator has it.
type File struct {
	Config *fleet.Config
	// Digest names the file's meaning, and Previous that of the file that this aggregator
	// had before, if it knows.
	Digest, Previous string
	// Deliberate marks a file that was edited or reloaded while the aggregator ran.
	Deliberate bool
}

// ApplyFile makes the operator's fleets and alerts match the file, and reports whether they
// now do. It passes over a file that has been superseded, unless this aggregator had the
// current one before it: then somebody has gone back on purpose.
func (s *Store) ApplyFile(ctx context.Context, file File, now fleet.Instant) (applied bool, err error) {
	err = s.write(ctx, "saving the fleets", func(q *queries) {
		seq := q.nextSeq()
		var current string
		q.query(`SELECT current_file FROM installation`).into(&current)
		isNew := q.run(`INSERT INTO files (digest) VALUES (?) ON CONFLICT DO NOTHING`, file.Digest) > 0
		applied = isNew || file.Deliberate || file.Digest == current || file.Previous == current
		if applied && file.Digest != current {
			q.run(`UPDATE installation SET current_file = ?`, file.Digest)
			q.applyConfig(Operator, file.Config, seq, now)
		}
	})
	return applied, err
}

func (q *queries) applyConfig(org OrgID, config *fleet.Config, seq Seq, now fleet.Instant) {
	q.run(`UPDATE orgs SET site = ?, destinations = ?, seq = ? WHERE id = ?`, q.toJSON(config.Site), q.toJSON(config.Alerts), seq, org)
	stored := map[string]Fleet{}
	for _, f := range q.fleets(`f.org_id = ?`, org) {
		stored[f.Fleet.Name] = f
	}
	var lastID fleet.ID
	q.query(`SELECT coalesce(max(id), 0) FROM fleets`).into(&lastID)
	var changed, revised []Fleet
	for i, wanted := range config.Fleets {
		f, exists := stored[wanted.Name]
		delete(stored, wanted.Name)
		if !exists {
			lastID++
			f = Fleet{Revision: fleet.Revision{ID: lastID, Org: org}}
		}
		edited := f.Removed() || q.toJSON(f.Fleet) != q.toJSON(wanted)
		if edited {
			if f.Removed() || f.Fleet.Interval != wanted.Interval {
				f.Since = now
			}
			f.Number, f.Fleet = f.Number+1, wanted
			revised = append(revised, f)
		}
		if edited || f.Place != i+1 {
			f.Place = i + 1
			changed = append(changed, f)
		}
	}
	for _, f := range stored {
		if !f.Removed() {
			f.Place = 0
			changed = append(changed, f)
		}
	}
	q.saveFleets(changed, seq)
	insert(q, `revisions (fleet_id, revision, since, body)`, revised, ``, func(f Fleet) []any {
		return []any{f.ID, f.Number, f.Since, q.toJSON(f.Fleet)}
	})
}

func (q *queries) saveFleets(fleets []Fleet, seq Seq) {
	insert(q, `fleets (id, org_id, name, place, revision, windows, seq)`, fleets,
		`ON CONFLICT (id) DO UPDATE SET place = excluded.place, revision = excluded.revision, windows = excluded.windows, seq = excluded.seq`,
		func(f Fleet) []any {
			return []any{f.ID, f.Org, f.Fleet.Name, f.Place, f.Number, q.toJSON(f.Windows), seq}
		})
}

func (q *queries) fleets(where string, args ...any) (fleets []Fleet) {
	var f Fleet
	var windows, body string
	q.query(`SELECT f.id, f.org_id, f.place, f.revision, f.windows, r.since, r.body
		FROM fleets f JOIN revisions r ON r.fleet_id = f.id AND r.revision = f.revision WHERE `+where+` ORDER BY f.place`, args...).
		each(func() {
			f.Windows, f.Fleet = fromJSON[fleet.Windows](q, windows), fromJSON[*fleet.Fleet](q, body)
			fleets = append(fleets, f)
		}, &f.ID, &f.Org, &f.Place, &f.Number, &windows, &f.Since, &body)
	return fleets
}

// Fleets lists an organisation's fleets in the page's order, after any that were removed.
func (s *Store) Fleets(ctx context.Context, org OrgID) (fleets []Fleet, err error) {
	err = s.peek(ctx, "listing the fleets", func(q *queries) { fleets = q.fleets(`f.org_id = ?`, org) })
	return fleets, err
}

// Org reads an organisation.
func (s *Store) Org(ctx context.Context, id OrgID) (org Org, err error) {
	err = s.peek(ctx, "reading the organisation", func(q *queries) { org = q.org(id) })
	return org, err
}

func (q *queries) org(id OrgID) Org {
	orgs := q.orgs(`id = ?`, id)
	if len(orgs) == 0 {
		q.fail(ErrNotFound)
		return Org{}
	}
	return orgs[0]
}

func (q *queries) orgs(where string, args ...any) (orgs []Org) {
	var org Org
	var site, destinations string
	q.query(`SELECT id, slug, site, destinations FROM orgs WHERE `+where, args...).each(func() {
		org.Site, org.Destinations = fromJSON[fleet.Site](q, site), fromJSON[[]fleet.Destination](q, destinations)
		orgs = append(orgs, org)
	}, &org.ID, &org.Slug, &site, &destinations)
	return orgs
}

// Revision reads one revision of a fleet, or fails with ErrNotFound.
func (s *Store) Revision(ctx context.Context, id fleet.ID, number int64) (fleet.Revision, error) {
	revision := fleet.Revision{ID: id, Number: number}
	err := s.peek(ctx, fmt.Sprintf("reading revision %d of fleet %d", number, id), func(q *queries) {
		var body string
		if !q.query(`SELECT since, body FROM revisions WHERE fleet_id = ? AND revision = ?`, id, number).into(&revision.Since, &body) {
			q.fail(ErrNotFound)
			return
		}
		revision.Fleet = fromJSON[*fleet.Fleet](q, body)
	})
	return revision, err
}

// EditWindows lets edit change the maintenance that was started by hand, for every fleet of an
// organisation in one transaction. Windows that ended before forget are dropped.
func (s *Store) EditWindows(ctx context.Context, org OrgID, forget time.Time, edit func(fleets []Fleet) ([]Fleet, error)) error {
	return s.write(ctx, "saving the maintenance", func(q *queries) {
		seq := q.nextSeq()
		fleets := q.fleets(`f.org_id = ? AND f.place > 0`, org)
		if q.err != nil {
			return
		}
		changed, err := edit(fleets)
		q.fail(err)
		for i := range changed {
			changed[i].Windows = slices.DeleteFunc(changed[i].Windows, func(w fleet.Window) bool { return w.End < fleet.At(forget) })
		}
		q.saveFleets(changed, seq)
	})
}
