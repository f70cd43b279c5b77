package config

import (
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/scanner"
	"github.com/goccy/go-yaml/token"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// parse returns the file's one document, or nil after reporting why not.
func (r *reader) parse(data []byte) *node {
	if most := r.scaled(MaxBytes); len(data) > most {
		r.report(0, "", "the file is over the limit of %s", size(most))
		return nil
	}
	if isJSON(data) {
		return r.jsonTree(data)
	}
	text, ok := r.decode(data)
	if !ok {
		return nil
	}
	tokens := tokenise(text)
	if invalid := tokens.InvalidToken(); invalid != nil {
		r.explain(invalid, invalid.Error, text)
		return nil
	}
	tokens = r.onlyDocument(tokens)
	if tokens == nil {
		return nil
	}
	if at, err := r.checkShape(tokens); err != nil {
		r.report(at.Position.Line, "", "%v", err)
		return nil
	}
	// The tree reports duplicate keys itself: all of them, and in plainer words.
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		r.explain(syntax.GetToken(), syntax.GetMessage(), text)
		return nil
	}
	if err != nil || len(file.Docs) != 1 || file.Docs[0].Body == nil {
		r.report(0, "", "this is not valid YAML; %s", smallestFile)
		return nil
	}
	return r.tree(file.Docs[0].Body)
}

// tokenise leaves out comments, and stops at the first invalid token.
func tokenise(text string) token.Tokens {
	var s scanner.Scanner
	s.Init(text)
	var tokens token.Tokens
	for {
		more, err := s.Scan()
		tokens.Add(slices.DeleteFunc(more, func(t *token.Token) bool { return t.Type == token.CommentType })...)
		if err != nil {
			return rejoinColons(tokens)
		}
	}
}

// rejoinColons mends {targets: [localhost:3000]}. In a list inside a { } map, the
// scanner splits text at a colon that has no space after it, which YAML does not.
func rejoinColons(tokens token.Tokens) token.Tokens {
	plain := func(t *token.Token) bool { return t.Indicator == token.NotIndicator && t.Type != token.InvalidType }
	var joined token.Tokens
	var brackets []token.Type
	for _, t := range tokens {
		n := len(joined)
		depth := len(brackets)
		switch {
		case t.Type == token.SequenceStartType || t.Type == token.MappingStartType:
			brackets = append(brackets, t.Type)
		case t.Type == token.SequenceEndType || t.Type == token.MappingEndType:
			brackets = brackets[:max(depth-1, 0)]
		case depth > 0 && brackets[depth-1] == token.SequenceStartType && joined[n-1].Type == token.MappingValueType &&
			plain(joined[n-2]) && plain(t) && strings.HasPrefix(t.Origin, t.Value) && len(joined[n-2].Value) < maxEndpointBytes:
			first := joined[n-2]
			t = token.String(first.Value+":"+t.Value, first.Origin+":"+t.Origin, first.Position)
			joined = joined[:n-2]
		}
		joined.Add(t)
	}
	return joined
}

// onlyDocument returns the tokens between the document markers. The parser is not
// left to split them, because it drops whatever follows an empty document.
func (r *reader) onlyDocument(tokens token.Tokens) token.Tokens {
	isMarker := func(t *token.Token) bool {
		return t.Type == token.DocumentHeaderType || t.Type == token.DocumentEndType
	}
	if len(tokens) > 0 && tokens[0].Type == token.DirectiveType {
		tokens = tokens[max(slices.IndexFunc(tokens, isMarker), 0):]
	}
	for len(tokens) > 0 && isMarker(tokens[0]) {
		tokens = tokens[1:]
	}
	for len(tokens) > 0 && isMarker(tokens[len(tokens)-1]) {
		tokens = tokens[:len(tokens)-1]
	}
	if len(tokens) == 0 {
		r.report(0, "", "the file is empty; %s", smallestFile)
		return nil
	}
	if i := slices.IndexFunc(tokens, isMarker); i >= 0 {
		r.report(tokens[i].Position.Line, "", "a second YAML document starts here; remove this line and join the two")
		return nil
	}
	return tokens
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func (r *reader) decode(data []byte) (string, bool) {
	data, _, err := transform.Bytes(textunicode.BOMOverride(transform.Nop), data)
	text := lineEnds.Replace(string(data))
	bad := strings.IndexFunc(text, func(c rune) bool {
		return c == utf8.RuneError || unicode.IsControl(c) && c != '\n' && c != '\t'
	})
	if err != nil || bad >= 0 {
		r.report(1+strings.Count(text[:max(bad, 0)], "\n"), "", "this line has a control character or is not UTF-8; save the file as UTF-8 text")
		return "", false
	}
	if most := r.scaled(maxMarks); marks(text) > most {
		r.report(0, "", "the file is over the limit of %d punctuation marks", most)
		return "", false
	}
	return text, true
}
