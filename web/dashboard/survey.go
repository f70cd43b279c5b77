package dashboard

import (
	"slices"
	"strconv"

	"ajar/config"
	"ajar/fleet"
	"ajar/internal/refusal"
	"ajar/manage/survey"
	"ajar/web/view"
)

// proposal is a fleet that a survey suggests. It travels in the form, so that what is saved is what was shown.
type proposal struct{ name, spec string }

var doorTones = [...]view.Tone{fleet.Untested: view.Unknown, fleet.Open: view.Up, fleet.Closed: view.Down}

var surveyScreen = screen{title: "Add a fleet", section: "/fleets"}

// showSurvey asks for a domain, and keeps any proposals that could not be saved.
func showSurvey(v *visit) error { return v.show(surveyScreen, surveyPage(v, nil, v.proposals())) }

func lookUp(v *visit) error {
	found, err := v.caller.Survey(v.ctx, v.text("domain"))
	if err != nil {
		return err
	}
	return v.display(func(v *visit) error { return v.show(surveyScreen, surveyPage(v, &found, v.propose(found))) })
}

// propose gives each fleet a name that is free.
func (v *visit) propose(found survey.Survey) (proposals []proposal) {
	taken := v.fleetNames(nil)
	for _, f := range found.Fleets {
		name := f.Name
		for n := 2; slices.Contains(taken, name); n++ {
			name = f.Name + "-" + strconv.Itoa(n)
		}
		proposals = append(proposals, proposal{name, string(config.Describe(f).YAML())})
	}
	return proposals
}

func (v *visit) proposals() (proposals []proposal) {
	for _, name := range v.posted["offered"] {
		if spec := v.lines("spec-" + name); spec != "" {
			proposals = append(proposals, proposal{name, spec})
		}
	}
	return proposals
}

// describe reads a proposal back, to show what it would probe.
func (p proposal) describe() (title string, targets []string) {
	f, err := config.ParseFleet(p.name, []byte(p.spec), nil, "")
	if err != nil {
		return p.name, nil
	}
	for _, target := range f.Targets {
		targets = append(targets, target.URL)
	}
	return titleOf(f), targets
}

func saveProposals(v *visit) error {
	var saved []string
	for _, p := range only(v.proposals(), func(p proposal) bool { return slices.Contains(v.posted["take"], p.name) }) {
		if err := v.caller.AddFleet(v.ctx, p.name, []byte(p.spec)); err != nil {
			if len(saved) > 0 {
				problem := v.explain(err)
				return &refusal.Error{Status: problem.Status, Message: "Ajar saved " + fleet.List(saved) + ", but not " + p.name + ". " + sentence(problem.Message)}
			}
			return err
		}
		saved = append(saved, p.name)
		v.posted.Del("spec-" + p.name)
	}
	if len(saved) == 0 {
		return refusal.Invalid("Tick at least one fleet to save.")
	}
	return v.done(v.link(""), "Ajar is now watching "+fleet.List(saved)+". The first results will appear here shortly.")
}
