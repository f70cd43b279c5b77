package explain

import "slices"

// fail applies a cause, and mend takes it back.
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

func (m *model) mend(cause int) {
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
		m.mend(cause)
	}
	return found
}

// effort bounds a search, counted in visits to ways: a few tens of milliseconds.
const effort = 10_000_000

// search looks for the minimal cuts of one size.
type search struct {
	*model
	size   int
	chosen []int
	// tried marks causes whose cuts an earlier branch has found, so that none is found twice.
	tried      []bool
	found      [][]int
	wanted     int
	effortLeft int
}

// cuts returns up to `most` cuts of two or more causes, and whether those are all.
func (m *model) cuts(most int) (sets [][]int, complete bool) {
	s := &search{model: m, tried: make([]bool, len(m.causes)), wanted: most, effortLeft: effort}
	for _, cause := range m.singlePoints() {
		s.tried[cause] = true // no larger cut needs it
	}
	for s.size = 2; s.size <= largestCut; s.size++ {
		smaller := len(s.found)
		s.extend()
		slices.SortFunc(s.found[smaller:], slices.Compare)
	}
	return s.found, !s.over()
}

func (s *search) over() bool { return len(s.found) >= s.wanted || s.effortLeft <= 0 }

func (s *search) extend() {
	switch full := len(s.chosen) == s.size; {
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
		if s.over() {
			break
		}
		s.effortLeft -= 2 * len(s.causes[cause].ways)
		s.tried[cause] = true
		s.chosen = append(s.chosen, cause)
		s.fail(cause)
		s.extend()
		s.mend(cause)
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
		s.effortLeft--
		if w := s.ways[i]; w.hits == 0 && w.host != lastHost {
			picked = picked + 1
			lastHost = w.host
			causes = append(causes, w.causes...)
		}
	}
	s.effortLeft -= 8 * len(causes) // for sorting them
	slices.Sort(causes)
	// Hosts sort first. Trying them last finds the wider causes before the effort runs out.
	slices.Reverse(causes)
	return slices.DeleteFunc(slices.Compact(causes), func(cause int) bool { return s.tried[cause] })
}

// worthListing reports whether the chosen cut is minimal and says something new.
func (s *search) worthListing() bool {
	if !slices.ContainsFunc(s.chosen, func(cause int) bool { return !s.causes[cause].isHost() }) {
		return false
	}
	for _, cause := range s.chosen {
		s.effortLeft -= 2 * len(s.causes[cause].ways)
		s.mend(cause)
		needless := s.down()
		s.fail(cause)
		if needless {
			return false
		}
	}
	return !s.spellsOutALabel()
}

// spellsOutALabel reports whether some of the chosen hosts and labels make up exactly
// another label, so that a smaller cut says the same.
func (s *search) spellsOutALabel() bool {
	for _, member := range s.chosen {
		for _, label := range s.ways[s.causes[member].ways[0]].causes {
			if s.causes[label].isPlace() && !slices.Contains(s.chosen, label) && s.madeUp(label) {
				return true
			}
		}
	}
	return false
}

func (s *search) madeUp(label int) bool {
	lacks := func(cause int) func(int) bool {
		return func(w int) bool { s.effortLeft--; return !slices.Contains(s.ways[w].causes, cause) }
	}
	parts := slices.DeleteFunc(slices.Clone(s.chosen), func(member int) bool {
		return !s.causes[member].isPlace() || slices.ContainsFunc(s.causes[member].ways, lacks(label))
	})
	return !slices.ContainsFunc(s.causes[label].ways, func(w int) bool {
		return !slices.ContainsFunc(parts, func(part int) bool { return !lacks(part)(w) })
	})
}
