package alert

import (
	"cmp"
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
	// links are the most useful first.
	links []webLink
}

// webLink has a URL that is safe to write unescaped.
type webLink struct{ label, url string }

const (
	pageLabel        = "Status page"
	acknowledgeLabel = "Acknowledge"
)

const maxNotes = 20

func messageOf(e fleet.Event) message {
	m := message{severity: severityOf(e)}
	m.addLinks(e)
	lead := string(m.severity)
	if e.Data.Reminder > 0 {
		lead += " (reminder)"
	}
	m.lines = []string{lead + ": " + oneLine(e.Data.Summary)}
	for i, note := range e.Data.Notes {
		if i == maxNotes {
			m.lines = append(m.lines, "And "+fleet.Count(len(e.Data.Notes)-i, "more note")+".")
			break
		}
		if line := oneLine(note); line != "" {
			m.lines = fleet.AppendNew(m.lines, line)
		}
	}
	if isAlarm(e) && e.Data.Description != "" && !e.IsGroup() {
		m.lines = append(m.lines, "About: "+oneLine(e.Data.Description))
	}
	if isAlarm(e) && e.Data.Incident != "" && e.Data.DashboardURL == "" {
		m.lines = append(m.lines, "Evidence: ajar incident show "+oneLine(e.Data.Incident))
	}
	return m
}

func isAlarm(e fleet.Event) bool {
	_, raises := e.Type.Recovery()
	return raises
}

// button is the link's text where it stands alone.
func (l webLink) button() string {
	if l.label == acknowledgeLabel {
		return l.label
	}
	return "Open the " + strings.ToLower(l.label)
}

// addLinks leaves the runbook out of news that asks nothing of the reader.
func (m *message) addLinks(e fleet.Event) {
	if isAlarm(e) {
		m.addLink("Evidence", e.Data.DashboardURL)
		m.addLink(acknowledgeLabel, e.Data.AcknowledgeURL)
		m.addLink("Runbook", e.Data.Runbook)
	} else {
		m.addLink("Dashboard", e.Data.DashboardURL)
	}
	m.addLink(pageLabel, e.Data.URL)
}

// addLink passes over a URL that is empty or unsafe.
func (m *message) addLink(label, url string) {
	if url != "" && fleet.SafeLink(url) == url {
		m.links = append(m.links, webLink{label: label, url: url})
	}
}

// linkLines writes each link after its label. The status page's stands alone, as the last line.
func (m message) linkLines(escape escaper) (lines []string) {
	for _, l := range m.links {
		if l.label == pageLabel {
			lines = append(lines, escape(l.url))
		} else {
			lines = append(lines, l.label+": "+escape(l.url))
		}
	}
	return lines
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

// text returns the lines and then the links, within limit bytes. A link is never cut.
func (m message) text(limit int, escape, escapeLink escaper) string {
	links := m.linkLines(escapeLink)
	// Escaping can swell them, and they must leave room for the news.
	for len(strings.Join(links, "\n")) > limit*4/5 {
		links = links[:len(links)-1]
	}
	lines := m.fit(limit-len(strings.Join(links, "\n")), escape)
	return strings.Join(append(lines, links...), "\n")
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
