package store

import (
	"context"
	"slices"

	"ajar/fleet"
)

// Setup is all that can be edited of an organisation.
type Setup struct {
	Org
	// Fleets are the current ones, in order. Of each, an edit sets the definition, FromFile, Scope and Windows.
	Fleets []FleetRecord

	// readFleets reads the stored fleets with those names, removed ones too.
	readFleets func(names []string) []FleetRecord
	renames    []Rename
	// storedPages are as the edit found them.
	storedPages []Page
	readImports func() *Imports
	imports     *Imports
}

// Find returns the place in Fleets of the one with that name, or -1.
func (s *Setup) Find(name string) int {
	return slices.IndexFunc(s.Fleets, func(f FleetRecord) bool { return f.Fleet.Name == name })
}

// Replace makes the fleets and destinations of one origin, the operator's file or the
// members, those of a config. They take over any others of the same name. The file's come first.
func (s *Setup) Replace(cfg *fleet.Config, fromFile bool) {
	s.Rename(s.RenamesIn(cfg, func(f FleetRecord) bool { return f.FromFile == fromFile }))
	old := map[string]FleetRecord{}
	wanted := map[string]bool{}
	for _, f := range s.Fleets {
		old[f.Fleet.Name] = f
	}
	var fleets []FleetRecord
	for _, f := range cfg.Fleets {
		wanted[f.Name] = true
		fleets = append(fleets, FleetRecord{
			Revision: fleet.Revision{ID: old[f.Name].ID, Fleet: f, FromFile: fromFile},
			Spec:     cfg.Specs[f.Name],
			Windows:  old[f.Name].Windows,
		})
	}
	isReplaced := func(f FleetRecord) bool { return f.FromFile == fromFile || wanted[f.Fleet.Name] }
	others := slices.DeleteFunc(s.Fleets, isReplaced)
	s.Fleets = slices.Concat(others, fleets)
	if fromFile {
		s.Fleets = slices.Concat(fleets, others)
	}
	s.replaceDestinations(cfg, fromFile)
	if main := &s.Pages[0]; fromFile || !main.FromFile {
		components := main.Site.Components
		main.Site = cfg.Site
		// Without any, a public page would show the fleets that they hide.
		if !main.Private && !cfg.Site.ForCustomers() {
			main.Site.Components = components
		}
		main.FromFile = fromFile
		main.Scopes = nil
	}
}

// replaceDestinations also takes over any other destination with an entry's name or address.
func (s *Setup) replaceDestinations(cfg *fleet.Config, fromFile bool) {
	var replaced, kept []fleet.Destination
	for _, to := range s.Destinations {
		if to.FromFile == fromFile || slices.ContainsFunc(cfg.Alerts, to.Clashes) {
			replaced = append(replaced, to)
		} else {
			kept = append(kept, to)
		}
	}
	if fromFile {
		s.Destinations = slices.Concat(fleet.Identify(cfg.FileAlerts(), replaced, kept), kept)
	} else {
		s.Destinations = slices.Concat(kept, fleet.Identify(cfg.Alerts, replaced, kept))
	}
}

// Edit lets edit change an organisation while nobody else can, and stores the result unless it fails.
// It may replace a fleet's Fleet and Windows, but not change what they point to.
func (s *Store) Edit(ctx context.Context, org OrgID, now fleet.Instant, edit func(*Setup) error) error {
	return s.writeInTurn(ctx, org, "saving", func(q *queries) { q.edit(org, q.nextSeq(), now, edit) })
}

func (q *queries) edit(id OrgID, seq Seq, now fleet.Instant, edit func(*Setup) error) {
	q.lockOrgs(ShardsOf(id))
	org := q.org(id)
	fleets := q.fleets(`f.org_id = ? AND f.place > 0`, id)
	if q.err != nil {
		return
	}
	setup := &Setup{Org: org, Fleets: slices.Clone(fleets), storedPages: org.Pages}
	setup.Pages = slices.Clone(org.Pages)
	setup.Destinations = slices.Clone(org.Destinations)
	setup.readFleets = func(names []string) []FleetRecord { return q.fleetsNamed(id, names) }
	setup.readImports = func() *Imports { return q.imports(id) }
	q.fail(edit(setup))
	if q.entry != nil && q.err == nil {
		q.logChanges(setupChanges(&Setup{Org: org, Fleets: fleets}, setup, now)...)
	}
	if len(setup.renames) > 0 {
		q.saveRenames(id, setup.renames, seq)
		fleets = q.fleets(`f.org_id = ? AND f.place > 0`, id)
	}
	q.run(`UPDATE orgs SET name = ?, quota = ?, seq = ? WHERE id = ?`, text(setup.Name), q.toJSON(setup.Quota), seq, id)
	q.saveDestinations(id, org.Destinations, setup.Destinations, now)
	dateReviews(setup.Pages, now)
	q.savePages(id, org.Pages, setup.Pages, seq)
	returning := q.fleetsNamed(id, NewNames(fleets, setup.Fleets))
	q.saveFleets(slices.Concat(fleets, returning), setup, seq, now)
	q.saveImports(setup, seq, now)
}

