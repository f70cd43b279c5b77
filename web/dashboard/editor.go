package dashboard

import (
	"strconv"

	"ajar/aggregator/manage"
	"ajar/fleet/fleetfile"
	"ajar/internal/refusal"
)

// draft is a fleet or a timer in an editor. A new one has no name yet.
type draft struct {
	name, revision string
	spec           fleetfile.Spec
	timer          bool
}

func draftOf(f manage.Fleet) draft {
	return draft{name: f.Config.Name, revision: strconv.FormatInt(f.Revision, 10), spec: f.Shown(), timer: f.Config.Timer != nil}
}

func showNewForm(v *visit) error { return v.show(surveyScreen, formPage(v, draft{})) }

func showNewYAML(v *visit) error {
	example := fleetfile.Spec{Title: "Website", Targets: []fleetfile.TargetSpec{{URL: "https://example.com/"}}}
	return v.show(surveyScreen, yamlPage(v, draft{spec: example}))
}

func showNewTimer(v *visit) error {
	return v.show(screen{title: "Add a timer", section: "/timers"}, formPage(v, draft{timer: true}))
}

func showForm(v *visit) error {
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
	if err := v.desk.AddFleet(v.ctx, name, spec); err != nil {
		return err
	}
	return v.done(v.fleetLink(name, ""), "Ajar is now watching "+name+".")
}

// unchanged returns the fleet as the posted form showed it, so that no edit undoes another unseen.
func (v *visit) unchanged() (draft, error) {
	if err := v.readOrg(); err != nil {
		return draft{}, err
	}
	f, err := v.fleet()
	if err != nil {
		return draft{}, err
	}
	d := draftOf(f)
	if d.revision != v.text("revision") {
		return d, refusal.Conflict("Somebody has changed %s since you opened it, so nothing was saved. Open it again, and make your changes there.", d.name)
	}
	return d, nil
}

func saveByYAML(v *visit) error {
	d, err := v.unchanged()
	if err != nil {
		return err
	}
	return v.save(d.name, []byte(v.lines("yaml")))
}

func saveByForm(v *visit) error {
	d, err := v.unchanged()
	if err == nil {
		err = v.fill(&d)
	}
	if err != nil {
		return err
	}
	return v.save(d.name, d.spec.YAML())
}

func (v *visit) save(name string, spec []byte) error {
	if _, err := v.desk.PutFleet(v.ctx, name, spec); err != nil {
		return err
	}
	return v.done(v.fleetLink(name, ""), "Your changes are saved.")
}
