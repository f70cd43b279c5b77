package prober

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"ajar/dns"
	"ajar/fleet"
)

// recordDoorsOf lists a route's doors for a dns: target, whose families are those of the provider's nameservers.
func (p doorPlan) recordDoorsOf(route dns.Route) []knownDoor {
	var doors []knownDoor
	for _, family := range route.Families {
		doors = append(doors, knownDoor{Name: route.Name, Provider: route.Provider, Family: family})
	}
	if len(doors) == 0 {
		doors = slices.DeleteFunc(slices.Clone(p.known), func(k knownDoor) bool { return k.Provider != route.Provider })
	}
	switch {
	case len(doors) > 0:
		return doors
	case route.Provider == fleet.SystemProvider && p.blind():
		return []knownDoor{{Name: route.Name}}
	}
	return []knownDoor{{Name: route.Name, Provider: route.Provider}}
}

// testRecords judges a dns: door by the answer that found it.
func (r *round) testRecords(e *fleet.Endpoint, a *dns.Answer) []outcome {
	if len(a.Values) == 0 {
		return nil
	}
	o := outcome{timing: fleet.Timing{DNS: a.Took}, transcript: r.newTranscript(netip.Addr{})}
	expected, err := e.Expected()
	switch {
	case err != nil:
		o.problem = &problem{blindness: fleet.UnknownTargets}
	case len(expected) == 0, slices.Equal(expected, a.Values):
	case r.hidesValues(a):
		o.problem = closed(fleet.StageDNS, "the %s records of %s are not the expected ones, according to the resolver",
			e.Record, e.Name)
	default:
		o.problem = closed(fleet.StageDNS, "the %s records of %s %s", e.Record, e.Name, difference(expected, a.Values))
	}
	if o.transcript != nil {
		o.transcript.records(e, a, o.problem == nil, r.hidesValues(a))
	}
	return []outcome{o}
}

// hidesValues reports whether a tenant may not see an answer: the resolver may know the operator's internal names.
func (r *round) hidesValues(a *dns.Answer) bool {
	return a.Recursive && !r.job.Unguarded && !r.job.Private
}

func (t *Transcript) records(e *fleet.Endpoint, a *dns.Answer, passed, hidden bool) {
	if !hidden {
		t.line(strings.Join(a.Values, "\n"))
	}
	if len(e.Target.Expect) > 0 {
		t.rule(RuleResult{Key: "expect", Text: strings.Join(e.Target.Expect, ", "), Passed: passed})
	}
}

func difference(expected, found []string) string {
	var parts []string
	note := func(format string, values, others []string) {
		var quoted []string
		for _, value := range values {
			if !slices.Contains(others, value) {
				quoted = append(quoted, fmt.Sprintf("%.100q", value))
			}
		}
		if len(quoted) > 0 {
			parts = append(parts, fmt.Sprintf(format, strings.Join(quoted, ", ")))
		}
	}
	note("lack %s", expected, found)
	note("have the unexpected %s", found, expected)
	return strings.Join(parts, " and ")
}
