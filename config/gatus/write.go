package gatus

import (
	"strings"

	"ajar/config"
	"ajar/internal/printable"
)

// Report lists the differences, one to a line, each starting with its place in the config of that name.
func (c Conversion) Report(name string) []string {
	const longest = 600
	lines := make([]string, len(c.Differences))
	for i := range lines {
		lines[i] = printable.Line((&config.Error{File: name, Problems: c.Differences[i : i+1]}).Error(), longest)
	}
	return lines
}

// YAML returns the fleet file, which ends with the differences as comments.
func (c Conversion) YAML() []byte {
	text := "# Converted from a Gatus config. Each endpoint is a fleet, probed at every address, through\n" +
		"# every DNS provider. Where several are copies of one service, make them one fleet with `hosts`.\n" +
		string(config.RevealYAML(c.File, nil))
	if len(c.Differences) > 0 {
		text += "\n# What differs from the Gatus config, by its lines:\n# " + strings.Join(c.Report(""), "\n# ") + "\n"
	}
	return []byte(text)
}
