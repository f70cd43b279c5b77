package dashboard

import (
	"slices"

	"ajar/config"
	"ajar/fleet"
	"ajar/internal/refusal"
	"ajar/manage/survey"
)

// proposal is a fleet that a survey suggests. It travels in the form, so that what is saved is what was shown.
type proposal struct{ name, spec string }

var surveyScreen = screen{title: "Add a fleet", section: "/fleets"}

// showSurvey asks for a domain, and keeps any proposals that could not be saved.
func showSurvey(r *request) error { return r.show(surveyScreen, surveyPage(r, nil, r.proposals())) }

func runSurvey(r *request) error {
	found, err := r.caller.Survey(r.ctx, r.text("domain"))
	if err != nil {
		return err
	}
	return r.runPage(func(r *request) error {
		return r.show(surveyScreen, surveyPage(r, &found, r.propose(found)))
	})
}

// propose gives each fleet a name that is free.
func (r *request) propose(found survey.Survey) (proposals []proposal) {
	for _, f := range found.Fleets {
		spec := string(config.YAML(f.Value))
		proposals = append(proposals, proposal{name: r.org.UnusedName(f.Name), spec: spec})
	}
	return proposals
}

func (r *request) proposals() (proposals []proposal) {
	for _, name := range r.posted["offered"] {
		if spec := r.lines("spec-" + name); spec != "" {
			proposals = append(proposals, proposal{name: name, spec: spec})
		}
	}
	return proposals
}

func (p proposal) source() config.Source[config.Spec] {
	return config.Text[config.Spec]([]byte(p.spec))
}

// describe reads a proposal back, to show what it would probe.
func (p proposal) describe() (title string, targets []string) {
	d, err := config.Compile(p.name, p.source(), config.Org{})
	if err != nil {
		return p.name, nil
	}
	for _, target := range d.Fleet.Targets {
		targets = append(targets, target.URL)
	}
	return titleOf(d.Fleet), targets
}

func saveProposals(r *request) error {
	var saved []string
	for _, p := range r.proposals() {
		if !slices.Contains(r.posted["take"], p.name) {
			continue
		}
		err := r.caller.AddFleet(r.ctx, p.name, p.source())
		if err != nil && len(saved) > 0 {
			partial := *r.userError(err)
			reason := sentence(partial.Message)
			partial.Message = "Ajar saved " + fleet.List(saved) + ", but not " + p.name + ". " + reason
			partial.Cause = nil // or the form would say that nothing was saved
			return &partial
		}
		if err != nil {
			return err
		}
		saved = append(saved, p.name)
		r.posted.Del("spec-" + p.name)
	}
	if len(saved) == 0 {
		return refusal.Invalid("Tick at least one fleet to save.")
	}
	message := "Ajar is now watching " + fleet.List(saved) + ". The first results will appear here shortly."
	return r.flash(r.link(""), message)
}
