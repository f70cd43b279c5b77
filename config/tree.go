package config

import (
	"regexp"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"
)

type kind uint8

const (
	// null is spelt out, as JSON does for a setting that is left at its default.
	null kind = iota
	// blank is a key or a dash with nothing after it.
	blank
	scalar
	sequence
	mapping
)

// node is a YAML value with its aliases and merge keys followed. A scalar keeps the
// text that was typed, so that a host called 007 or no is not read as 7 or false.
type node struct {
	kind kind
	line int
	text string
	// bare marks a JSON number or truth, which is written without quotes.
	bare  bool
	items []*node
	pairs []pair
	// values and bytes are its size with every alias written out.
	values, bytes int
}

type pair struct {
	key   string
	line  int
	value *node
}

// builder turns the parser's nodes into ours. Aliases share nodes, so a file that
// would expand without end is measured without being expanded.
type builder struct {
	*reader
	anchors map[string]*node
	merged  int
	// broken means that the tree would only give misleading errors.
	broken bool
}

func (r *reader) tree(body ast.Node) *node {
	b := &builder{reader: r, anchors: map[string]*node{}}
	if root := b.build(body); !b.broken {
		return root
	}
	return nil
}

func lineOf(n ast.Node) int { return n.GetToken().Position.Line }

func (b *builder) refuse(line int, format string, args ...any) *node {
	b.report(line, "", format, args...)
	b.broken = true
	return &node{line: line}
}

func (b *builder) build(source ast.Node) *node {
	n := &node{line: lineOf(source), values: 1}
	switch source := source.(type) {
	case *ast.AnchorNode:
		n = b.build(source.Value)
		b.anchors[source.Name.GetToken().Value] = n
	case *ast.AliasNode:
		n = b.anchors[source.Value.GetToken().Value]
		if n == nil {
			return b.refuse(lineOf(source), "this alias has no anchor above it; define the &anchor first, or quote a value that starts with *")
		}
	case *ast.TagNode:
		if _, standard := token.ReservedTagKeywordMap[token.ReservedTagKeyword(source.Start.Value)]; !standard || source.Start.Value == string(token.BinaryTag) {
			return b.refuse(n.line, "YAML tags are not supported; quote a value that starts with !")
		}
		return b.build(source.Value)
	case *ast.MappingKeyNode:
		return b.build(source.Value)
	case *ast.MappingNode:
		b.fillMapping(n, source)
	case *ast.SequenceNode:
		n.kind = sequence
		for _, item := range source.Values {
			n.items = append(n.items, b.adopt(n, b.build(item)))
		}
	case *ast.NullNode:
		if source.Token.Type == token.ImplicitNullType {
			n.kind = blank
		}
	case *ast.LiteralNode:
		n.kind = scalar
		n.text = source.Value.Value
		n.bytes = len(source.Value.Value)
	default:
		t := source.GetToken()
		n.kind = scalar
		n.text = t.Value
		n.bytes = len(t.Value)
		if t.Type == token.StringType {
			b.checkUnquoted(t)
		}
	}
	return n
}

var curlyQuoted = regexp.MustCompile(`^[“„‘][^“”‘’]*[”“’]$`)

// checkUnquoted refuses text that would be read as something other than what was meant.
func (b *builder) checkUnquoted(t *token.Token) {
	switch {
	case strings.Contains(strings.TrimSpace(t.Origin), "\t"): // the parser would drop it
		b.refuse(t.Position.Line, "this value has a tab in it; use a space, or put the value in quotes")
	case curlyQuoted.MatchString(t.Value):
		b.refuse(t.Position.Line, `YAML takes curly quotes as part of the text; use straight ones (") instead, or around them`)
	}
}

// adopt adds a child's size to its parent's.
func (b *builder) adopt(parent, child *node) *node {
	if b.broken {
		return child
	}
	parent.values += child.values
	parent.bytes += child.bytes
	if max(parent.values, b.merged) > b.scaled(maxValues) || parent.bytes > b.scaled(maxExpandedBytes) {
		b.refuse(parent.line, "with any aliases written out, this is over the limit of %d values or %s", b.scaled(maxValues), size(b.scaled(maxExpandedBytes)))
	}
	return child
}

func (b *builder) fillMapping(n *node, source *ast.MappingNode) {
	n.kind = mapping
	lines := make(map[string]int, len(source.Values))
	var bases []*node
	for _, entry := range source.Values {
		line := lineOf(entry.Key)
		if entry.Key.IsMergeKey() {
			bases = append(bases, b.build(entry.Value))
			continue
		}
		key := b.build(entry.Key)
		if key.kind != scalar {
			b.refuse(line, "this key is not text; put it in quotes")
		}
		b.addPair(n, pair{key: key.text, line: line, value: b.adopt(n, b.build(entry.Value))}, lines)
	}
	for _, base := range bases {
		b.merge(n, base, lines)
	}
}

// addPair takes the lines of the keys that n already has.
func (b *builder) addPair(n *node, p pair, lines map[string]int) {
	if first, twice := lines[p.key]; twice {
		b.report(p.line, "", "the key `%s` is already on line %d; merge the two, or remove one", shownKey(p.key), first)
		return
	}
	n.pairs = append(n.pairs, p)
	lines[p.key] = p.line
	n.bytes += len(p.key)
}

// merge adds the keys that n lacks from a map, or from a list of maps with the first winning.
func (b *builder) merge(n, base *node, have map[string]int) {
	maps := []*node{base}
	if base.kind == sequence {
		maps = base.items
	}
	for _, m := range maps {
		if b.broken {
			return
		}
		if m.kind != mapping {
			b.refuse(n.line, "`<<` merges maps only; write it like `<<: *defaults`")
		}
		b.merged += 1 + len(m.pairs)
		b.adopt(n, m)
		for _, p := range m.pairs {
			if _, overridden := have[p.key]; !overridden {
				have[p.key] = p.line
				n.pairs = append(n.pairs, p)
			}
		}
	}
}
