package config

import (
	"bytes"
	"encoding/json"
	"fmt"
	"unicode/utf8"
)

// JSON is YAML too, but its own decoder needs far less memory and takes any text in a string.
func isJSON(data []byte) bool { return json.Valid(data) && utf8.Valid(data) }

type jsonBuilder struct {
	builder
	decoder *json.Decoder
	data    []byte
	// line is that of the byte at offset.
	line, offset int
}

// jsonTree takes valid JSON.
func (r *reader) jsonTree(data []byte) *node {
	b := &jsonBuilder{builder: builder{reader: r}, decoder: json.NewDecoder(bytes.NewReader(data)), data: data, line: 1}
	b.decoder.UseNumber()
	if root := b.next(1); !b.broken {
		return root
	}
	return nil
}

func (b *jsonBuilder) next(depth int) *node {
	token, _ := b.decoder.Token()
	end := int(b.decoder.InputOffset())
	b.line = b.line + bytes.Count(b.data[b.offset:end], []byte("\n"))
	b.offset = end
	n := &node{line: b.line, values: 1}
	switch token := token.(type) {
	case nil:
	case string:
		n.kind = scalar
		n.text = token
	case json.Delim:
		if depth > maxDepth {
			return b.refuse(n.line, "%v", errTooDeep)
		}
		b.fill(n, token == '{', depth)
	default:
		n.kind = scalar
		n.text = fmt.Sprint(token)
		n.bare = true
	}
	return n
}

func (b *jsonBuilder) fill(n *node, isObject bool, depth int) {
	lines := map[string]int{}
	n.kind = sequence
	if isObject {
		n.kind = mapping
	}
	for !b.broken && b.decoder.More() {
		if first := b.next(depth + 1); isObject {
			b.addPair(n, pair{key: first.text, line: first.line, value: b.adopt(n, b.next(depth+1))}, lines)
		} else {
			n.items = append(n.items, b.adopt(n, first))
		}
	}
	_, _ = b.decoder.Token() // the closing bracket
}
