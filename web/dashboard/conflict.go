package dashboard

import "ajar/manage"

// guarded is the caller for a form that has a guard. It saves only over the version that the
// form was opened on, or over the one that its user has since seen and chosen to replace.
func (v *visit) guarded() manage.Caller {
	return v.caller.Expecting(v.text("version"), v.text("replace"))
}

// outdated reports whether the form was refused, and was opened on another version than this.
func (f *form) outdated(version string) bool {
	return f.refusal != nil && f.v.text("version") != version
}
