package config

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// jsonBuilder reads JSON. That is YAML too, but its own decoder needs far less memory and takes any text in a string.
type jsonBuilder struct {
	builder
	decoder *json.Decoder
	data    []byte
	// line is that of the byte at offset.
	line, offset int
}

// jsonTree takes valid JSON.
func (r *reader) jsonTree(data []byte) *node {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	b := &jsonBuilder{builder: builder{reader: r}, decoder: decoder, data: data, line: 1}
	root := b.next(1)
	if b.broken {
		return nil
	}
	return root
}

func (b *jsonBuilder) next(depth int) *node {
	token, _ := b.decoder.Token()
	end := int(b.decoder.InputOffset())
	b.line += bytes.Count(b.data[b.offset:end], []byte("\n"))
	b.offset = end
	n := &node{line: b.line, values: 1}
	switch token := token.(type) {
	case nil:
	case json.Delim:
		if depth > maxDepth {
			return b.refuse(n.line, tooDeep, maxDepth)
		}
		b.fill(n, token == '{', depth)
	default:
		n.kind = scalar
		n.text = fmt.Sprint(token)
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
		first := b.next(depth + 1)
		if isObject {
			b.addPair(n, pair{key: first.text, line: first.line, value: b.adopt(n, b.next(depth+1))}, lines)
		} else {
			n.items = append(n.items, b.adopt(n, first))
		}
	}
	_, _ = b.decoder.Token() // the closing bracket
}
