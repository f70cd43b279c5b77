package statuspage

import (
	"slices"
	"strings"

	"ajar/fleet"
	"ajar/fleet/snapshot"
	"ajar/internal/xslices"
	"ajar/web/view"
)

// cell is one door of the grid.
type cell struct {
	door fleet.Door
	tone view.Tone
	// text completes the phrase "1 door ...".
	text string
	// views has each voting region's own result.
	views []view.Tone
	// seen says the same in words.
	seen []string
	// notable doors are slow, have a dead address, or are closed from somewhere.
	notable bool
}

var voteText = [...]string{fleet.Untested: "not tested", fleet.Open: "open", fleet.Closed: "closed"}

func newCell(f *snapshot.FleetStatus, d *fleet.DoorVerdict) *cell {
	if f.Lapsed {
		return &cell{door: d.Door, tone: view.Unknown, text: "not checked recently"}
	}
	c := &cell{door: d.Door, tone: view.DoorTone(d.DoorResult), text: view.DoorText(d.DoorResult)}
	var regions [len(voteText)][]string
	for i, v := range d.Views {
		region := f.Verdict.Regions[i].Name
		c.views = append(c.views, view.DoorStateTone(v.State))
		c.seen = append(c.seen, region+": "+voteText[v.State])
		regions[v.State] = append(regions[v.State], region)
	}
	c.notable = c.tone == view.Degraded || len(regions[fleet.Closed]) > 0

	// The outvoted regions are named, since for their visitors the verdict is wrong.
	if len(regions[fleet.Open]) > 0 && len(regions[fleet.Closed]) > 0 {
		outvoted := fleet.Closed
		if d.State == fleet.Closed {
			outvoted = fleet.Open
		}
		c.text += ", but " + voteText[outvoted] + " from " + fleet.List(regions[outvoted])
	}
	return c
}

func (c *cell) String() string {
	return strings.TrimSpace(view.Capital(c.text) + ".\n" + strings.Join(c.seen, "\n"))
}

// regionView is one region's account of a fleet.
type regionView struct {
	name string
	tone view.Tone
	text string
}

// regionViews has the regions that voted first, in the order of each cell's marks.
func regionViews(f *snapshot.FleetStatus) []regionView {
	var views []regionView
	if !f.Lapsed {
		for i := range f.Verdict.Regions {
			views = append(views, voterView(f.Verdict, i))
		}
	}
	for _, region := range f.Regions {
		if !slices.ContainsFunc(views, func(v regionView) bool { return v.name == region.Name }) {
			text := "Not reporting."
			if region.Reporting {
				text = "No report for the latest round."
			} else if region.Excused {
				text = "No report is due yet."
			}
			views = append(views, regionView{name: region.Name, tone: view.Unknown, text: text})
		}
	}
	return views
}

func voterView(v *fleet.Verdict, index int) regionView {
	region := v.Regions[index]
	var counts [len(voteText)]int
	for i := range v.Doors {
		counts[v.Doors[i].Views[index].State]++
	}
	text := "Could test nothing."
	tone := view.DoorStateTone(region.WayIn)
	if region.WayIn != fleet.Untested {
		text = "Got through " + fleet.Count(counts[fleet.Open], "door")
		if region.WayIn == fleet.Closed && counts[fleet.Open] == 0 {
			text = "Had no way in"
		}
		// Its way in rests on what others found at the doors that it could not test.
		if region.WayIn == fleet.Open && counts[fleet.Open] == 0 {
			text = "Got through none of the doors that it could test"
			tone = view.Degraded
		}
		if closed := counts[fleet.Closed]; closed > 0 {
			text += "; found " + fleet.Count(closed, "door") + " closed"
		}
		text += "."
	}
	if len(region.Blindness) > 0 {
		text += " It " + blindText(region.Blindness) + "."
	}
	return regionView{name: region.Name, tone: tone, text: text}
}

func blindText(kinds []fleet.Blindness) string {
	return fleet.List(xslices.Map(kinds, fleet.Blindness.Reason))
}
