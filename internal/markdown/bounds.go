package markdown

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// A few kinds of Markdown cost the square of their length, in time or in memory. These
// bounds keep both in proportion to the text, far above what a person's needs.
const (
	// maxDepth counts a list and its item as two.
	maxDepth = 24
	// maxGrowth is the bytes of HTML for each byte of text, beyond slack.
	maxGrowth = 12
	slack     = 4096
	// scansPerByte bounds the marks in a paragraph, each of which may have it read again.
	scansPerByte = 400
	maxSearches  = 1000
)

// The reasons why a text is not taken as Markdown.
var (
	errDeep  = errors.New("its lists and quotes are nested too deeply")
	errTable = errors.New("a table has far more cells than text; give each row all of its columns")
	errMarks = errors.New("a paragraph has too many marks such as [, * and _; " +
		"break it up, or put it in a code block")
	errSearches = fmt.Errorf("it has over %d link definitions and escaped pipes", maxSearches)
	errLarge    = errors.New("it would grow too large as a web page")
)

// meter is what one text may still spend, and the first bound that it broke.
type meter struct {
	scans, cells int
	err          error
}

var meterKey = parser.NewContextKey()

func newMeter(source []byte) *meter {
	m := &meter{scans: scansPerByte * (len(source) + slack), cells: len(source) + slack}
	// Each definition, and each escaped pipe in a table, has all of its kind looked through.
	searches := bytes.Count(source, []byte("]:")) + bytes.Count(source, []byte(`\|`))
	if searches > maxSearches {
		m.err = errSearches
	}
	return m
}

func meterOf(pc parser.Context) *meter { return pc.Get(meterKey).(*meter) }

// allows reports whether parsing may go on, and if a bound is broken, notes why not.
func (m *meter) allows(within bool, otherwise error) bool {
	if m.err == nil && !within {
		m.err = otherwise
	}
	return m.err == nil
}

// scan pays for reading a block once more.
func (m *meter) scan(block ast.Node) bool {
	if lines := block.Lines(); lines.Len() > 0 {
		m.scans -= lines.At(lines.Len()-1).Stop - lines.At(0).Start
	}
	return m.allows(m.scans >= 0, errMarks)
}

// shallowParser opens no block past maxDepth.
type shallowParser struct{ parser.BlockParser }

func (p shallowParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for n := parent; n != nil; n = n.Parent() {
		depth++
	}
	if !meterOf(pc).allows(depth <= maxDepth, errDeep) {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

// meteredParser pays for each mark that it is given. A space or a line's first letter is none.
type meteredParser struct{ parser.InlineParser }

func (p meteredParser) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	m := meterOf(pc)
	if m.err != nil || util.IsPunct(block.Peek()) && !m.scan(parent) {
		return nil
	}
	return p.InlineParser.Parse(parent, block, pc)
}

// CloseBlock passes on the hook in which the link parser clears up.
func (p meteredParser) CloseBlock(parent ast.Node, block text.Reader, pc parser.Context) {
	if closer, ok := p.InlineParser.(parser.CloseBlocker); ok {
		closer.CloseBlock(parent, block, pc)
	}
}

// boundedTables pays for a table's cells before they are made: a short row is filled out to the full width.
type boundedTables struct{ parser.ParagraphTransformer }

func (t boundedTables) Transform(paragraph *ast.Paragraph, reader text.Reader, pc parser.Context) {
	m := meterOf(pc)
	lines := paragraph.Lines()
	columns := 0
	for i := range lines.Len() {
		segment := lines.At(i)
		if line := segment.Value(reader.Source()); len(bytes.Trim(line, "|:- \t\r\n\v\f")) == 0 {
			columns = max(columns, bytes.Count(line, []byte("|"))+1)
		}
	}
	m.cells -= columns * lines.Len()
	if m.allows(m.cells >= 0, errTable) {
		t.ParagraphTransformer.Transform(paragraph, reader, pc)
	}
}

// linkBytes adds up the links' addresses, as links and as text. Many references may share one long definition.
func linkBytes(document ast.Node) (total int) {
	_ = ast.Walk(document, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if link, isLink := n.(*ast.Link); isLink && entering {
			total += len(link.Destination)
		}
		if text, isText := n.(*ast.String); isText && entering {
			total += len(text.Value)
		}
		return ast.WalkContinue, nil
	})
	return total
}
