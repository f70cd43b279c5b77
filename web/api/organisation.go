package api

import (
	"context"
	"time"

	"ajar/manage"
	"ajar/store"
)

func (r routes) organisation() {
	add(r, operation("get-organisation", "GET /organisation", "Read the token's organisation, and its role there"), caller.getOrganisation)
	act(r, operation("rename-organisation", "PATCH /organisation", "Rename the organisation"), caller.rename)
	act(r, operation("delete-organisation", "DELETE /organisation", "Erase the organisation for good"), caller.deleteOrganisation)
	answer(r, operation("get-quota", "GET /quota", "Read the quota, and how much of it is used"), caller.getQuota)
	answer(r, operation("list-audit", "GET /audit", "List the audit log, newest first"), caller.listAudit)
	r.export()
}

// Organisation is the one that a token belongs to.
type Organisation struct {
	Slug string `json:"slug"`
	Name string `json:"name"`
	Ranked
}

func (c caller) getOrganisation(context.Context, *none) (*versioned[Organisation], error) {
	org := Organisation{c.access.Slug, c.access.Name, Ranked{c.Role.String()}}
	return withVersion(manage.NameVersion(org.Name), org), nil
}

// NewName renames an organisation. Its slug stays.
type NewName struct {
	Name string `json:"name"`
}

type renameInput struct {
	Precondition
	Body NewName
}

func (c caller) rename(ctx context.Context, in *renameInput) error {
	return in.on(c.Caller, func(d manage.Caller) error { return d.Rename(ctx, in.Body.Name) })
}

type deletionInput struct {
	Confirm string `query:"confirm" required:"true" doc:"The organisation's slug."`
}

func (c caller) deleteOrganisation(ctx context.Context, in *deletionInput) error {
	return c.DeleteOrg(ctx, in.Confirm)
}

// Quota is what the operator allows.
type Quota struct {
	Fleets                  Allowance `json:"fleets"`
	Doors                   Allowance `json:"doors"`
	ShortestIntervalSeconds float64   `json:"shortest_interval_seconds"`
}

// Allowance is one limit, and how much of it is used.
type Allowance struct {
	Used int `json:"used"`
	Most int `json:"most"`
}

func (c caller) getQuota(ctx context.Context, _ *none) (Quota, error) {
	o, err := c.Overview(ctx)
	used := o.Usage()
	return Quota{Allowance{used.Fleets, o.Quota.Fleets}, Allowance{used.Doors, o.Quota.Doors}, o.Quota.Interval.Seconds()}, err
}

// AuditEntry is one line of the audit log.
type AuditEntry struct {
	ID      int64     `json:"id"`
	At      time.Time `json:"at"`
	Actor   string    `json:"actor"`
	Action  string    `json:"action"`
	Subject string    `json:"subject"`
}

func (c caller) listAudit(ctx context.Context, in *Paging) (List[AuditEntry], error) {
	read := func(before int64, most int) ([]store.Entry, error) { return c.Audit(ctx, before, most) }
	return pageOfLog(in, read, func(e store.Entry) int64 { return e.ID }, func(e store.Entry) AuditEntry {
		return AuditEntry{e.ID, e.At.Time(), e.Actor, e.Action, e.Subject}
	})
}
