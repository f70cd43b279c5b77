package config

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"ajar/fleet"
	"ajar/internal/xslices"
)

// Address returns the URL that the target's doors lead to: its own, or that of its first step.
func (s TargetSpec) Address() TargetURL {
	if s.URL == "" && len(s.Steps) > 0 {
		return s.Steps[0].URL
	}
	return s.URL
}

// leadWithFirstStep gives a target with steps the address of the first, and clears what belongs in a step.
func leadWithFirstStep(p *place, written TargetSpec, s *TargetSpec) {
	if len(s.Steps) == 0 {
		if written.Steps != nil {
			p.at(&s.Steps).fail("the list is empty; add a step, like `- url: https://example.com/login`")
		}
		return
	}
	for _, k := range Keys[TargetSpec]() {
		if k.Name == "headers" || !slices.Contains(names(Keys[StepSpec]()), k.Name) {
			continue
		}
		if k.IsSet(written) {
			p.child(k.Name).failKey("a target with `steps` has no `%s` of its own; move it into a step", k.Name)
		}
		k.field(s).SetZero()
	}
	s.URL = TargetURL(strings.TrimSpace(string(s.Steps[0].URL)))
	p.children["url"] = p.at(&s.Steps).item(0).child("url")
}

// stepList is the state of compiling one target's steps.
type stepList struct {
	// target has the first step's URL, and endpoints are its own, or none if that URL is not valid.
	target    *fleet.Target
	endpoints []fleet.Endpoint
	hosts     []fleet.Host
	specs     []StepSpec
	// text is all that the steps say.
	text string
	// kept has the names that the steps so far keep.
	kept []string
}

func (l *stepList) compile(p *place) (steps []fleet.Step) {
	if len(l.specs) == 0 {
		return nil
	}
	l.text = string(RevealJSON(l.specs))
	for i, spec := range l.specs {
		if p.shouldStop() {
			break
		}
		steps = append(steps, l.compileStep(p.item(i), spec))
	}
	for _, name := range slices.Sorted(maps.Keys(l.target.Headers)) {
		if slices.ContainsFunc(placeholdersIn(l.target.Headers[name]), l.isKeptAnywhere) {
			p.parent.child("headers").child(name).fail("a kept value is filled in only in a step's own headers")
		}
	}
	return steps
}

func (l *stepList) compileStep(p *place, s StepSpec) fleet.Step {
	p.check(&s, Keys[StepSpec](), "a step must be a map, like `{url: https://example.com/login}`")
	step := fleet.Step{
		URL:      l.compileURL(p, &s),
		Method:   compileMethod(p.at(&s.Method), s.Method),
		Headers:  compileHeaders(p.at(&s.Headers), s.Headers),
		Body:     string(s.Body),
		Status:   compileStatuses(p.at(&s.Status), s.Status),
		Contains: s.Contains,
	}
	step.Redirects = compileRedirects(s.Redirects, step.Status)
	checkRequest(p, step.Method, step.Contains, step.Headers)
	l.checkPlaceholders(p, &s, step)
	scope := ruleScope{method: step.Method, kept: l.kept}
	step.Require = scope.compileRules(p.at(&s.Require), s.Require)
	for _, keep := range s.Keep {
		value := p.at(&s.Keep).child(keep.Name)
		checkKeptName(value, keep.Name)
		step.Keep = append(step.Keep, fleet.Keep{Name: keep.Name, Value: scope.compileValue(value, keep.Value)})
		l.kept = append(l.kept, keep.Name)
	}
	return step
}

var keptName = regexp.MustCompile(`^[A-Za-z_]\w{0,63}$`)

func checkKeptName(p *place, name string) {
	switch placeholder := "{" + name + "}"; {
	case !keptName.MatchString(name):
		p.fail("a kept value's name has up to 64 letters, digits and `_`, and does not start with a digit")
	case nearPlaceholder.MatchString(placeholder):
		p.fail("this is too like {host}, which stands for the fleet's hosts; choose another name")
	}
}

var originParts = regexp.MustCompile(`^([a-z][a-z0-9+.-]*://)(?:[^/?#]*@)?([^/?#]*)`)

// origin returns the start of a complete URL, up to its path and without its user.
func origin(url string) string {
	parts := originParts.FindStringSubmatch(url)
	if parts == nil {
		return ""
	}
	return parts[1] + parts[2]
}

