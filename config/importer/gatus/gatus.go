// Package gatus converts Gatus's config, and the history in its database.
package gatus

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"ajar/config"
	"ajar/config/importer"
	"ajar/internal/printable"
)

type setting = importer.Setting

type converter struct {
	*importer.Conversion
	// root has one layer for each file.
	root         layers
	databases    []importer.File
	services     []service
	destinations []*destination
	// receivers has the destinations by their address.
	receivers map[string]*destination
	// alertTypes has those that endpoints use, and whether any is sent.
	alertTypes map[string]bool
}

// service is an endpoint, or all or part of a suite, that became a fleet or a timer.
type service struct {
	fleet string
	// name and group are Gatus's.
	name, group string
	paused      bool
	// table is where Gatus keeps its past, and interval is how far apart the results are.
	table    table
	interval time.Duration
}

// Convert reads a config or a folder of them, and any SQLite database that is given with it or named in it.
func Convert(ctx context.Context, in importer.Input) (*importer.Conversion, error) {
	c := &converter{
		Conversion: importer.New("Gatus"),
		receivers:  map[string]*destination{},
		alertTypes: map[string]bool{},
	}
	if err := c.readFiles(in); err != nil {
		return nil, err
	}
	if err := c.addChecks(ctx); err != nil {
		return nil, err
	}
	c.finishAlerts()
	c.passOverProviders()
	c.convertPage()
	c.passOverProcess()
	if err := c.readHistory(ctx); err != nil {
		return nil, err
	}
	return c.Finish("it has no `endpoints` that Ajar can check; is it a Gatus config?")
}

func (c *converter) addChecks(ctx context.Context) error {
	for _, section := range []struct {
		key string
		add func(setting)
	}{
		{"endpoints", func(s setting) { c.addEndpoint(s, convertEndpoint) }},
		{"suites", c.addSuite},
		{"external-endpoints", func(s setting) { c.addEndpoint(s, convertExternal) }},
	} {
		for _, s := range c.root.List(section.key) {
			section.add(s)
			if err := c.Err(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *converter) readFiles(in importer.Input) error {
	files, err := in.Files(".yaml", ".yml", ".db", ".sqlite", ".sqlite3")
	if err != nil {
		return err
	}
	var named []importer.File
	for _, file := range files {
		if file.IsDatabase() {
			c.databases = append(c.databases, file)
			continue
		}
		root, err := c.readConfig(file)
		if err != nil {
			return err
		}
		c.root = append(c.root, root)
		if path := root.Get("storage").Get("path"); root.Get("storage").Get("type").Text == "sqlite" {
			named = append(named, in.Find(file, path.Text)...)
		}
	}
	if len(c.root) == 0 {
		return errors.New("there is no config among these files; give Gatus's YAML, with or without its database")
	}
	if len(c.databases) == 0 {
		c.databases = slices.DeleteFunc(named, func(f importer.File) bool { return !f.IsDatabase() })
	}
	return nil
}

func (c *converter) readConfig(file importer.File) (setting, error) {
	data, err := file.Read()
	if err != nil {
		return setting{}, err
	}
	root, err := c.Read(file.Name, importer.MarkVariables(data))
	// The values of Gatus's Helm chart have the config under one key.
	if chart := root.Get("config"); chart.Get("endpoints").Given() && !root.Get("endpoints").Given() {
		return chart, err
	}
	return root, err
}

// passOverProcess keeps out of the notes what is only about running Gatus itself.
func (c *converter) passOverProcess() {
	for _, root := range c.root {
		for _, key := range []string{
			"web", "storage", "metrics", "debug", "concurrency", "disable-monitoring-lock",
			"skip-invalid-config-update", "connectivity",
		} {
			root.Get(key).Cover()
		}
		if remote := root.Get("remote"); remote.Given() {
			remote.Drop("another Gatus makes those checks; convert its config too")
		}
	}
}

func (c *converter) addEndpoint(endpoint setting, convert func(setting, *config.Spec) error) {
	s := serviceOf(endpoint)
	s.table = endpointTable
	windows := append([]setting{c.root.Get("maintenance")}, endpoint.Get("maintenance-windows").List()...)
	c.add(endpoint, s, []setting{endpoint}, func(spec *config.Spec) error {
		spec.Maintenance = convertWindows(windows)
		return convert(endpoint, spec)
	})
}

func serviceOf(s setting) service {
	return service{name: s.Get("name").Value(), group: s.Get("group").Value(), paused: !s.Get("enabled").Flag(true)}
}

// add makes a fleet or a timer, which gets the alerts of all its endpoints.
func (c *converter) add(at setting, s service, endpoints []setting, convert func(*config.Spec) error) {
	wanted, title := s.naming()
	name, spec := c.Add(at, wanted, func(spec *config.Spec) error {
		if title != wanted {
			spec.Title = printable.Line(title, config.MaxTitle)
		}
		// Gatus neither checks nor shows what is not enabled.
		spec.Paused = s.paused
		if s.paused || slices.ContainsFunc(endpoints, hidesAddress) {
			spec.Public = new(false)
		}
		return convert(spec)
	})
	if spec == nil {
		return
	}
	s.fleet = name
	s.interval = intervalOf(*spec)
	c.services = append(c.services, s)
	c.convertAlerts(s, endpoints, spec)
}

// naming names a fleet GROUP_NAME, much as Gatus's URLs do.
func (s service) naming() (name, title string) {
	name = cmp.Or(importer.Key(s.name), "endpoint")
	if s.group == "" {
		return name, s.name
	}
	return strings.TrimPrefix(importer.Key(s.group)+"_", "_") + name, s.group + " / " + s.name
}
