package config

import (
	"fmt"
	"math"
	"strings"

	"github.com/goccy/go-yaml/token"
)

// This file refuses, ahead of the YAML library, the shapes on which it needs too much time or memory.

var errTooDeep = fmt.Errorf("this is nested deeper than the limit of %d levels", maxDepth)

// marks counts the characters that can start a token, each of which costs hundreds of bytes.
func marks(text string) int {
	count := 0
	for _, mark := range `-:,[]{}#&*!?|>"'%` {
		count += strings.Count(text, string(mark))
	}
	return count
}

// level is a map or list that is still open at some token.
type level struct {
	// opener is the bracket of a flow map or list, and unknown for an indented one.
	opener token.Type
	column int
	keys   int
	// path is the length of the keys that lead here, and key that of the latest one here.
	path, key int
}

// shape follows the tokens. The parser gives every value its own copy of the keys above it,
// copies a map for each of its keys, and moves every later token for each empty value.
type shape struct {
	levels []level
	copies int
	blanks int
}

// checkShape takes tokens without comments. It returns the first that is past a limit, and which limit.
func (r *reader) checkShape(tokens token.Tokens) (*token.Token, error) {
	maxKeys := int(maxKeys * math.Sqrt(float64(r.scaled(MaxBytes))/MaxBytes)) // the cost is their square
	s := shape{levels: []level{{}}}
	for i, t := range tokens {
		s.step(tokens, i)
		switch top := s.top(); {
		case len(s.levels)-1 > maxDepth:
			return t, errTooDeep
		case top.path+top.key > maxPathBytes:
			return t, fmt.Errorf("this key and those above it are over the limit of %d bytes", maxPathBytes)
		case s.copies > maxKeys*maxKeys/2:
			return t, fmt.Errorf("this map is over the limit of %d keys, which is lower when several maps are large", maxKeys)
		case s.blanks > maxBlanks:
			return t, fmt.Errorf("the file is over the limit of %d keys and dashes with no value; list hosts like [a, b]", maxBlanks)
		}
	}
	return nil, nil
}

func (s *shape) top() *level { return &s.levels[len(s.levels)-1] }

func (s *shape) push(l level) {
	l.path = s.top().path + s.top().key
	s.levels = append(s.levels, l)
}

func (s *shape) pop() { s.levels = s.levels[:max(len(s.levels)-1, 1)] }

func (s *shape) step(tokens token.Tokens, i int) {
	t := tokens[i]
	before := tokens[max(i-1, 0)]
	switch t.Type {
	case token.SequenceStartType, token.MappingStartType:
		s.push(level{opener: t.Type})
	case token.SequenceEndType, token.MappingEndType:
		for len(s.levels) > 1 && s.top().opener == token.UnknownType {
			s.pop()
		}
		s.pop()
	case token.CollectEntryType:
		for len(s.levels) > 1 && s.top().opener == token.UnknownType {
			s.pop()
		}
		closed := before.Type == token.SequenceEndType || before.Type == token.MappingEndType
		if s.top().opener == token.MappingStartType && !closed && !followsColon(tokens, i-1) {
			s.blanks++
		}
	case token.SequenceEntryType, token.MappingKeyType:
		s.enter(t, tokens[i:])
	case token.MappingValueType:
		s.enter(before, tokens[i:])
		s.top().key = len(before.Value)
	}
}

// followsColon reports whether token i is a map's value, or the name of an alias that is.
func followsColon(tokens token.Tokens, i int) bool {
	if i > 0 && tokens[i-1].Type == token.AliasType {
		i--
	}
	return i > 0 && tokens[i-1].Type == token.MappingValueType
}

// enter notes a key or dash at start, whose colon or dash is the first of rest.
func (s *shape) enter(start *token.Token, rest token.Tokens) {
	if s.top().opener == token.MappingStartType && rest[0].Type == token.MappingValueType {
		return
	}
	column := start.Position.Column
	for s.top().column > column {
		s.pop()
	}
	if s.top().column < column {
		s.push(level{column: column})
	}
	if rest[0].Type != token.SequenceEntryType {
		s.copies += s.top().keys
		s.top().keys++
	}
	if len(rest) > 1 && startsNoValue(rest[0], rest[1], column) {
		s.blanks++
	}
}

func startsNoValue(mark, next *token.Token, column int) bool {
	listUnderKey := mark.Type == token.MappingValueType && next.Type == token.SequenceEntryType && next.Position.Column == column
	return next.Type == token.CollectEntryType || next.Position.Column <= column && !listUnderKey
}
