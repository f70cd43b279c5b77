package config

import (
	"encoding/json"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// YAML returns the fleet or timer as a person would write it.
func (s Spec) YAML() []byte {
	root := treeOf(s)
	shorten(root)
	return writeYAML(root, nil)
}

// YAML returns the destination as a person would write it.
func (d DestinationSpec) YAML() []byte { return writeYAML(treeOf(d), nil) }

// YAML returns the file as a person would write it.
func (f FileSpec) YAML() []byte { return f.Commented(nil) }

// Commented is YAML with comments above some keys, each under its path, such as fleets.web.targets.
func (f FileSpec) Commented(comments map[string]string) []byte {
	root := treeOf(f)
	for _, entry := range slices.Concat(root.member("fleets").pairs, root.member("timers").pairs) {
		shorten(entry.value)
	}
	return writeYAML(root, comments)
}

func treeOf(spec any) *node {
	data, _ := json.Marshal(spec) // a spec holds nothing that JSON cannot
	return (&reader{Options: Options{MaxBytes: math.MaxInt32}}).jsonTree(data)
}

// member returns a map's value, or an empty node.
func (n *node) member(key string) *node {
	if v := (fields{value{node: n}}).get(key); v.given() {
		return v.node
	}
	return &node{}
}

// shorten gives a fleet's hosts, targets and statuses their short forms.
func shorten(spec *node) {
	if hosts := spec.member("hosts"); !slices.ContainsFunc(hosts.pairs, func(p pair) bool { return len(p.value.pairs) > 0 }) {
		for _, p := range hosts.pairs {
			hosts.items = append(hosts.items, &node{kind: scalar, text: p.key})
		}
		hosts.kind = sequence
		hosts.pairs = nil
	}
	for _, target := range spec.member("targets").items {
		status := target.member("status")
		for _, codes := range status.items {
			codes.bare = statusPattern.MatchString(codes.text)
		}
		if len(status.items) == 1 {
			*status = *status.items[0]
		}
		if len(target.pairs) == 1 && target.pairs[0].key == "url" {
			*target = *target.pairs[0].value
		}
	}
}

// writer lays a tree out. The YAML library's encoder does not quote all text that needs it.
type writer struct {
	strings.Builder
	comments map[string]string
}

func writeYAML(root *node, comments map[string]string) []byte {
	w := &writer{comments: comments}
	w.pairs(root, "", "", "")
	return []byte(w.String())
}

// pairs writes a map's entries, with lead in place of the first one's indentation.
func (w *writer) pairs(n *node, path, lead, indent string) {
	for _, p := range n.pairs {
		for line := range strings.Lines(w.comments[path+p.key]) {
			w.WriteString(strings.TrimRight(indent+"# "+strings.Map(printable, line), " ") + "\n")
		}
		w.WriteString(lead + quoted(p.key, plainInBrackets) + ":")
		w.value(p, path, indent+"  ")
		lead = indent
	}
}

func printable(c rune) rune {
	if unicode.IsPrint(c) {
		return c
	}
	return -1
}

// listedDown are the keys whose entries read best with a line each, however short.
var listedDown = []string{"targets", "headers", "timers"}

func (w *writer) value(p pair, path, indent string) {
	n := p.value
	line, fits := oneLine(n)
	switch {
	case n.kind == scalar:
		w.WriteString(" " + n.written(plainAlone) + "\n")
	case fits && (len(n.items)+len(n.pairs) == 0 || !slices.Contains(listedDown, p.key)):
		w.WriteString(" " + line + "\n")
	case n.kind == mapping:
		w.WriteString("\n")
		w.pairs(n, path+p.key+".", indent, indent)
	default:
		w.WriteString("\n")
		for _, item := range n.items {
			if len(item.pairs) > 0 {
				w.pairs(item, path+p.key+"[].", indent+"- ", indent+"  ")
			} else {
				w.WriteString(indent + "- " + item.written(plainAlone) + "\n")
			}
		}
	}
}

// oneLine writes a short list or map of single values in brackets.
func oneLine(n *node) (line string, fits bool) {
	const width = 72
	var parts []string
	fits = true
	for _, item := range n.items {
		parts = append(parts, item.written(plainInBrackets))
		fits = fits && item.kind == scalar
	}
	for _, p := range n.pairs {
		parts = append(parts, quoted(p.key, plainInBrackets)+": "+p.value.written(plainInBrackets))
		fits = fits && p.value.kind == scalar
	}
	line = "[" + strings.Join(parts, ", ") + "]"
	if n.kind == mapping {
		line = "{" + line[1:len(line)-1] + "}"
	}
	return line, fits && len(line) <= width
}

var (
	plainAlone      = regexp.MustCompile(`^[\pL\pN_$/(]([\pL\pN_$/(){}.,:;=?&%+@~*' -]*[\pL\pN_$/)}.=%*])?$`)
	plainInBrackets = regexp.MustCompile(`^[\pL\pN_]([\pL\pN_/.* -]*[\pL\pN_/.*])?$`)
	// notText is what some YAML reader would take for a number, a date, a truth or nothing.
	notText = regexp.MustCompile(`^(?i:true|false|yes|no|on|off|y|n|null|0[xob]\w+|[\d_:]+(\.[\d_]*)?(e[-+]?\d+)?|\d{4}-\d\d?-\d\d?([t ].*:.*:.*)?)$`)
)

func (n *node) written(plain *regexp.Regexp) string {
	if n.bare {
		return n.text
	}
	return quoted(n.text, plain)
}

func quoted(text string, plain *regexp.Regexp) string {
	switch {
	case plain.MatchString(text) && !notText.MatchString(text) && !strings.Contains(text, ": "):
		return text
	case strings.ContainsAny(text, `"\`) && strings.Map(printable, text) == text && !strings.ContainsAny(text, "'\ufffd"):
		return "'" + text + "'"
	}
	// YAML has all of Go's escapes. A bare U+FFFD would look like a file that is not UTF-8.
	return strings.ReplaceAll(strconv.Quote(text), "\ufffd", `\ufffd`)
}
