package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// value is a place in the file. Its methods report a mistake there and return a harmless
// result, so that one reading finds every mistake.
type value struct {
	reader *reader
	// node is nil when the key is absent.
	node *node
	// key is the map key that the value is under, if any.
	key  string
	path string
	line int
}

func (v value) fail(format string, args ...any) { v.reader.report(v.line, v.path, format, args...) }

// given reports whether the file sets the value.
func (v value) given() bool { return v.node != nil && v.node.kind != null }

func (v value) is(k kind) bool { return v.node != nil && v.node.kind == k }

// shown quotes the value as it was typed, so never what ${NAME} stands for.
func (v value) shown() string { return fmt.Sprintf("%.60q", v.node.text) }

// watch returns a function that reports whether there has been no mistake since.
// Checks across fields use it, so that they do not trip over a stand-in.
func (v value) watch() (sound func() bool) {
	before := v.reader.mistakes
	return func() bool { return v.reader.mistakes == before }
}

// shownKey stops at a symbol, since a slip such as {secret:abc} makes a secret part of a key.
func shownKey(key string) string {
	const longest = 64
	count := 0
	for i, c := range key {
		count++
		if count > longest || !unicode.In(c, unicode.L, unicode.N) && !strings.ContainsRune("_.-", c) {
			return key[:i] + "…"
		}
	}
	return key
}

func (v value) child(p pair) value {
	path := shownKey(p.key)
	if v.path != "" {
		path = v.path + "." + path
	}
	return value{reader: v.reader, node: p.value, key: p.key, path: path, line: p.line}
}

// list returns a list's items. A lone value is a list of one.
func (v value) list(most int) []value {
	switch {
	case !v.given() || v.is(blank) || v.reader.hopeless():
		return nil
	case !v.is(sequence):
		return []value{v}
	case len(v.node.items) > most:
		v.fail("it has %d entries, over the limit of %d", len(v.node.items), most)
		return nil
	}
	items := make([]value, len(v.node.items))
	for i, n := range v.node.items {
		items[i] = value{reader: v.reader, node: n, path: v.path + "[" + strconv.Itoa(i) + "]", line: n.line}
		if n.kind == null {
			items[i].node = &node{kind: blank}
		}
	}
	return items
}

// entries returns a map's values in order. The example shows what the map should look like.
func (v value) entries(most int, example string) []value {
	switch {
	case !v.given() || v.is(blank) || v.reader.hopeless():
		return nil
	case !v.is(mapping):
		v.fail("it must be a map, like `%s`", example)
		return nil
	case len(v.node.pairs) > most:
		v.fail("it has %d entries, over the limit of %d", len(v.node.pairs), most)
		return nil
	}
	entries := make([]value, len(v.node.pairs))
	for i, p := range v.node.pairs {
		entries[i] = v.child(p)
	}
	return entries
}

// fields is a map whose keys are fixed.
type fields struct{ value }

// fields reports any key that is not known, apart from those that start with x-.
func (v value) fields(known ...string) fields {
	for _, entry := range v.entries(maxKeys, "{"+known[0]+": ...}") {
		switch {
		case slices.Contains(known, entry.key) || strings.HasPrefix(entry.key, "x-") || v.reader.hopeless():
		case strings.Contains(entry.key, ":"):
			entry.fail("a key needs a space after its colon")
		case strings.HasPrefix(entry.key, "\u00a0"):
			entry.fail(noBreakSpace)
		default:
			entry.fail("unknown key; %s", suggest(entry.key, known))
		}
	}
	return fields{v}
}

func (f fields) get(key string) value {
	if f.node != nil {
		for _, p := range f.node.pairs {
			if p.key == key {
				return f.child(p)
			}
		}
	}
	return value{reader: f.reader, key: key, path: strings.TrimPrefix(f.path+"."+key, "."), line: f.line}
}
