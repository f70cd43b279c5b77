package dashboard

import (
	"github.com/a-h/templ"

	"ajar/config"
	"ajar/manage"
)

// draft is a fleet or a timer in an editor. A new one has no name yet.
type draft struct {
	name, version string
	spec          config.Spec
	timer         bool
	// scope is that of the apply that made it, if one did.
	scope string
}

func draftOf(f manage.FleetDetail) draft {
	return draft{name: f.Config.Name, version: f.Version(), spec: f.Shown(), timer: f.Config.Timer != nil, scope: f.Scope()}
}

// postedDraft is the fleet that a posted editor is for, as it is now. Somebody may have removed
// it, or made a timer of it, and what was typed still needs its own fields.
func (v *visit) postedDraft() draft {
	d := draft{name: v.c.Param("fleet"), version: manage.Absent}
	if f, err := v.fleet(); err == nil {
		d = draftOf(f)
	}
	d.timer = v.posted.Has("period")
	return d
}

func (v *visit) showPosted(editor func(*visit, draft) templ.Component) error {
	d := v.postedDraft()
	return v.show(screen{title: "Edit " + d.name, section: "/fleets"}, editor(v, d))
}

func showNewForm(v *visit) error { return v.show(surveyScreen, formPage(v, draft{})) }

func showNewYAML(v *visit) error {
	example := config.Spec{Title: "Website", Targets: []config.TargetSpec{{URL: "https://example.com/"}}}
	return v.show(surveyScreen, yamlPage(v, draft{spec: example}))
}

func showNewTimer(v *visit) error {
	return v.show(screen{title: "Add a timer", section: "/timers"}, formPage(v, draft{timer: true}))
}

func showForm(v *visit) error {
	if v.posted.Has("version") {
		return v.showPosted(formPage)
	}
	f, err := v.fleet()
	if err != nil {
		return err
	}
	if f.FromFile {
		return showYAML(v)
	}
	return v.show(v.fleetScreen(f, "Edit "+titleOf(f.Config), false), formPage(v, draftOf(f)))
}

func showYAML(v *visit) error {
	if v.posted.Has("version") {
		return v.showPosted(yamlPage)
	}
	f, err := v.fleet()
	if err != nil {
		return err
	}
	if f.FromFile || !v.canEdit() {
		return v.show(v.fleetScreen(f, titleOf(f.Config)+" as YAML", false), readOnlyPage(v, f))
	}
	return v.show(v.fleetScreen(f, "Edit "+titleOf(f.Config), false), yamlPage(v, draftOf(f)))
}

func addByYAML(v *visit) error { return v.add([]byte(v.lines("yaml"))) }

func addByForm(v *visit) error { return v.addDraft(draft{}) }

func addTimer(v *visit) error { return v.addDraft(draft{timer: true}) }

func (v *visit) addDraft(d draft) error {
	if err := v.fill(&d); err != nil {
		return err
	}
	return v.add(d.spec.YAML())
}

func (v *visit) add(spec []byte) error {
	name := v.text("name")
	if err := v.caller.AddFleet(v.ctx, name, spec); err != nil {
		return err
	}
	return v.done(v.fleetLink(name, ""), "Ajar is now watching "+name+".")
}

func saveByYAML(v *visit) error { return v.save(v.c.Param("fleet"), []byte(v.lines("yaml"))) }

func saveByForm(v *visit) error {
	if err := v.readOrg(); err != nil {
		return err
	}
	d := v.postedDraft()
	if err := v.fill(&d); err != nil {
		return err
	}
	return v.save(d.name, d.spec.YAML())
}

func (v *visit) save(name string, spec []byte) error {
	if _, err := v.guarded().PutFleet(v.ctx, name, spec); err != nil {
		return err
	}
	return v.done(v.fleetLink(name, ""), "Your changes are saved.")
}
