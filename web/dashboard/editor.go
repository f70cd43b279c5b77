package dashboard

import (
	"errors"
	"slices"

	"github.com/a-h/templ"

	"ajar/config"
	"ajar/manage"
)

// draft is a fleet or a timer in an editor. A new one has no name yet.
type draft struct {
	name, version string
	// spec is what is stored, with its secrets hidden.
	spec config.Spec
	// typed is what was brought from the other tab, if anything. The editor starts from that.
	typed *config.Spec
	timer bool
	// scope is that of the apply that made it, if one did.
	scope string
}

func draftOf(f manage.FleetDetail) draft {
	return draft{
		name:    f.Config.Name,
		version: f.Version(),
		spec:    f.Shown(),
		timer:   f.Config.Timer != nil,
		scope:   f.Scope(),
	}
}

// editorLinks are an editor's heading, its way back, and the addresses of its two tabs.
type editorLinks struct{ title, back, backLabel, form, yaml string }

func (d draft) links(r *request) editorLinks {
	if d.name != "" {
		back := r.fleetLink(d.name, "")
		return editorLinks{
			title: "Edit " + d.name, back: back, backLabel: d.name, form: back + "/edit", yaml: back + "/yaml",
		}
	}
	if d.timer {
		return editorLinks{
			title: "Add a timer", back: r.link("/timers"), backLabel: "Timers",
			form: r.link("/new/timer"), yaml: r.link("/new/yaml?" + timerQuery),
		}
	}
	return editorLinks{
		title: "Add a fleet", back: r.link("/fleets"), backLabel: "Fleets",
		form: r.link("/new/form"), yaml: r.link("/new/yaml"),
	}
}

func (r *request) postedYAML() config.Source[config.Spec] {
	return config.Text[config.Spec]([]byte(r.lines("yaml")))
}

// postedDraft is the fleet that a posted editor is for, as it is now. Somebody may have removed
// it, or made a timer of it, and what was typed still needs its own fields.
func (r *request) postedDraft() draft {
	d := draft{name: r.Param("fleet"), version: manage.Absent}
	if f, err := r.fleet(); err == nil {
		d = draftOf(f)
	}
	if !r.posted.Has("yaml") {
		d.timer = r.posted.Has("period")
	}
	return r.withTyped(d)
}

func (r *request) showEditor(editor func(*request, draft) templ.Component, d draft) error {
	s := screen{title: d.links(r).title, section: "/fleets"}
	if d.timer {
		s.section = "/timers"
	}
	return r.show(s, editor(r, d))
}

// timerQuery tells the YAML editor that what is new is a timer.
const timerQuery = "timer"

func (r *request) newYAMLDraft() draft { return draft{timer: r.QueryParams().Has(timerQuery)} }

func showNewForm(r *request) error { return r.showEditor(formPage, r.withTyped(draft{})) }

func showNewTimer(r *request) error { return r.showEditor(formPage, r.withTyped(draft{timer: true})) }

func showNewYAML(r *request) error { return r.showEditor(yamlPage, r.newYAMLDraft()) }

func showForm(r *request) error {
	if r.posted.Has("version") {
		return r.showEditor(formPage, r.postedDraft())
	}
	f, err := r.fleet()
	if err != nil {
		return err
	}
	if f.FromFile {
		return showYAML(r)
	}
	return r.show(r.fleetScreen(f, "Edit "+titleOf(f.Config), false), formPage(r, draftOf(f)))
}

func showYAML(r *request) error {
	if r.posted.Has("version") {
		return r.showEditor(yamlPage, r.postedDraft())
	}
	f, err := r.fleet()
	if err != nil {
		return err
	}
	if f.FromFile || !r.canEdit() {
		return r.show(r.fleetScreen(f, titleOf(f.Config)+" as YAML", false), readOnlyPage(r, f))
	}
	return r.show(r.fleetScreen(f, "Edit "+titleOf(f.Config), false), yamlPage(r, draftOf(f)))
}

func addByYAML(r *request) error {
	if r.posted.Has(switchButton) {
		return r.switchToForm(r.newYAMLDraft())
	}
	if r.posted.Has(tryButton) {
		return r.try(r.postedYAML(), showNewYAML)
	}
	return r.add(r.postedYAML())
}

func addByForm(r *request) error { return r.takeForm(r.withTyped(draft{}), showNewForm, r.add) }

func addTimer(r *request) error {
	return r.takeForm(r.withTyped(draft{timer: true}), showNewTimer, r.add)
}

// takeForm does what the button that was pressed is for.
func (r *request) takeForm(d draft, editor handler, save func(config.Source[config.Spec]) error) error {
	if r.rearrange() {
		return r.showAgain(editor)
	}
	source := r.source(d)
	if r.posted.Has(switchButton) {
		return r.switchToYAML(d, source)
	}
	if err := r.checkEssentials(d); err != nil {
		return err
	}
	if r.posted.Has(tryButton) {
		return r.try(source, editor)
	}
	return save(source)
}

func (r *request) add(source config.Source[config.Spec]) error {
	name := r.text("name")
	if err := r.caller.AddFleet(r.ctx, name, source); err != nil {
		return atNameField(err, name)
	}
	return r.showSaved(name, "Ajar is now watching "+name+".")
}

// showSaved leads to the fleet, with the good news unless there is a warning.
func (r *request) showSaved(name, news string) error {
	if warning := r.caller.ReachWarning(r.ctx, name); warning != "" {
		return r.flashWarning(r.fleetLink(name, ""), "It is saved, but "+warning)
	}
	return r.flash(r.fleetLink(name, ""), news)
}

// atNameField moves what is wrong with a new fleet's name from the top of its spec to the field that it was typed in.
func atNameField(err error, name string) error {
	list, isList := errors.AsType[*config.Error](err)
	unfit, isUnfit := errors.AsType[*config.Error](config.CheckName(name))
	if !isList || !isUnfit {
		return err
	}
	message := unfit.Problems[0].Message
	list.Problems = slices.DeleteFunc(list.Problems, func(p config.Problem) bool { return p.Message == message })
	list.Problems = append(list.Problems, config.Problem{Field: nameField.name, Message: message})
	return err
}

func saveByYAML(r *request) error {
	if r.posted.Has(switchButton) {
		if err := r.readOrg(); err != nil {
			return err
		}
		return r.switchToForm(r.postedDraft())
	}
	if r.posted.Has(tryButton) {
		return r.try(r.postedYAML(), showYAML)
	}
	return r.save(r.postedYAML())
}

func saveByForm(r *request) error {
	if err := r.readOrg(); err != nil {
		return err
	}
	return r.takeForm(r.postedDraft(), showForm, r.save)
}

func (r *request) save(source config.Source[config.Spec]) error {
	name := r.Param("fleet")
	if _, err := r.versionedCaller().PutFleet(r.ctx, name, source); err != nil {
		return err
	}
	return r.showSaved(name, "Your changes are saved.")
}
