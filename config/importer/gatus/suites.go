package gatus

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"ajar/config"
	"ajar/config/importer"
	"ajar/fleet"
)

// These are Gatus's defaults for a suite.
const (
	usualSuiteInterval = 10 * time.Minute
	usualSuiteTimeout  = 5 * time.Minute
)

const maxServers = 20

// addSuite makes one fleet with steps. Since those all go to one server, a suite with several makes one for each.
func (c *converter) addSuite(suite setting) {
	parts := byServer(suite)
	if len(parts) == 0 || len(parts) > maxServers {
		c.add(suite, serviceOf(suite), nil, func(*config.Spec) error {
			return fmt.Errorf("a suite needs `endpoints`, at up to %d servers", maxServers)
		})
		return
	}
	for i, part := range parts {
		s := serviceOf(suite)
		s.table = suiteTable
		at := suite
		if len(parts) > 1 {
			s.table = noTable
			at = part[0]
			s.name += ": " + part[0].Get("name").Value()
		}
		c.add(at, s, part, func(spec *config.Spec) error {
			if len(parts) > 1 {
				suite.Differs("the suite goes to several servers, so each has a fleet, and those run in any order")
			}
			spec.Maintenance = convertWindows([]setting{c.root.Get("maintenance")})
			elsewhere := slices.Concat(slices.Concat(parts[:i], parts[i+1:])...)
			return convertSuite(suite, part, newSuiteContext(suite, elsewhere), spec)
		})
	}
}

var webServer = regexp.MustCompile(`^(https?://|\$\{)[^/?#]*`)

// byServer keeps the order of each server's endpoints. One that is not on the web stands alone.
func byServer(suite setting) (parts [][]setting) {
	places := map[string]int{}
	context := newSuiteContext(suite, nil)
	for _, endpoint := range suite.Get("endpoints").List() {
		server := webServer.FindString(context.fill(endpoint.Get("url").Value()))
		if i, known := places[server]; known && server != "" {
			parts[i] = append(parts[i], endpoint)
		} else {
			places[server] = len(parts)
			parts = append(parts, []setting{endpoint})
		}
	}
	return parts
}

func convertSuite(suite setting, endpoints []setting, context *suiteContext, spec *config.Spec) error {
	if len(endpoints) > config.MaxSteps {
		const advice = "which is the limit on steps; split it"
		return fmt.Errorf("it makes over %d requests to one server, %s", config.MaxSteps, advice)
	}
	var total time.Duration
	for i, endpoint := range endpoints {
		c := &check{Setting: endpoint, spec: spec, group: suite.Get("group").Value(), context: context}
		timeout, err := c.convertStep(endpoints[i+1:])
		if err != nil {
			return err
		}
		total += timeout
		if always := endpoint.Get("always-run"); always.Flag(false) && i > 0 {
			always.Differs("no step runs after one that has failed, so nothing is cleaned up then")
		}
	}
	limit, err := length(suite.Get("timeout"), usualSuiteTimeout)
	if err != nil {
		return err
	}
	return convertTiming(suite.Get("interval"), usualSuiteInterval, min(total, limit), spec)
}

// convertStep adds the endpoint to the fleet's one target, and returns the time that it may take.
func (c *check) convertStep(later []setting) (time.Duration, error) {
	if err := c.convert(); err != nil {
		return 0, err
	}
	timeout, err := c.timeout()
	if err != nil || c.protocol != fleet.HTTP {
		c.spec.Targets = []config.TargetSpec{c.target}
		return timeout, err
	}
	// A fleet's timeout is for all of its steps together.
	isTimed := func(rule config.Rule) bool { return strings.HasPrefix(string(rule), elapsedExpr+" <") }
	if !slices.ContainsFunc(c.target.Require, isTimed) {
		c.require(fmt.Sprintf("%s <= duration(%q)", elapsedExpr, timeout))
	}
	t := c.target
	step := importer.StepOf(t)
	step.Keep, err = c.convertStore(later)
	if err != nil {
		return 0, err
	}
	if c.spec.Targets == nil {
		c.spec.Targets = []config.TargetSpec{importer.ClientOf(t)}
	}
	whole := &c.spec.Targets[0]
	if !reflect.DeepEqual(importer.ClientOf(*whole), importer.ClientOf(t)) {
		return 0, errors.New("its endpoints have different `client` settings, and a fleet's steps share theirs")
	}
	whole.Steps = append(whole.Steps, step)
	return timeout, nil
}

// convertStore keeps only what a later step reads, since a step fails if there is nothing to keep.
func (c *check) convertStore(later []setting) (keep config.Map[config.Rule], err error) {
	store := c.Get("store")
	store.Cover()
	for _, entry := range store.Keys {
		isRead := func(endpoint setting) bool { return reads(endpoint.Tree, entry.Name) }
		if !slices.ContainsFunc(later, isRead) {
			continue
		}
		value, err := c.resolve(strings.TrimSpace(store.Get(entry.Name).Value()))
		switch {
		case err != nil, value.kind == duration, value.kind == domainExpiry, value.kind == truth:
			return nil, fmt.Errorf("it stores `%.100s`, which Ajar cannot keep", entry.Value.Text)
		case value.kind == constant:
			c.context.values[entry.Name] = value
		default:
			name := c.context.keep(entry.Name)
			keep = append(keep, config.Named[config.Rule]{Name: name, Value: config.Rule(value.expr)})
		}
	}
	return keep, nil
}
