package config

import (
	"path/filepath"
	"slices"
	"strings"
)

// part is one file of a folder.
type part struct {
	path string
	data []byte
}

// joined reads a folder's files as if they were one. Their fleets, timers, alerts and imports add up,
// and any other key may be in only one of them.
func joined(parts []part) Source[FileSpec] {
	return func(p *place) (spec FileSpec) {
		j := joiner{
			builder: builder{reader: p.reader},
			root:    &node{kind: mapping, document: p.document},
			given:   map[[2]string]pair{},
		}
		for _, file := range parts {
			if !p.shouldStop() {
				j.add(file)
			}
		}
		// Whatever names the fleets of a file that could not be read would only give misleading errors.
		if j.isIncomplete || j.broken {
			p.abandoned = true
			return spec
		}
		decodeInto(p.holding(j.root, 0), &spec, Key{})
		return spec
	}
}

type joiner struct {
	builder
	root *node
	// given has what the files so far have named, by section and key. The top level's section is "".
	given        map[[2]string]pair
	isIncomplete bool
}

func (j *joiner) add(file part) {
	j.reading = &document{name: file.path, folder: filepath.Dir(file.path)}
	before := j.mistakes
	tree := j.parse(file.data)
	switch {
	case tree == nil:
		j.isIncomplete = j.isIncomplete || j.mistakes > before
		return
	case tree.kind != mapping:
		j.report(tree.line, "this is not a fleet file; move it out of the folder, or start its name with a dot")
		j.isIncomplete = true
		return
	}
	j.adopt(j.root, tree)
	for _, typed := range tree.pairs {
		switch {
		case typed.value.kind == null || strings.HasPrefix(typed.key, "x-"):
		case typed.key == "fleets" || typed.key == "timers":
			j.addEntries(typed)
		case typed.key == "alerts" || typed.key == "imported":
			j.addItems(typed)
		default:
			j.addOnce(j.root, "", typed, "a setting of the page can be in only one file")
		}
	}
}

func (j *joiner) addEntries(typed pair) {
	if typed.value.kind != mapping && typed.value.kind != blank {
		j.reportAt(typed.line, typed.key, "it must be a map, like `%s`", KeyOf[FileSpec](typed.key).Shape)
		j.isIncomplete = true
	}
	section := j.section(typed.key, mapping)
	for _, entry := range typed.value.pairs {
		j.addOnce(section, typed.key, entry, "rename one, or remove it")
	}
}

func (j *joiner) addItems(typed pair) {
	section := j.section(typed.key, sequence)
	switch typed.value.kind {
	case blank:
	case sequence:
		section.items = append(section.items, typed.value.items...)
	default:
		section.items = append(section.items, typed.value)
	}
}

// section returns the map or list under a key of the top level. It is in no one file.
func (j *joiner) section(key string, k kind) *node {
	i := slices.IndexFunc(j.root.pairs, func(p pair) bool { return p.key == key })
	if i >= 0 {
		return j.root.pairs[i].value
	}
	section := &node{kind: k, document: j.root.document}
	j.root.pairs = append(j.root.pairs, pair{key: key, value: section})
	return section
}

func (j *joiner) addOnce(to *node, section string, typed pair, advice string) {
	id := [2]string{section, typed.key}
	if first, twice := j.given[id]; twice {
		field := strings.TrimPrefix(section+"."+shownKey(typed.key), ".")
		j.reportAt(typed.line, field, "it is also on line %d of %s; %s", first.line, first.value.document.name, advice)
		return
	}
	j.given[id] = typed
	to.pairs = append(to.pairs, typed)
}
