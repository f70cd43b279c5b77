package importer

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"ajar/config"
	"ajar/fleet"
	"ajar/internal/printable"
)

// Effect is how much a note matters. The worst comes first.
type Effect uint8

// The effects.
const (
	// LeftOut is about a check that will not be made.
	LeftOut Effect = iota
	// Changed is about a check that may fail where it passed before.
	Changed
	// Dropped is about a setting that is no part of a check's meaning.
	Dropped
	// Advice is about anything else that the reader should know.
	Advice
)

// String is the heading of the notes with that effect.
func (e Effect) String() string {
	return [...]string{"Left out, and not checked", "Checked differently", "Not carried over", "Good to know"}[e]
}

// Note is one kind of difference, and all the places that have it. It quotes no secret.
type Note struct {
	Effect  Effect
	Message string
	Places  []Place
}

// Place is where in the source a note applies. Any of its fields may be empty.
type Place struct {
	// Subject is the name of a check.
	Subject string
	File    string
	Line    int
}

func (p Place) String() string {
	where := p.File
	if p.Line > 0 {
		where = fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	if p.Subject == "" || where == "" {
		return p.Subject + where
	}
	return p.Subject + " (" + where + ")"
}

type remark struct {
	effect  Effect
	message string
	place   Place
}

// Notes groups all that was remarked by its message, in the order in which each first came up.
func (c *Conversion) Notes() (notes []Note) {
	index := map[remark]int{}
	// Aliases and shared settings lead to one line many times.
	listed := map[remark]bool{}
	for _, r := range c.remarks {
		kind := remark{effect: r.effect, message: r.message}
		if _, known := index[kind]; !known {
			index[kind] = len(notes)
			notes = append(notes, Note{Effect: r.effect, Message: r.message})
		}
		if !listed[r] && r.place != (Place{}) {
			notes[index[kind]].Places = append(notes[index[kind]].Places, r.place)
		}
		listed[r] = true
	}
	slices.SortStableFunc(notes, func(a, b Note) int { return cmp.Compare(a.Effect, b.Effect) })
	return notes
}

// Count says how many checks arrived.
func (c *Conversion) Count() string {
	if c.Whole+c.Changed+c.LeftOut == 0 {
		components := len(c.File.Components)
		for _, page := range c.Imported.Pages {
			components += len(page.Site.Components)
		}
		return fmt.Sprintf("There were no checks, and %s arrived.", fleet.Count(components, "component"))
	}
	return fmt.Sprintf("Of %s, %d arrived whole, %d with a difference and %d not at all.",
		fleet.Count(c.Whole+c.Changed+c.LeftOut, "check"), c.Whole, c.Changed, c.LeftOut)
}

// briefly is how many of a note's places a terminal shows.
const briefly = 3

// Report lists the notes for a terminal, and ends with the count.
func (c *Conversion) Report() []string { return append(lines(c.Notes(), briefly), c.Count()) }

// Where lists up to so many of the note's places, but every check that is left out.
func (n Note) Where(limit int) string {
	const longest = 200
	var shown []string
	for i, place := range n.Places {
		if i == limit && n.Effect != LeftOut {
			return strings.Join(shown, ", ") + fmt.Sprintf(" and %d more", len(n.Places)-i)
		}
		shown = append(shown, printable.Line(place.String(), longest))
	}
	return strings.Join(shown, ", ")
}

func lines(notes []Note, places int) (lines []string) {
	const longest = 600
	for i, n := range notes {
		if i == 0 || n.Effect != notes[i-1].Effect {
			lines = append(lines, n.Effect.String()+":")
		}
		lines = append(lines, "- "+printable.Line(n.Message, longest))
		if len(n.Places) > 0 {
			lines = append(lines, "  "+n.Where(places))
		}
	}
	return lines
}

// YAML returns the fleet file, which ends with all of the notes as comments.
func (c *Conversion) YAML() []byte {
	text := "# Converted from " + c.Imported.From + "."
	if len(c.File.Fleets) > 0 {
		text += " Each check is a fleet, probed at every address, through\n" +
			"# every DNS provider. Where several are copies of one service, make them one fleet with `hosts`."
	}
	text += "\n" + string(config.RevealYAML(c.File, nil))
	notes := append(lines(c.Notes(), math.MaxInt), c.Count())
	return []byte(text + "\n# " + strings.Join(notes, "\n# ") + "\n")
}
