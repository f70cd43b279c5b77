package check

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
	good    = tone{mark: "✓", colour: green}
	caution = tone{mark: "!", colour: yellow}
	bad     = tone{mark: "✗", colour: red}
	unsure  = tone{mark: "?", colour: faint}
	neutral = tone{mark: "-", colour: faint}
)

const (
	indent = 2
	// Narrower text breaks up, and wider text is hard to read. A grid uses all the width there is.
	minWidth     = 40
	maxTextWidth = 100
	// maxTextBytes bounds what a server can fill the screen with.
	maxTextBytes = 1000
)

// printer collects the output. All text reaches it through write.
type printer struct {
	text   strings.Builder
	colour bool
	width  int
}

func newPrinter(o Options) *printer {
	if o.Width <= 0 {
		o.Width = 80
	}
	return &printer{colour: o.Colour, width: max(o.Width, minWidth)}
}

// write strips control characters: much of the text comes from strangers' servers.
func (p *printer) write(text string, s style) {
	text = printable.Line(text, maxTextBytes)
	if p.colour && s != plain && text != "" {
		text = "\x1b[" + string(s) + "m" + text + "\x1b[0m"
	}
	p.text.WriteString(text)
}

func (p *printer) spaces(n int) { p.text.WriteString(strings.Repeat(" ", max(n, 0))) }

func (p *printer) blank() { p.text.WriteByte('\n') }

// paragraph wraps text under a hanging mark, which may be empty.
func (p *printer) paragraph(margin int, mark string, markStyle style, text string, s style) {
	if mark != "" {
		mark += " "
	}
	words := strings.Fields(printable.Line(text, maxTextBytes))
	for _, line := range wrap(words, " ", min(p.width, maxTextWidth)-margin-width(mark)) {
		p.spaces(margin)
		p.write(mark, markStyle)
		p.write(line, s)
		p.blank()
		mark = strings.Repeat(" ", width(mark))
		markStyle = plain
	}
}

// wrap packs pieces into lines. One that is too long stays whole, so that it can be copied.
func wrap(pieces []string, separator string, maxWidth int) []string {
	var lines []string
	for _, piece := range pieces {
		if last := len(lines) - 1; last >= 0 && width(lines[last]+separator+piece) <= maxWidth {
			lines[last] += separator + piece
		} else {
			lines = append(lines, piece)
		}
	}
	return lines
}

func width(text string) int { return utf8.RuneCountInString(text) }

// item is a marked statement, with any evidence and a footnote under it.
type item struct {
	tone     tone
	text     string
	evidence []string
	footnote string
}

func (p *printer) item(it item) {
	p.paragraph(indent, it.tone.mark, it.tone.colour, it.text, plain)
	for _, line := range it.evidence {
		p.paragraph(indent, " ", plain, line, plain)
	}
	p.paragraph(indent, " ", plain, it.footnote, faint)
}

func (p *printer) section(items []item) {
	if len(items) > 0 {
		p.blank()
	}
	for _, it := range items {
		p.item(it)
	}
}
