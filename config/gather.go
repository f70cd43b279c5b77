package config

import (
	"fmt"
	"slices"

	"ajar/fleet"
)

// Gather reads what a command was given: the file, if path is not empty, and then a fleet for each target.
func Gather(path string, targets []string, o Options) (*fleet.Config, error) {
	config := &fleet.Config{Site: fleet.Site{Title: defaultTitle}}
	if path != "" {
		var err error
		config, err = Load(path, o)
		if err != nil {
			return nil, err
		}
	}
	if len(targets) == 0 {
		return config, nil
	}
	extra, err := FromTargets(targets)
	if err != nil {
		return nil, err
	}
	for _, f := range extra {
		if slices.ContainsFunc(config.Fleets, func(other *fleet.Fleet) bool { return other.Name == f.Name }) {
			return nil, fmt.Errorf("%s already has a fleet named %s; leave that target out, or rename the fleet", path, f.Name)
		}
	}
	config.Fleets = append(config.Fleets, extra...)
	return config, nil
}
