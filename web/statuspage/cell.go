package statuspage

import (
	"slices"
	"strings"

	"ajar/fleet"
	"ajar/fleet/snapshot"
	"ajar/web/view"
)

// cell is one door of the grid.
type cell struct {
	door fleet.Door
	tone view.Tone
	// words complete the phrase "1 door ...".
	words string
	// views has each voting region's own result.
	views []view.Tone
	// seen says the same in words.
	seen []string
	// notable doors are slow, have a dead address, or are closed from somewhere.
	notable bool
}

var doorTones = [...]view.Tone{fleet.Untested: view.Unknown, fleet.Open: view.Up, fleet.Closed: view.Down}

var doorViewWords = [...]string{fleet.Untested: "not tested", fleet.Open: "open", fleet.Closed: "closed"}

var stageWords = map[fleet.Stage]string{
	fleet.StageDNS: "at the DNS lookup", fleet.StageConnect: "on connecting", fleet.StageTLS: "at the TLS handshake",
	fleet.StageHTTP: "at the HTTP reply", fleet.StageSMTP: "at the SMTP reply",
}

func newCell(f *snapshot.Fleet, d *fleet.DoorVerdict) *cell {
	if f.Lapsed {
		return &cell{door: d.Door, tone: view.Unknown, words: "not checked recently"}
	}
	c := &cell{door: d.Door, tone: doorTones[d.State]}
	var regions [len(doorTones)][]string
	for i, v := range d.Views {
		c.views = append(c.views, doorTones[v.State])
		regions[v.State] = append(regions[v.State], f.Verdict.Regions[i].Name)
	}
	if d.State == fleet.Open && (d.Slow || d.DeadAddress) {
		c.tone = view.Degraded
	}
	c.notable = c.tone == view.Degraded || len(regions[fleet.Closed]) > 0

	c.words = doorWords(d)
	// The outvoted are named, since for their visitors the verdict is wrong.
	if open, closed := regions[fleet.Open], regions[fleet.Closed]; len(open) > 0 && len(closed) > 0 {
		dissent := "closed from " + fleet.List(closed)
		if d.State == fleet.Closed {
			dissent = "open from " + fleet.List(open)
		}
		c.words += ", but " + dissent
	}
	for i, v := range d.Views {
		c.seen = append(c.seen, f.Verdict.Regions[i].Name+": "+doorViewWords[v.State])
	}
	return c
}

func (c *cell) String() string {
	return strings.TrimSpace(view.Capital(c.words) + ".\n" + strings.Join(c.seen, "\n"))
}

func doorWords(d *fleet.DoorVerdict) string {
	switch {
	case d.State == fleet.Untested:
		return "not tested"
	case d.State == fleet.Closed:
		return strings.TrimSpace("closed " + stageWords[d.Stage])
	case d.DeadAddress:
		return "open with a dead address"
	case d.Slow:
		return "answering slowly"
	}
	return "open"
}

// regionView is one region's account of a fleet.
type regionView struct {
	name  string
	tone  view.Tone
	words string
}

// regionViews has the regions that voted first, in the order of each cell's marks.
func regionViews(f *snapshot.Fleet) []regionView {
	var views []regionView
	if !f.Lapsed {
		for i := range f.Verdict.Regions {
			views = append(views, voterView(f.Verdict, i))
		}
	}
	for _, region := range f.Regions {
		if !slices.ContainsFunc(views, func(v regionView) bool { return v.name == region.Name }) {
			words := "Not reporting."
			if region.Reporting {
				words = "No report for the latest round."
			}
			views = append(views, regionView{name: region.Name, tone: view.Unknown, words: words})
		}
	}
	return views
}

func voterView(v *fleet.Verdict, index int) regionView {
	region := v.Regions[index]
	var counts [len(doorTones)]int
	for i := range v.Doors {
		counts[v.Doors[i].Views[index].State]++
	}
	words := "Could test nothing."
	if region.WayIn != fleet.Untested {
		words = "Got through " + fleet.Count(counts[fleet.Open], "door")
		if region.WayIn == fleet.Closed && counts[fleet.Open] == 0 {
			words = "Had no way in"
		}
		if closed := counts[fleet.Closed]; closed > 0 {
			words += "; found " + fleet.Count(closed, "door") + " closed"
		}
		words += "."
	}
	if len(region.Blindness) > 0 {
		words += " It " + blindWords(region.Blindness) + "."
	}
	return regionView{name: region.Name, tone: doorTones[region.WayIn], words: words}
}

func blindWords(kinds []fleet.Blindness) string {
	reasons := make([]string, len(kinds))
	for i, kind := range kinds {
		reasons[i] = kind.Reason()
	}
	return fleet.List(reasons)
}
