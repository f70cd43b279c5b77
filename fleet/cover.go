package fleet

import (
	"slices"
	"sort"
	"time"
)

// Cover is the time that maintenance takes in, as periods in order that neither overlap nor touch.
type Cover []Period

// Cover returns the time in which the windows take in the host or, for "", the whole fleet.
// They must be in order of start, as Overlapping gives them.
func (ws Windows) Cover(host string) Cover {
	var cover Cover
	for _, w := range ws {
		if !w.covers(host) || w.Start >= w.End {
			continue
		}
		last := len(cover) - 1
		if last >= 0 && w.Start <= cover[last].End {
			cover[last].End = max(cover[last].End, w.End)
		} else {
			cover = append(cover, Period{Start: w.Start, End: w.End})
		}
	}
	return cover
}

// FirstOutside returns the first instant, at or after from, that is not covered.
func (c Cover) FirstOutside(from Instant) Instant {
	i := sort.Search(len(c), func(i int) bool { return c[i].End > from })
	if i < len(c) && c[i].Start <= from {
		return c[i].End
	}
	return from
}

// Has reports whether the instant is covered.
func (c Cover) Has(at Instant) bool { return c.FirstOutside(at) != at }

// Within is how much of [from, to) is covered.
func (c Cover) Within(from, to Instant) time.Duration {
	var total time.Duration
	for _, p := range c {
		total += max(0, min(p.End, to).Sub(max(p.Start, from)))
	}
	return total
}

// WindowScope says what was under maintenance at one instant.
type WindowScope struct {
	Whole bool `cbor:"1,keyasint,omitempty"`
	// Hosts are sorted.
	Hosts []string `cbor:"2,keyasint,omitempty"`
}

// At returns what the windows take in at an instant.
func (ws Windows) At(at Instant) WindowScope {
	var hosts []string
	for _, w := range ws {
		if at < w.Start || at >= w.End {
			continue
		}
		if len(w.Hosts) == 0 {
			return WindowScope{Whole: true}
		}
		hosts = append(hosts, w.Hosts...)
	}
	slices.Sort(hosts)
	return WindowScope{Hosts: slices.Compact(hosts)}
}

// Covers reports whether the host or, for "", the whole fleet was under maintenance.
func (s WindowScope) Covers(host string) bool {
	_, named := slices.BinarySearch(s.Hosts, host)
	return s.Whole || named
}

// RoundWindows is the maintenance around one round.
type RoundWindows struct {
	// Period is the time that the round speaks of, and Windows share time with it, in order of start.
	Period
	Windows Windows
	// Probed is what was under maintenance when the round was probed. What the round found shut
	// there may have opened by the window's end.
	Probed WindowScope
}

// Exposed returns the round's first instant at which a host or, for "", the fleet was
// outside maintenance. It is zero if there was none.
func (r RoundWindows) Exposed(host string) Instant {
	first := r.Windows.Cover(host).FirstOutside(r.Start)
	if first > r.Start && first >= r.End {
		return 0
	}
	return first
}