// compileURL takes a path as one at the first step's origin.
func (l *stepList) compileURL(p *place, s *StepSpec) string {
	if s.URL == "" {
		p.fail("the step has no `url`; add, say, `url: https://example.com/login`")
	}
	if s.URL == "" || len(l.endpoints) == 0 {
		return ""
	}
	address := p.at(&s.URL)
	url := completeURL(string(s.URL))
	if strings.HasPrefix(string(s.URL), "/") {
		url = origin(l.target.URL) + string(s.URL)
	}
	// Only with {host} in the first URL does each door know its host.
	hosts := l.hosts
	if !strings.Contains(l.target.URL, fleet.HostPlaceholder) {
		hosts = nil
	}
	endpoints, err := expand(&fleet.Target{URL: url}, hosts, nil)
	switch {
	case hosts == nil && strings.Contains(url, fleet.HostPlaceholder):
		address.fail("it uses {host}, and the first step does not; use it in both, or in neither")
	case fleet.KeptPlaceholder.MatchString(strings.ReplaceAll(origin(url), fleet.HostPlaceholder, "")):
		address.fail("a kept value can stand only in the path or the query, like /orders/{id}")
	case err != nil:
		address.failURL(string(s.URL), err)
	case !l.sameOrigins(endpoints):
		address.fail("every step goes to the first one's scheme, name and port; write only the path, like /me, " +
			"or give this request a target of its own")
	}
	return url
}

// sameOrigins takes a step's endpoint for each host, or its only one.
func (l *stepList) sameOrigins(endpoints []fleet.Endpoint) bool {
	for i, first := range l.endpoints {
		e := endpoints[min(i, len(endpoints)-1)]
		if e.Protocol != first.Protocol || e.Name != first.Name || e.Port != first.Port {
			return false
		}
	}
	return true
}

// checkPlaceholders refuses a {name} that would be sent as written. It quotes none but a kept one, since the
// others are parts of secrets.
func (l *stepList) checkPlaceholders(p *place, s *StepSpec, step fleet.Step) {
	l.checkKept(p.at(&s.URL), strings.ReplaceAll(step.URL, fleet.HostPlaceholder, ""))
	for _, name := range slices.Sorted(maps.Keys(step.Headers)) {
		l.checkKept(p.at(&s.Headers).child(name), step.Headers[name])
	}
	// Braces are common in a body, as in GraphQL's {me}, so there it takes a sign that a value was meant.
	hasUnused := slices.ContainsFunc(l.kept, l.isUnused)
	for _, name := range placeholdersIn(step.Body) {
		if hasUnused || l.isKeptAnywhere(name) {
			l.checkKept(p.at(&s.Body), "{"+name+"}")
		}
	}
	l.checkUnfilled(p.at(&s.Contains), s.Contains)
	for i, text := range s.Require {
		l.checkUnfilled(p.at(&s.Require).item(i), string(text))
	}
	uses := 0
	for _, name := range xslices.Set(l.kept) {
		for _, text := range slices.AppendSeq([]string{step.URL, step.Body}, maps.Values(step.Headers)) {
			uses += strings.Count(text, "{"+name+"}")
		}
	}
	if uses > maxKeptUses {
		p.fail("it uses kept values %d times, over the limit of %d", uses, maxKeptUses)
	}
}

func (l *stepList) checkKept(p *place, text string) {
	for _, name := range placeholdersIn(text) {
		switch {
		case p.failed, slices.Contains(l.kept, name):
		case l.isKeptAnywhere(name):
			p.fail("{%s} is not kept until later; only the steps after its `keep` can use it", name)
		case len(l.kept) == 0:
			p.fail("it has a {name} that no earlier step keeps; add, say, `keep: {token: json.token}` to one")
		default:
			p.fail("it has a {name} that no earlier step keeps; %s", suggest(name, l.kept))
		}
	}
}

// checkUnfilled refuses a kept value's {name} in a check, where it would be compared as written.
func (l *stepList) checkUnfilled(p *place, text string) {
	for _, name := range l.kept {
		if strings.Contains(text, "{"+name+"}") {
			p.fail("{%s} is filled in only in a request; a rule reads it as kept.%[1]s, with no quotes", name)
		}
	}
}

func (l *stepList) isKeptAnywhere(name string) bool {
	return slices.ContainsFunc(l.specs, func(s StepSpec) bool {
		return slices.ContainsFunc(s.Keep, func(keep Named[Rule]) bool { return keep.Name == name })
	})
}

func (l *stepList) isUnused(name string) bool {
	return !strings.Contains(l.text, "{"+name+"}") && !strings.Contains(l.text, "kept."+name)
}

func placeholdersIn(text string) (found []string) {
	for _, match := range fleet.KeptPlaceholder.FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return xslices.Set(found)
}
