// Package config reads the fleet file, checks it and fills in its defaults.
//
// Bytes become YAML (syntax.go), YAML becomes a tree with its aliases followed (tree.go),
// and a file for each part of the format reads that tree through value.go.
// What was typed is kept in the types of spec.go, by written.go. For a fleet that nobody typed,
// describe.go fills those in. The way back to text is write.go.
package config

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"ajar/fleet"
)

// Options say what a file may reach beyond itself. The zero value suits a tenant's file.
type Options struct {
	// LookupEnv expands ${NAME} in values. With nil, values are taken as written.
	LookupEnv func(string) (string, bool)
	// ReadFile reads the logo. With nil, only a data: URL will do.
	ReadFile func(string) ([]byte, error)
	// SkipAlerts ignores the alerts and the timers' tokens, so that none of those secrets is needed.
	SkipAlerts bool
	// MaxBytes lowers the limit of size, and with it those on what the text may expand to.
	MaxBytes int
}

// Operator returns the options for the operator's own file, which may use this machine's environment and files.
func Operator() Options { return Options{LookupEnv: os.LookupEnv, ReadFile: ReadFile} }

// ReadFile stops one byte past MaxBytes, which is enough to refuse a file of any size.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, MaxBytes+1))
}

// Load reads the file at path. A relative logo path starts from the file's folder.
func Load(path string, o Options) (*fleet.Config, error) {
	data, err := ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("reading the fleet file: %w", err)
	}
	if read := o.ReadFile; read != nil {
		o.ReadFile = func(name string) ([]byte, error) {
			if !filepath.IsAbs(name) {
				name = filepath.Join(filepath.Dir(path), name)
			}
			return read(name)
		}
	}
	return Parse(path, data, o)
}

// Parse reads a fleet file's content. Its error is an *Error that calls the file name.
func Parse(name string, data []byte, o Options) (*fleet.Config, error) {
	return read(name, data, o, readConfig)
}

func read[T any](name string, data []byte, o Options, readRoot func(value) T) (none T, err error) {
	r := &reader{Options: o}
	if root := r.parse(data); root != nil {
		if result := readRoot(value{reader: r, node: root, line: root.line}); r.mistakes == 0 {
			return result, nil
		}
	}
	return none, r.asError(name)
}

var topKeys = slices.Concat(siteKeys, []string{"fleets", "timers", "alerts"})

func readConfig(v value) *fleet.Config {
	if v.node.kind != mapping {
		v.fail("this is not a fleet file; %s", smallestFile)
		return nil
	}
	top := v.fields(topKeys...)
	config := &fleet.Config{Site: readSite(top)}
	config.Fleets = readFleets(top, config.Site.Zone)
	if !v.reader.SkipAlerts {
		config.Alerts = readAlerts(top.get("alerts"), config.Fleets)
	}
	if v.reader.mistakes == 0 {
		config.Source, _ = json.Marshal(writtenFile(top, config)) // a spec holds nothing that JSON cannot
	}
	return config
}

const smallestFile = "the smallest one is `fleets: {web: {targets: [example.com]}}`"
