package config

import (
	"errors"
	"strings"
)

// Tree is YAML that is not a fleet file, with its aliases followed. It is empty for a null.
type Tree struct {
	// Line is that of its key, if it has one.
	Line  int
	Text  string
	Items []Tree
	Keys  Map[Tree]
}

// ReadTree reads another program's config, with the limits and the advice that a fleet file gets.
func ReadTree(name string, data []byte) (Tree, error) {
	tree, err := read(name, data, Options{}, func(v value) Tree { return v.node.export(v.line) })
	if mistakes, found := errors.AsType[*Error](err); found {
		mistakes.Problems[0].Message = strings.TrimSuffix(mistakes.Problems[0].Message, "; "+smallestFile)
	}
	return tree, err
}

func (n *node) export(line int) Tree {
	t := Tree{Line: line, Text: n.text}
	for _, item := range n.items {
		t.Items = append(t.Items, item.export(item.line))
	}
	for _, p := range n.pairs {
		t.Keys = append(t.Keys, Named[Tree]{p.key, p.value.export(p.line)})
	}
	return t
}
