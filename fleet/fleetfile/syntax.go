package fleetfile

import (
	"errors"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// parse returns the file's one document, or nil after reporting why not.
func (r *reader) parse(data []byte) *node {
	text, ok := r.decode(data)
	if !ok {
		return nil
	}
	tokens := lexer.Tokenize(text)
	if !r.withinLimits(tokens) {
		return nil
	}
	// The tree reports duplicate keys itself: all of them, and in plainer words.
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		r.explain(err, text)
		return nil
	}
	var bodies []ast.Node
	for _, doc := range file.Docs {
		if doc.Body != nil && doc.Body.Type() != ast.DirectiveType {
			bodies = append(bodies, doc.Body)
		}
	}
	switch len(bodies) {
	case 0:
		r.report(0, "", "the file is empty; %s", smallestFile)
	case 1:
		return r.tree(bodies[0])
	default:
		r.report(lineOf(bodies[1]), "", "a second YAML document starts here; remove the `---` above it and join the two")
	}
	return nil
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func (r *reader) decode(data []byte) (string, bool) {
	if len(data) > MaxBytes {
		r.report(0, "", "the file is over the limit of %d MiB", MaxBytes>>20)
		return "", false
	}
	data, _, err := transform.Bytes(textunicode.BOMOverride(transform.Nop), data)
	text := lineEnds.Replace(string(data))
	bad := strings.IndexFunc(text, func(c rune) bool {
		return c == utf8.RuneError || unicode.IsControl(c) && c != '\n' && c != '\t'
	})
	if err != nil || bad >= 0 {
		r.report(1+strings.Count(text[:max(bad, 0)], "\n"), "", "this line has a control character or is not UTF-8; save the file as UTF-8 text")
		return "", false
	}
	return text, true
}

// level is a map or list that is still open at some token.
type level struct{ column, keys int }

// withinLimits refuses, ahead of the parser, the shapes on which it is slow.
func (r *reader) withinLimits(tokens token.Tokens) bool {
	var blocks []level
	flows := 0
	for i, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			flows++
		case token.SequenceEndType, token.MappingEndType:
			flows = max(flows-1, 0)
		case token.SequenceEntryType, token.MappingKeyType:
			blocks = enter(blocks, t.Position.Column)
		case token.MappingValueType:
			key := tokens[max(i-1, 0)]
			if len(key.Value) > maxKeyBytes {
				r.report(t.Position.Line, "", "this key is over the limit of %d bytes", maxKeyBytes)
				return false
			}
			if flows == 0 {
				blocks = enter(blocks, key.Position.Column)
				blocks[len(blocks)-1].keys++
			}
		}
		if flows+len(blocks) > maxDepth {
			r.report(t.Position.Line, "", "this is nested deeper than the limit of %d levels", maxDepth)
			return false
		}
		if len(blocks) > 0 && blocks[len(blocks)-1].keys > maxKeys {
			r.report(t.Position.Line, "", "this map is over the limit of %d keys", maxKeys)
			return false
		}
	}
	return true
}

func enter(blocks []level, column int) []level {
	for len(blocks) > 0 && blocks[len(blocks)-1].column > column {
		blocks = blocks[:len(blocks)-1]
	}
	if len(blocks) == 0 || blocks[len(blocks)-1].column < column {
		blocks = append(blocks, level{column: column})
	}
	return blocks
}

// slips are the usual causes of a syntax error, as seen on its line.
var slips = []struct {
	pattern *regexp.Regexp
	mend    string
}{
	{regexp.MustCompile(`^[ -]*\t`), "this line is indented with a tab, which YAML forbids; use spaces"},
	{regexp.MustCompile(`(^\s*|[-:,\[]\s*)\{host\}`), "YAML reads a value that starts with {host} as a map; put it in quotes, like \"{host}.example.com\""},
	{regexp.MustCompile(`[\[{][^"']*(\{host\}|\$\{)`), "inside [ ] or { }, a value with {host} or ${NAME} needs quotes around it"},
	{regexp.MustCompile(`^[\s-]*[a-z_]+:[^\s/]`), "a key needs a space after its colon"},
}

// explain reports a syntax error without the source around it, which may hold a secret.
func (r *reader) explain(err error, text string) {
	syntax, ok := errors.AsType[yaml.Error](err)
	if !ok || syntax.GetToken() == nil {
		r.report(0, "", "this is not valid YAML")
		return
	}
	lines := strings.Split(text, "\n")
	number := min(max(syntax.GetToken().Position.Line, 1), len(lines))
	for _, slip := range slips {
		if slip.pattern.MatchString(lines[number-1]) {
			r.report(number, "", "%s", slip.mend)
			return
		}
	}
	r.report(number, "", "this is not valid YAML (%s); check the indentation, and quote any value that holds `: ` or starts with a symbol", syntax.GetMessage())
}
