package latency

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// Figures sum up some checks.
type Figures struct {
	// Checks counts those that have a time. With none, the percentiles are zero.
	Checks int64
	// Closed counts those that found a door closed.
	Closed        int64
	P50, P95, P99 time.Duration
}

// Empty reports whether no door was tested.
func (f Figures) Empty() bool { return f.Checks+f.Closed == 0 }

// Line is the figures of a whole window, and of each of its points.
type Line struct {
	Figures
	Points []Figures
}

// Group is the line of one host, region or stage.
type Group struct {
	Name string
	Line
	// Slow has how many times slower than its peers a host was at each point, or zero where it did not stand out.
	// It is nil if there is no such point.
	Slow []float64
}

// History answers a Query.
type History struct {
	Query
	Line
	// Groups have the stages in order, or else the slowest first.
	Groups []Group
	// Hosts and Regions name all that the window holds, whatever the query chose.
	Hosts, Regions []string
}

// Reader merges steps into a History. It holds the sketches of only one point at a time.
type Reader struct {
	query          Query
	point          int
	all            *gathered
	groups         map[string]*gathered
	hosts, regions names
	// stages hold each stage's sketches in a row while a step is added, in a query by stage.
	stages [StageCount]Sketch
}

// gathered is a line in the making.
type gathered struct {
	Line
	point, window histogram
}

// maxNames bounds the hosts, and the regions, that a window tells apart. It is above the most that a fleet can have.
const maxNames = 2500

// NewReader returns one that has read nothing.
func NewReader(q Query) *Reader {
	limit := func() int { return maxNames }
	r := &Reader{query: q, groups: map[string]*gathered{}, hosts: newNames(limit), regions: newNames(limit)}
	r.all = r.newGathered()
	return r
}

func (r *Reader) newGathered() *gathered {
	line := Line{Points: make([]Figures, r.query.PointCount())}
	return &gathered{Line: line, point: newHistogram(), window: newHistogram()}
}

func (r *Reader) group(name string) *gathered {
	g := r.groups[name]
	if g == nil {
		g = r.newGathered()
		r.groups[name] = g
	}
	return g
}

// Add takes the window's steps, in order of start.
func (r *Reader) Add(step Step) error {
	q := &r.query
	if point := int(step.Start.Sub(q.Start) / q.Width); point != r.point {
		r.endPoint()
		r.point = point
	}
	err := step.each(func(s *series) error {
		host := r.hosts.admit(s.host)
		region := r.regions.admit(s.region)
		if q.Host != "" && q.Host != s.host || q.Region != "" && q.Region != s.region {
			return nil
		}
		r.all.Points[r.point].Closed += int64(s.closed)
		if q.By == ByStage {
			for stage, sketch := range s.sketches {
				r.stages[stage] = append(r.stages[stage], sketch...)
			}
			return nil
		}
		name := host
		if q.By == ByRegion {
			name = region
		}
		g := r.group(name)
		g.Points[r.point].Closed += int64(s.closed)
		return g.point.DecodeAndMergeWith(s.sketches[q.Stage])
	})
	if err != nil || q.By != ByStage {
		return err
	}
	return r.mergeStages()
}

// mergeStages decodes them side by side, since that is nearly all that such a query costs.
func (r *Reader) mergeStages() error {
	var decoding errgroup.Group
	merge := func(into *gathered, sketches Sketch) {
		decoding.Go(func() error { return into.point.DecodeAndMergeWith(sketches) })
	}
	merge(r.all, r.stages[r.query.Stage])
	for stage, sketches := range r.stages {
		if Stage(stage) != Total && len(sketches) > 0 {
			merge(r.group(StageNames[stage]), sketches)
		}
		r.stages[stage] = sketches[:0]
	}
	return decoding.Wait()
}

func (r *Reader) endPoint() {
	for _, g := range r.groups {
		if r.query.By != ByStage {
			r.all.point.merge(g.point)
		}
		g.endPoint(r.point)
	}
	r.all.endPoint(r.point)
}

func (g *gathered) endPoint(i int) {
	g.Points[i].measure(g.point)
	g.Closed += g.Points[i].Closed
	g.window.merge(g.point)
	g.point.Clear()
}

func (f *Figures) measure(h histogram) {
	if h.IsEmpty() {
		return
	}
	f.Checks = int64(h.GetCount())
	f.P50 = h.percentile(50)
	f.P95 = h.percentile(95)
	f.P99 = h.percentile(99)
}

// History ends the reading.
func (r *Reader) History() History {
	r.endPoint()
	r.all.measure(r.all.window)
	h := History{
		Query:   r.query,
		Line:    r.all.Line,
		Hosts:   slices.Sorted(maps.Keys(r.hosts.admitted)),
		Regions: slices.Sorted(maps.Keys(r.regions.admitted)),
	}
	for name, g := range r.groups {
		g.measure(g.window)
		h.Groups = append(h.Groups, Group{Name: name, Line: g.Line})
	}
	if r.query.By == ByHost {
		markSlow(h.Groups)
	}
	slices.SortFunc(h.Groups, func(a, b Group) int {
		if r.query.By == ByStage {
			return slices.Index(StageNames[:], a.Name) - slices.Index(StageNames[:], b.Name)
		}
		return cmp.Or(cmp.Compare(b.excess(), a.excess()), cmp.Compare(b.P95, a.P95), cmp.Compare(a.Name, b.Name))
	})
	return h
}
