package terminal

import (
	"strings"
	"unicode/utf8"

	"ajar/internal/printable"
)

// style is a parameter of ANSI's Select Graphic Rendition.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
)

// tone pairs a colour with a shape, so that neither is needed to read the other.
type tone struct {
	mark   string
	colour style
}

var (
	good    = tone{"✓", green}
	caution = tone{"!", yellow}
	bad     = tone{"✗", red}
	unsure  = tone{"?", faint}
	neutral = tone{"-", faint}
)

const (
	indent = 2
	// Narrower text breaks up, and wider text is hard to read. A grid uses all the width there is.
	narrowest, widestText = 40, 100
	// longestText bounds what a server can fill the screen with.
	longestText = 1000
)

// page is the output so far. All text reaches it through write.
type page struct {
	text   strings.Builder
	colour bool
	width  int
}

func newPage(o Options) *page {
	if o.Width <= 0 {
		o.Width = 80
	}
	return &page{colour: o.Colour, width: max(o.Width, narrowest)}
}

// write strips control characters: much of the text comes from strangers' servers.
func (p *page) write(text string, s style) {
	text = printable.Line(text, longestText)
	if p.colour && s != plain && text != "" {
		text = "\x1b[" + string(s) + "m" + text + "\x1b[0m"
	}
	p.text.WriteString(text)
}

func (p *page) spaces(n int) { p.text.WriteString(strings.Repeat(" ", max(n, 0))) }

func (p *page) blank() { p.text.WriteByte('\n') }

// paragraph wraps text under a hanging mark, which may be empty.
func (p *page) paragraph(margin int, mark string, markStyle style, text string, s style) {
	if mark != "" {
		mark += " "
	}
	words := strings.Fields(printable.Line(text, longestText))
	for _, line := range fill(words, " ", min(p.width, widestText)-margin-width(mark)) {
		p.spaces(margin)
		p.write(mark, markStyle)
		p.write(line, s)
		p.blank()
		mark = strings.Repeat(" ", width(mark))
		markStyle = plain
	}
}

// fill packs pieces into lines. One that is too long stays whole, so that it can be copied.
func fill(pieces []string, separator string, room int) []string {
	var lines []string
	for _, piece := range pieces {
		if last := len(lines) - 1; last >= 0 && width(lines[last]+separator+piece) <= room {
			lines[last] += separator + piece
		} else {
			lines = append(lines, piece)
		}
	}
	return lines
}

func width(text string) int { return utf8.RuneCountInString(text) }

// item is a marked statement, with any evidence and an aside under it.
type item struct {
	tone     tone
	text     string
	evidence []string
	aside    string
}

func (p *page) item(it item) {
	p.paragraph(indent, it.tone.mark, it.tone.colour, it.text, plain)
	for _, line := range it.evidence {
		p.paragraph(indent, " ", plain, line, plain)
	}
	p.paragraph(indent, " ", plain, it.aside, faint)
}

func (p *page) section(items []item) {
	if len(items) > 0 {
		p.blank()
	}
	for _, it := range items {
		p.item(it)
	}
}
