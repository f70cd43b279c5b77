package config

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"ajar/internal/printable"
)

// Changes says how two specs differ, such as "interval changed from 2m to 1m". Of a secret, it says only that it did.
func Changes[T any](before, after T) []string { return partOf(before).changesTo(partOf(after), "") }

// Brief is a spec on one line, with its secrets hidden.
func Brief[T any](spec T) string { return flow(encode(reflect.ValueOf(Hide(spec)), true)) }

// specPart is one place in a spec. The revealed value is only compared. Both are nil where the spec has nothing.
type specPart struct{ shown, revealed *yaml.Node }

func partOf[T any](spec T) specPart {
	return specPart{shown: encode(reflect.ValueOf(Hide(spec)), false), revealed: encode(reflect.ValueOf(spec), false)}
}

func (p specPart) kind() yaml.Kind {
	if p.shown == nil {
		return 0
	}
	return p.shown.Kind
}

func (p specPart) child(i int) specPart {
	return specPart{shown: p.shown.Content[i], revealed: p.revealed.Content[i]}
}

func (p specPart) identity() []byte {
	if p.revealed == nil {
		return nil
	}
	return appendJSON(nil, p.revealed)
}

func (p specPart) String() string {
	const maxValueBytes = 150
	return printable.Line(flow(p.shown), maxValueBytes)
}

func (p specPart) changesTo(after specPart, path string) []string {
	switch {
	case bytes.Equal(p.identity(), after.identity()):
		return nil
	case p.shown == nil:
		return []string{fmt.Sprintf("%s set to %s", path, after)}
	case after.shown == nil:
		return []string{fmt.Sprintf("%s removed, was %s", path, p)}
	case p.kind() == yaml.MappingNode && after.kind() == yaml.MappingNode:
		return p.keyChanges(after, path)
	case p.kind() == yaml.SequenceNode && after.kind() == yaml.SequenceNode:
		return p.itemChanges(after, path)
	case p.String() == after.String():
		return []string{path + " changed"}
	}
	return []string{fmt.Sprintf("%s changed from %s to %s", path, p, after)}
}

func (p specPart) entries() (keys []string, values map[string]specPart) {
	values = map[string]specPart{}
	for i := 0; i < len(p.shown.Content); i += 2 {
		key := p.shown.Content[i].Value
		keys = append(keys, key)
		values[key] = p.child(i + 1)
	}
	return keys, values
}

func (p specPart) keyChanges(after specPart, path string) (changes []string) {
	oldKeys, old := p.entries()
	keys, values := after.entries()
	removed := slices.DeleteFunc(oldKeys, func(key string) bool { return values[key].shown != nil })
	for _, key := range slices.Concat(keys, removed) {
		changes = append(changes, old[key].changesTo(values[key], strings.TrimPrefix(path+"."+key, "."))...)
	}
	return changes
}

// itemChanges passes over the items that both lists have, wherever they are. It takes the entries that
// are left as edits of each other, if there are as many on each side.
func (p specPart) itemChanges(after specPart, path string) (changes []string) {
	gone := p.itemsNotIn(after)
	came := after.itemsNotIn(p)
	switch {
	case len(gone)+len(came) == 0:
		return []string{path + " reordered"}
	case len(gone) == len(came) && p.child(gone[0]).kind() == yaml.MappingNode:
		for n, i := range came {
			changes = append(changes, p.child(gone[n]).changesTo(after.child(i), fmt.Sprintf("%s[%d]", path, i))...)
		}
		return changes
	}
	for _, i := range gone {
		changes = append(changes, fmt.Sprintf("%s lost %s", path, p.child(i)))
	}
	for _, i := range came {
		changes = append(changes, fmt.Sprintf("%s gained %s", path, after.child(i)))
	}
	return changes
}

func (p specPart) itemsNotIn(other specPart) (places []int) {
	others := map[string]int{}
	for i := range other.shown.Content {
		others[string(other.child(i).identity())]++
	}
	for i := range p.shown.Content {
		identity := string(p.child(i).identity())
		others[identity]--
		if others[identity] < 0 {
			places = append(places, i)
		}
	}
	return places
}

// flow writes a node for people to read, as YAML's flow style would but for the quotes.
func flow(node *yaml.Node) string {
	var items []string
	switch node.Kind {
	case yaml.MappingNode:
		for pair := range slices.Chunk(node.Content, 2) {
			items = append(items, pair[0].Value+": "+flow(pair[1]))
		}
		return "{" + strings.Join(items, ", ") + "}"
	case yaml.SequenceNode:
		for _, item := range node.Content {
			items = append(items, flow(item))
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	return node.Value
}
