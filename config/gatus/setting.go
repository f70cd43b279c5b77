package gatus

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"ajar/config"
)

// setting is a place in the config. Whatever is never read is listed as not carried over,
// so that a key which this package has not heard of cannot be lost in silence.
type setting struct {
	config.Tree
	converter *converter
	path      string
}

type coverage uint8

const (
	unseen coverage = iota
	entered
	covered
)

func (s setting) given() bool { return s.Text != "" || len(s.Items)+len(s.Keys) > 0 }

func (s setting) child(step string, tree config.Tree) setting {
	return setting{Tree: tree, converter: s.converter, path: strings.TrimPrefix(s.path+step, ".")}
}

func (s setting) enter() { s.converter.seen[s.path] = max(s.converter.seen[s.path], entered) }
func (s setting) cover() { s.converter.seen[s.path] = covered }

func (s setting) get(key string) setting {
	found := config.Tree{Line: s.Line}
	for _, member := range s.Keys {
		s.enter()
		if member.Name == key {
			found = member.Value
		}
	}
	return s.child("."+key, found)
}

func (s setting) list() []setting {
	var items []setting
	for i, item := range s.Items {
		s.enter()
		items = append(items, s.child("["+strconv.Itoa(i)+"]", item))
	}
	return items
}

func (s setting) listUnseen() {
	switch s.converter.seen[s.path] {
	case covered:
	case entered:
		for _, item := range s.list() {
			item.listUnseen()
		}
		for _, member := range s.Keys {
			s.child("."+member.Name, member.Value).listUnseen()
		}
	case unseen:
		if s.given() && s.path != "" {
			s.remark("not carried over")
		}
	}
}

// remark notes a difference.
func (s setting) remark(format string, args ...any) {
	message := unmark.Replace(fmt.Sprintf(format, args...))
	difference := config.Problem{Line: s.Line, Field: unmark.Replace(s.path), Message: message}
	s.converter.Differences = append(s.converter.Differences, difference)
}

// drop notes that nothing of the setting is carried over, and why.
func (s setting) drop(why string, args ...any) {
	s.cover()
	s.remark("not carried over: "+why, args...)
}

// Gatus expands variables before it reads YAML, so they may stand where YAML would not take a
// brace. Until then, their names are kept between these characters, which are for private use.
const opening, closing = "\ue000", "\ue001"

var (
	marked       = regexp.MustCompile(opening + `(.*?)` + closing)
	variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	unmark       = strings.NewReplacer(opening, "${", closing, "}")
)

func markVariables(data []byte) []byte {
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // reading it as YAML finds what is not text
	pieces := strings.Split(string(data), "$$")
	for i, piece := range pieces {
		pieces[i] = os.Expand(piece, func(name string) string { return opening + name + closing })
	}
	return []byte(strings.Join(pieces, "$"))
}

func hasVariable(text string) bool { return strings.Contains(text, "${") }

// text returns a single value as the fleet file would have it.
func (s setting) text() string {
	if s.Text == "" {
		return ""
	}
	s.cover()
	if strings.Contains(s.Text, "$"+opening) {
		s.remark("a fleet file reads a dollar sign before a variable as an escape; put the sign in the variable")
	}
	return marked.ReplaceAllStringFunc(strings.ReplaceAll(s.Text, "${", "$${"), func(match string) string {
		if !variableName.MatchString(strings.Trim(match, opening+closing)) {
			s.remark("Gatus reads a $ here as a variable that cannot be set, so that part is left out, as it is there")
			return ""
		}
		return unmark.Replace(match)
	})
}

func (s setting) flag(standard bool) bool {
	switch strings.ToLower(s.text()) {
	case "true", "yes", "on", "y":
		return true
	case "false", "no", "off", "n":
		return false
	case "":
	default:
		s.remark("it is neither true nor false, so it is taken as %t", standard)
	}
	return standard
}
