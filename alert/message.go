package alert

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"ajar/fleet"
)

// severity is the word that starts a message.
type severity string

const (
	down       severity = "DOWN"
	warning    severity = "WARNING"
	early      severity = "NOTICE"
	recovered  severity = "RECOVERED"
	ended      severity = "ENDED"
	correction severity = "CORRECTION"
	pastOutage severity = "PAST OUTAGE"
	test       severity = "TEST"
)

func severityOf(e fleet.Event) severity {
	t := e.Type
	_, ends := t.Ends()
	_, corrects := t.Corrects()
	switch {
	case corrects || e.Data.Ending == fleet.EndWithdrawn:
		return correction
	case ends && e.Data.Ending != "":
		return ended
	case ends:
		return recovered
	case e.Early():
		return early
	case t == fleet.FleetDown:
		return down
	case t == fleet.FleetWasDown:
		return pastOutage
	case t == fleet.AlertTest:
		return test
	}
	return warning
}

// message is an event as people read it.
type message struct {
	severity severity
	// lines are the headline and then the notes. They hold users' text.
	lines []string
	// link is empty, or safe to write unescaped.
	link string
}

const maxNotes = 20

var safeLink = regexp.MustCompile(`^https?://[\w.~:/?#\[\]@!$&'()*+,;=%-]{1,500}$`)

func messageOf(e fleet.Event) message {
	m := message{severity: severityOf(e), link: safeLink.FindString(e.Data.URL)}
	m.lines = []string{string(m.severity) + ": " + oneLine(e.Data.Summary)}
	for i, note := range e.Data.Notes {
		if i == maxNotes {
			m.lines = append(m.lines, "And "+fleet.Count(len(e.Data.Notes)-i, "more note")+".")
			break
		}
		if line := oneLine(note); line != "" {
			m.lines = append(m.lines, line)
		}
	}
	return m
}

// oneLine keeps text from starting a line or header of its own, or reversing those around it.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "\uFFFD"), func(c rune) bool {
		return unicode.IsSpace(c) || unicode.IsControl(c) || unicode.Is(unicode.Bidi_Control, c)
	}), " ")
}

// escaper makes text inert in a channel's markup. It must treat each character by itself.
type escaper func(string) string

func verbatim(text string) string { return text }

// wordJoiner is invisible, and stops the characters around it being read as one token.
const wordJoiner = "\u2060"

// fit returns the escaped lines within limit bytes, counting a line break after each.
// The longest give way first, so that one long note cannot push out the others.
// No service counts more characters than there are bytes.
func (m message) fit(limit int, escape escaper) []string {
	order := make([]int, len(m.lines))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(len(m.lines[a]), len(m.lines[b])) })
	lines := make([]string, len(m.lines))
	for done, i := range order {
		lines[i] = truncate(m.lines[i], limit/(len(order)-done)-1, escape)
		limit -= len(lines[i]) + 1
	}
	return lines
}

// text returns the lines and then the link, as the channel writes it, within limit bytes.
func (m message) text(limit int, escape escaper, link string) string {
	return strings.TrimSuffix(strings.Join(append(m.fit(limit-len(link), escape), link), "\n"), "\n")
}

// truncate escapes text and cuts it to limit bytes, never inside a character or an escape.
func truncate(text string, limit int, escape escaper) string {
	if whole := escape(text); len(whole) <= limit {
		return whole
	}
	const ellipsis = "…"
	var kept strings.Builder
	for _, c := range text {
		piece := escape(string(c))
		if kept.Len()+len(piece)+len(ellipsis) > limit {
			break
		}
		kept.WriteString(piece)
	}
	return kept.String() + ellipsis
}