// fleetsNamed is how an edit reads the removed fleets that it needs. They pile up for
// ever, and reading all would make each edit slower than the last.
func (q *queries) fleetsNamed(org OrgID, names []string) (found []FleetRecord) {
	for chunk := range slices.Chunk(names, q.dialect.rowsPerStatement) {
		args := []any{org}
		for _, name := range chunk {
			args = append(args, name)
		}
		found = append(found, q.fleets(`f.org_id = ? AND f.name IN `+placeholders(len(chunk)), args...)...)
	}
	return found
}

// NewNames lists the names of those fleets after an edit that were not there before it.
func NewNames(before, after []FleetRecord) (names []string) {
	known := make(map[string]bool, len(before))
	for _, f := range before {
		known[f.Fleet.Name] = true
	}
	for _, f := range after {
		if !known[f.Fleet.Name] {
			names = append(names, f.Fleet.Name)
		}
	}
	return names
}

// File is the operator's fleet file, as one aggregator has it.
type File struct {
	Config *fleet.Config
	// Digest names the file's meaning, and Previous that of the file that this aggregator
	// had before, if it knows.
	Digest, Previous string
	// Deliberate marks a file that was edited or reloaded while the aggregator ran.
	Deliberate bool
	// OnLookAlikes, if set, is given Setup.LookAlikes.
	OnLookAlikes func(map[string]string)
	// OnKeptComponents, if set, is called if the file has no components, and the main page keeps those that it had.
	OnKeptComponents func()
}

// ApplyFile makes the operator's fleets and alerts match the file, and reports whether they
// now do. It passes over a file that has been superseded, unless this aggregator had the
// current one before it: then somebody has gone back on purpose.
func (s *Store) ApplyFile(ctx context.Context, file File, now fleet.Instant) (applied bool, err error) {
	err = s.write(ctx, "saving the fleet file", func(q *queries) {
		seq := q.nextSeq()
		var current string
		q.query(`SELECT current_file FROM installation`).into(&current)
		isNew := q.run(`INSERT INTO files (digest) VALUES (?) ON CONFLICT DO NOTHING`, file.Digest) > 0
		applied = isNew || file.Deliberate || file.Digest == current || current != "" && file.Previous == current
		// A file with the current meaning may still be written differently.
		if applied {
			q.run(`UPDATE installation SET current_file = ?`, file.Digest)
			q.entry = &AuditEntry{Org: Operator, At: now, Actor: OperatorActor, Action: "file.load"}
			defer q.logOnlyChanges()
			q.edit(Operator, seq, now, func(setup *Setup) error {
				before := slices.Clone(setup.Fleets)
				setup.Replace(file.Config, true)
				if file.OnLookAlikes != nil {
					file.OnLookAlikes(setup.LookAlikes(before))
				}
				kept := setup.Pages[0].Site.ForCustomers() && !file.Config.Site.ForCustomers()
				if kept && file.OnKeptComponents != nil {
					file.OnKeptComponents()
				}
				return nil
			})
		}
	})
	return applied, err
}

// ReleaseFile hands what the operator's file gave to the members, who can then edit it,
// and returns how many fleets that was. Only an edited or reloaded file takes it back.
func (s *Store) ReleaseFile(ctx context.Context, now fleet.Instant) (released int, err error) {
	err = s.write(ctx, "releasing the fleet file", func(q *queries) {
		seq := q.nextSeq()
		q.run(`UPDATE installation SET current_file = ''`)
		q.entry = &AuditEntry{Org: Operator, At: now, Actor: OperatorActor, Action: "file.release"}
		q.edit(Operator, seq, now, func(setup *Setup) error {
			for i, f := range setup.Fleets {
				if f.FromFile {
					setup.Fleets[i].FromFile = false
					setup.Fleets[i].Scope = Unclaimed
					released++
				}
			}
			for i, to := range setup.Destinations {
				if to.FromFile {
					setup.Destinations[i].FromFile = false
					setup.Destinations[i].Scope = Unclaimed
				}
			}
			setup.Pages[0].FromFile = false
			return nil
		})
	})
	return released, err
}
