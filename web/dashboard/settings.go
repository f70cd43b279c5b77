package dashboard

import (
	"net/http"

	"ajar/manage"
	"ajar/store"
)

func showSettings(r *request) error {
	return r.show(screen{title: "Settings", section: "/settings"}, settingsPage(r))
}

func rename(r *request) error {
	if err := r.versionedCaller().Rename(r.ctx, r.text("name")); err != nil {
		return err
	}
	return r.flash(r.link("/settings"), "The organisation is renamed.")
}

func export(r *request) error {
	// A long history may take longer to write than any page.
	write, err := r.caller.Export(r.Request().Context())
	if err != nil {
		return err
	}
	response := r.Response()
	response.Header().Set("Content-Type", manage.ExportType)
	response.Header().Set("Content-Disposition", `attachment; filename="`+r.access.Slug+`.jsonl"`)
	response.WriteHeader(http.StatusOK)
	if err := write(response); err != nil {
		_ = r.userError(err)        // for the log: it is too late for a page
		panic(http.ErrAbortHandler) // or the browser would keep a part as if it were the whole
	}
	return nil
}

func deleteOrg(r *request) error {
	if err := r.caller.DeleteOrg(r.ctx, r.text("slug")); err != nil {
		return err
	}
	return r.flash(r.app("/account"), r.access.Name+" is deleted.")
}

func showAudit(r *request) error {
	entries, p, err := pageBefore(r, "/audit", r.caller.Audit, func(e store.AuditEntry) int64 { return e.ID })
	if err != nil {
		return err
	}
	return r.show(screen{title: "Audit log", section: "/audit"}, auditPage(r, entries, p))
}
