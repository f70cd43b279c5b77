// Package fleetfile reads the fleet file, checks it and fills in its defaults.
//
// Bytes become YAML (syntax.go), YAML becomes a tree with its aliases followed (tree.go),
// and a file for each part of the format reads that tree through value.go.
package fleetfile

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"ajar/fleet"
)

// Options say what a file may reach beyond itself. The zero value suits a tenant's file.
type Options struct {
	// LookupEnv expands ${NAME} in values. With nil, values are taken as written.
	LookupEnv func(string) (string, bool)
	// ReadFile reads the logo. With nil, a logo is refused.
	ReadFile func(string) ([]byte, error)
	// SkipAlerts ignores the alerts, so that none of their secrets is needed.
	SkipAlerts bool
}

// Load reads the file at path. A relative logo path starts from the file's folder.
func Load(path string, o Options) (*fleet.Config, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("reading the fleet file: %w", err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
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
	r := &reader{Options: o}
	var config *fleet.Config
	if root := r.parse(data); root != nil {
		config = readConfig(value{reader: r, node: root, line: root.line})
	}
	if r.mistakes > 0 {
		return nil, r.asError(name)
	}
	return config, nil
}

func readConfig(v value) *fleet.Config {
	if v.node.kind != mapping {
		v.fail("this is not a fleet file; %s", smallestFile)
		return nil
	}
	top := v.fields("title", "url", "zone", "accent", "logo", "hide_analysis", "fleets", "alerts")
	config := &fleet.Config{Site: readSite(top)}
	config.Fleets = readFleets(top.get("fleets"), config.Site.Zone)
	if !v.reader.SkipAlerts {
		config.Alerts = readAlerts(top.get("alerts"), config.Fleets)
	}
	return config
}

const smallestFile = "the smallest one is `fleets: {web: {targets: [example.com]}}`"
