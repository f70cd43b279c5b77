package store

import (
	"context"

	"ajar/fleet"
)

// Role is what a member or a token may do in an organisation. Each includes those before it.
type Role int

// The roles. The zero value may do nothing.
const (
	Viewer Role = iota + 1
	Editor
	Owner
)

func (r Role) String() string { return [...]string{"nobody", "viewer", "editor", "owner"}[r] }

// AuditEntry is one line of an organisation's audit log. It never holds a secret.
type AuditEntry struct {
	ID  int64
	Org OrgID
	At  fleet.Instant
	// Actor is a member's address, a token's name or "operator".
	Actor string
	// Action is such as "fleet.save", and Subject what it was done to.
	Action, Subject string
}

// Audited returns the same database, but each write through it logs the entry in its own
// transaction, so that neither can happen without the other.
func (s *Store) Audited(entry AuditEntry) *Store {
	audited := *s
	audited.entry = &entry
	return &audited
}

// Audit logs an entry.
func (tx AccountsTx) Audit(entry AuditEntry) { tx.q.audit(&entry) }

func (q *queries) audit(e *AuditEntry) {
	if e != nil {
		q.run(`INSERT INTO audit (org_id, at, actor, action, subject) VALUES (?, ?, ?, ?, ?)`,
			e.Org, e.At, text(e.Actor), e.Action, text(e.Subject))
	}
}

// Audit lists an organisation's entries, newest first, from before the one with that id if it is not zero.
func (s *Store) Audit(ctx context.Context, org OrgID, before int64, limit int) ([]AuditEntry, error) {
	return fetch(ctx, s, "reading the audit log", func(q *queries) []AuditEntry {
		e := AuditEntry{Org: org}
		rows := q.query(`SELECT id, at, actor, action, subject FROM audit
			WHERE org_id = ? AND id < ? ORDER BY id DESC LIMIT ?`, org, orNewest(before), limit)
		return collect(rows, &e, &e.ID, &e.At, &e.Actor, &e.Action, &e.Subject)
	})
}
