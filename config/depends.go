package config

import (
	"slices"
	"strings"

	"ajar/fleet"
)

// fleetNames checks references to the file's fleets.
type fleetNames struct {
	inOrder []string
	index   map[string]int
}

func namesOf(fleets []*fleet.Fleet) fleetNames {
	names := fleetNames{index: make(map[string]int, len(fleets))}
	for i, f := range fleets {
		names.inOrder = append(names.inOrder, f.Name)
		names.index[f.Name] = i
	}
	return names
}

// read returns the fleets that a list names, each once.
func (n fleetNames) read(v value) []string {
	var found []string
	seen := map[string]bool{}
	for _, item := range v.list(maxFleets) {
		name, ok := item.text()
		_, exists := n.index[name]
		switch {
		case !ok || seen[name] || len(n.index) == 0 && v.reader.mistakes > 0 || v.reader.hopeless():
		case !exists:
			item.fail("there is no fleet %s; %s", item.shown(), suggest(name, n.inOrder))
		default:
			found = append(found, name)
			seen[name] = true
		}
	}
	return found
}

// readLinks reads and checks what ties the entries to other fleets. The first fleets are the entries' own.
func readLinks(entries []value, fleets []*fleet.Fleet) {
	names := namesOf(fleets)
	for i, entry := range entries {
		fleets[i].DependsOn = names.read(fields{entry}.get("depends_on"))
	}
	checkCycles(entries, fleets, names)
	checkTokens(entries, fleets)
}

// checkCycles reports the first cycle that an entry leads to.
func checkCycles(entries []value, fleets []*fleet.Fleet, names fleetNames) {
	entered := make([]bool, len(fleets))
	cleared := make([]bool, len(fleets))
	var cycleFrom func(trail []string, name string) []string
	cycleFrom = func(trail []string, name string) []string {
		i, exists := names.index[name]
		if !exists || cleared[i] {
			return nil
		}
		trail = append(trail, name)
		if entered[i] {
			return trail[slices.Index(trail, name):]
		}
		entered[i] = true
		for _, next := range fleets[i].DependsOn {
			if cycle := cycleFrom(trail, next); cycle != nil {
				return cycle
			}
		}
		cleared[i] = true
		return nil
	}
	for _, name := range names.inOrder[:len(entries)] {
		if cycle := cycleFrom(nil, name); cycle != nil {
			fields{entries[min(names.index[cycle[0]], len(entries)-1)]}.get("depends_on").
				fail("the fleet depends on itself (%.300s); remove one of those links", strings.Join(cycle, " -> "))
			return
		}
	}
}
