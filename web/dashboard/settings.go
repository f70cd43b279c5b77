package dashboard

import (
	"net/http"

	"ajar/manage"
	"ajar/store"
)

func showSettings(v *visit) error {
	return v.show(screen{title: "Settings", section: "/settings"}, settingsPage(v))
}

func rename(v *visit) error {
	if err := v.guarded().Rename(v.ctx, v.text("name")); err != nil {
		return err
	}
	return v.done(v.link("/settings"), "The organisation is renamed.")
}

func export(v *visit) error {
	// A long history may take longer to write than any page.
	write, err := v.caller.Export(v.c.Request().Context())
	if err != nil {
		return err
	}
	response := v.c.Response()
	response.Header().Set("Content-Type", manage.ExportType)
	response.Header().Set("Content-Disposition", `attachment; filename="`+v.access.Slug+`.jsonl"`)
	response.WriteHeader(http.StatusOK)
	if err := write(response); err != nil {
		_ = v.explain(err)          // for the log: it is too late for a page
		panic(http.ErrAbortHandler) // or the browser would keep a part as if it were the whole
	}
	return nil
}

func deleteOrg(v *visit) error {
	if err := v.caller.DeleteOrg(v.ctx, v.text("slug")); err != nil {
		return err
	}
	return v.done(v.app("/account"), v.access.Name+" is deleted.")
}

func showAudit(v *visit) error {
	entries, p, err := pageBefore(v, "/audit", v.caller.Audit, func(e store.Entry) int64 { return e.ID })
	if err != nil {
		return err
	}
	return v.show(screen{title: "Audit log", section: "/audit"}, auditPage(v, entries, p))
}
