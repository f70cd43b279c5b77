// Package blackbox converts blackbox_exporter's modules, with the targets that a Prometheus config gives them.
package blackbox

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strings"

	"ajar/config"
	"ajar/config/importer"
	"ajar/internal/printable"
)

type setting = importer.Setting

type converter struct {
	*importer.Conversion
	in importer.Input
	// files are by their path, so that none is read twice.
	files map[string]document
	// modules has each definition of a name.
	modules map[string][]setting
	// otherModules are those of exporters that are probed in the same way, such as json_exporter.
	otherModules map[string]bool
	// modulesFile is where the paths in a module start from.
	modulesFile importer.File
	configs     []document
	// probed has the probes so far, since several exporters may be given the same.
	probed map[probeKey]bool
	// converted has the modules that some fleet came from.
	converted map[string]bool
}

// Convert tells the files apart by what they hold, and passes over the others that a folder may have.
func Convert(ctx context.Context, in importer.Input) (*importer.Conversion, error) {
	c := &converter{
		Conversion:   importer.New("blackbox_exporter"),
		in:           in,
		files:        map[string]document{},
		modules:      map[string][]setting{},
		otherModules: map[string]bool{},
		probed:       map[probeKey]bool{},
		converted:    map[string]bool{},
	}
	c.Private = true
	if err := c.readFiles(); err != nil {
		return nil, err
	}
	for _, j := range c.jobs() {
		if err := c.addJob(ctx, j); err != nil {
			return nil, err
		}
	}
	c.passOverUnused()
	c.At("", "").Remark("Prometheus's alerting rules and Alertmanager's receivers are not read; add `alerts`")
	c.At("", "").Remark("there was no status page, so every fleet has `public: false`")
	return c.Finish("no job has targets that Ajar can check; a job for blackbox_exporter has `metrics_path: /probe`")
}

// probeKey is what Prometheus asks the exporter.
type probeKey struct{ module, target, hostname string }

func (c *converter) add(p probe) {
	if c.probed[p.probeKey] {
		p.at.Remark("a target that has the same module in several jobs, or at several exporters, is one fleet")
		return
	}
	c.probed[p.probeKey] = true
	shown := shownTarget(p.target)
	name := strings.Trim(importer.Key(p.job)+"_"+importer.Key(shown), "_")
	_, kept := c.Add(p.at, name, func(spec *config.Spec) error {
		spec.Title = importer.Literal(printable.Line(shown+" ("+p.module+")", config.MaxTitle))
		return c.convertProbe(p, spec)
	})
	if kept != nil {
		c.converted[p.module] = true
	}
}

// shownTarget has no scheme, and no user or query, which may be secrets.
func shownTarget(target string) string {
	_, rest, found := strings.Cut(target, "://")
	if !found {
		rest = target
	}
	if u, err := url.Parse("//" + rest); err == nil {
		return u.Host + strings.TrimRight(u.Path, "/")
	}
	rest, _, _ = strings.Cut(rest[strings.LastIndex(rest, "@")+1:], "?")
	return rest
}

// leaveOut counts, as one check, all that a setting would have led to.
func (c *converter) leaveOut(at setting, job string, why error) {
	c.Add(at, cmp.Or(job, "job"), func(*config.Spec) error { return why })
}

var errUnknownTargets = errors.New("its targets come from service discovery, which Ajar does not have; " +
	"list them under `static_configs`, and convert it again")
