// Package upptime converts an Upptime repository: its config, its history, and its issues if they were saved.
package upptime

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"ajar/config"
	"ajar/config/importer"
	"ajar/fleet"
	"ajar/internal/xslices"
)

type setting = importer.Setting

type converter struct {
	*importer.Conversion
	input    importer.Input
	file     importer.File
	root     setting
	interval time.Duration
	past
	services []service
}

// service is a site that became a fleet.
type service struct{ fleet, slug, title string }

// Convert reads a repository, or its .upptimerc.yml and any of its other files.
func Convert(ctx context.Context, in importer.Input) (*importer.Conversion, error) {
	c := &converter{Conversion: importer.New("Upptime"), input: in}
	if err := c.readConfig(); err != nil {
		return nil, err
	}
	if err := c.readPast(); err != nil {
		return nil, err
	}
	c.interval = intervalOf(c.root.Get("workflowSchedule").Get("uptime"))
	for _, site := range c.root.Get("sites").List() {
		if err := c.Err(ctx); err != nil {
			return nil, err
		}
		c.addSite(site)
	}
	c.convertPage()
	c.convertPast()
	c.passOverProcess()
	return c.Finish("it has no `sites` that Ajar can check; is it an .upptimerc.yml?")
}

func (c *converter) readConfig() error {
	files, err := c.input.Files(".yml", ".yaml")
	if err != nil {
		return err
	}
	configs := xslices.Filter(files, func(f importer.File) bool {
		return strings.Contains(filepath.Base(f.Path), "upptimerc") || len(files) == 1
	})
	if len(configs) != 1 {
		return fmt.Errorf("these files have %d called .upptimerc.yml; give one, or its repository", len(configs))
	}
	c.file = configs[0]
	data, err := c.file.Read()
	if err != nil {
		return err
	}
	c.root, err = c.Read(c.file.Name, data)
	return err
}

// intervalOf is the shortest time between two runs of the workflow.
func intervalOf(s setting) time.Duration {
	const usual = "*/5 * * * *"
	schedule, err := fleet.ParseCron(cmp.Or(s.Value(), usual))
	if err != nil {
		s.Drop("it is no cron schedule, so sites are checked every 5 minutes")
		return 5 * time.Minute
	}
	gaps := make([]time.Duration, 100)
	run := schedule.Next(time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC))
	for i := range gaps {
		gaps[i] = schedule.Next(run).Sub(run)
		run = run.Add(gaps[i])
	}
	return slices.Min(gaps)
}

func (c *converter) addSite(site setting) {
	site.Get("name").Cover()
	s := service{slug: c.slugOf(site), title: importer.OneLine(site.Get("name").Text, config.MaxTitle)}
	s.fleet, _ = c.Add(site, s.slug, func(spec *config.Spec) error {
		// Upptime tries again within seconds, as a round does, and then opens its issue.
		*spec = config.Spec{Title: importer.Literal(s.title), DownAfter: 1, UpAfter: 1}
		spec.Maintenance = c.windowsOf(s.slug)
		// A component shows its name and state, but not an address, which may be a secret.
		spec.Public = new(false)
		return (&check{setting: site, spec: spec}).convert(c.interval)
	})
	if s.fleet != "" {
		c.services = append(c.services, s)
	}
}

// passOverProcess keeps out of the notes what is only about running on GitHub.
func (c *converter) passOverProcess() {
	for _, member := range c.root.Keys {
		if isProcess.MatchString(member.Name) {
			c.root.Get(member.Name).Cover()
		}
	}
	c.At("", "").Remark("no alert is sent yet: Upptime's go by its issues and its secrets, so add yours under `alerts`")
}

var isProcess = regexp.MustCompile(`^(owner|repo|PAT|user-agent|delay|runner|secrets|assignees|notifications|` +
	`workflowSchedule|customStatusWebsitePackage|skip.*|commit.*|.*HtmlComment)$`)
