package explain

import (
	"slices"

	"ajar/fleet"
)

// fail applies a cause, and restore takes it back.
func (m *model) fail(cause int) {
	for _, index := range m.causes[cause].ways {
		w := &m.ways[index]
		w.hits++
		if w.hits > 1 {
			continue
		}
		m.alive[w.host]--
		if m.alive[w.host] == 0 {
			m.openHosts--
		}
	}
}

func (m *model) restore(cause int) {
	for _, index := range m.causes[cause].ways {
		w := &m.ways[index]
		w.hits--
		if w.hits > 0 {
			continue
		}
		m.alive[w.host]++
		if m.alive[w.host] == 1 {
			m.openHosts++
		}
	}
}

func (m *model) down() bool { return m.openHosts < m.need }

func (m *model) singlePoints() []int {
	var found []int
	for cause := range m.causes {
		m.fail(cause)
		if m.down() {
			found = append(found, cause)
		}
		m.restore(cause)
	}
	return found
}

// maxSteps bounds a search, counted in visits to ways: a few tens of milliseconds.
const maxSteps = 10_000_000

// search looks for the minimal cuts of one size.
type search struct {
	*model
	size   int
	chosen []int
	// tried marks causes whose cuts an earlier branch has found, so that none is found twice.
	tried     []bool
	found     [][]int
	wanted    int
	stepsLeft int
}

// cuts returns up to limit cuts of two or more causes, and whether those are all.
func (m *model) cuts(limit int) (sets [][]int, complete bool) {
	s := &search{model: m, tried: make([]bool, len(m.causes)), wanted: limit, stepsLeft: maxSteps}
	for _, cause := range m.singlePoints() {
		s.tried[cause] = true // no larger cut needs it
	}
	for s.size = 2; s.size <= maxCutSize; s.size++ {
		smaller := len(s.found)
		s.extend()
		slices.SortFunc(s.found[smaller:], slices.Compare)
	}
	return s.found, !s.finished()
}

func (s *search) finished() bool { return len(s.found) >= s.wanted || s.stepsLeft <= 0 }

func (s *search) extend() {
	full := len(s.chosen) == s.size
	switch {
	case full && s.down():
		if s.worthListing() {
			s.found = append(s.found, slices.Sorted(slices.Values(s.chosen)))
		}
	case !full && !s.down():
		s.branch()
	}
}

func (s *search) branch() {
	candidates := s.candidates()
	for _, cause := range candidates {
		if s.finished() {
			break
		}
		s.stepsLeft -= 2 * len(s.causes[cause].ways)
		s.tried[cause] = true
		s.chosen = append(s.chosen, cause)
		s.fail(cause)
		s.extend()
		s.restore(cause)
		s.chosen = s.chosen[:len(s.chosen)-1]
	}
	for _, cause := range candidates {
		s.tried[cause] = false
	}
}

// candidates picks as many standing ways, on different hosts, as the fleet needs.
// Any cut must shut one of them, so only their causes need trying.
func (s *search) candidates() []int {
	var causes []int
	picked := 0
	lastHost := -1
	for i := 0; picked < s.need; i++ {
		s.stepsLeft--
		if w := s.ways[i]; w.hits == 0 && w.host != lastHost {
			picked++
			lastHost = w.host
			causes = append(causes, w.causes...)
		}
	}
	s.stepsLeft -= 8 * len(causes) // for sorting them
	slices.Sort(causes)
	// Hosts sort first. Trying them last finds the wider causes before the steps run out.
	slices.Reverse(causes)
	return slices.DeleteFunc(slices.Compact(causes), func(cause int) bool { return s.tried[cause] })
}

// worthListing reports whether the chosen cut is minimal and says something new.
func (s *search) worthListing() bool {
	if !slices.ContainsFunc(s.chosen, func(cause int) bool { return !s.causes[cause].isHost() }) {
		return false
	}
	for _, cause := range s.chosen {
		s.stepsLeft -= 2 * len(s.causes[cause].ways)
		s.restore(cause)
		needless := s.down()
		s.fail(cause)
		if needless {
			return false
		}
	}
	return !s.equalsALabel()
}

// equalsALabel reports whether some of the chosen hosts and labels make up exactly
// another label, so that a smaller cut says the same.
func (s *search) equalsALabel() bool {
	for _, member := range s.chosen {
		for _, label := range s.ways[s.causes[member].ways[0]].causes {
			if s.causes[label].isHostOrLabel() && !slices.Contains(s.chosen, label) && s.chosenMakeUp(label) {
				return true
			}
		}
	}
	return false
}

// chosenMakeUp reports whether the chosen hosts and labels that lie within a label shut all of its ways.
func (s *search) chosenMakeUp(label int) bool {
	shuts := func(cause, way int) bool {
		s.stepsLeft--
		return slices.Contains(s.ways[way].causes, cause)
	}
	outside := func(way int) bool { return !shuts(label, way) }
	parts := fleet.Without(s.chosen, func(member int) bool {
		return !s.causes[member].isHostOrLabel() || slices.ContainsFunc(s.causes[member].ways, outside)
	})
	for _, way := range s.causes[label].ways {
		if !slices.ContainsFunc(parts, func(part int) bool { return shuts(part, way) }) {
			return false
		}
	}
	return true
}
