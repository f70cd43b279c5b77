package importer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"ajar/config"
)

// Setting is a place in a YAML or JSON file. Whatever is never read is listed as not carried over,
// so that a key which no converter has heard of cannot be lost in silence.
type Setting struct {
	config.Tree
	position
	conversion *Conversion
	subject    string
}

type position struct{ file, path string }

type coverage uint8

const (
	unseen coverage = iota
	entered
	covered
)

// Read returns the root of a file in YAML or JSON. Its error is a *config.Error.
func (c *Conversion) Read(name string, data []byte) (Setting, error) {
	tree, err := config.ReadTree(name, data)
	root := Setting{Tree: tree, position: position{file: name}, conversion: c}
	c.roots = append(c.roots, root)
	return root, err
}

// At is a place for notes about something that has no line, such as a database's row. Both may be empty.
func (c *Conversion) At(file, subject string) Setting {
	return Setting{position: position{file: file}, conversion: c, subject: subject}
}

// Given reports whether the setting has a value.
func (s Setting) Given() bool { return s.Text != "" || len(s.Items)+len(s.Keys) > 0 }

func (s Setting) child(step string, tree config.Tree) Setting {
	s.Tree = tree
	s.path = strings.TrimPrefix(s.path+step, ".")
	return s
}

func (s Setting) enter() {
	s.conversion.seen[s.position] = max(s.conversion.seen[s.position], entered)
}

// Cover marks the setting, and all in it, as dealt with.
func (s Setting) Cover() { s.conversion.seen[s.position] = covered }

// Get returns a member of a map, which is not Given if there is none.
func (s Setting) Get(key string) Setting {
	found := config.Tree{Line: s.Line}
	for _, member := range s.Keys {
		s.enter()
		if member.Name == key {
			found = member.Value
		}
	}
	return s.child("."+key, found)
}

// List returns the items of a list.
func (s Setting) List() []Setting {
	var items []Setting
	for i, item := range s.Items {
		s.enter()
		items = append(items, s.child("["+strconv.Itoa(i)+"]", item))
	}
	return items
}

var index = regexp.MustCompile(`\[\d+\]`)

// Field is the setting's path without its lists' indexes, and so the same for all of its kind.
func (s Setting) Field() string { return index.ReplaceAllString(s.path, "") }

func (s Setting) listUnseen() {
	switch s.conversion.seen[s.position] {
	case covered:
	case entered:
		for _, item := range s.List() {
			item.listUnseen()
		}
		for _, member := range s.Keys {
			s.child("."+member.Name, member.Value).listUnseen()
		}
	case unseen:
		if s.Given() && s.path != "" && !s.holdsDefaults() {
			s.note(Dropped, "`%s`", s.Field())
		}
	}
}

// holdsDefaults reports whether this is a key of the user's own, at the top, with only what aliases stand for.
func (s Setting) holdsDefaults() bool {
	lacksAnchor := func(member config.Named[config.Tree]) bool { return !member.Value.HasAnchor }
	isAnchored := s.HasAnchor || len(s.Keys) > 0 && !slices.ContainsFunc(s.Keys, lacksAnchor)
	return isAnchored && !strings.ContainsAny(s.path, ".[")
}

// Notes with the same words are listed as one, so a message should not name its check: the place does.
func (s Setting) note(effect Effect, format string, args ...any) {
	c := s.conversion
	place := Place{Subject: cmp.Or(c.subject, s.subject), File: s.file, Line: s.Line}
	c.remarks = append(c.remarks, remark{effect, Unmark(fmt.Sprintf(format, args...)), place})
}

// Remark notes something that the reader should know.
func (s Setting) Remark(format string, args ...any) { s.note(Advice, format, args...) }

// Differs notes that the check which is being added may fail where it passed before.
func (s Setting) Differs(format string, args ...any) { s.note(Changed, format, args...) }

// Drop notes that nothing of the setting is carried over, and why.
func (s Setting) Drop(why string, args ...any) {
	s.Cover()
	why = fmt.Sprintf(why, args...)
	if s.path != "" {
		why = "`" + s.Field() + "`: " + why
	}
	s.note(Dropped, "%s", why)
}

// Flag reads true or false.
func (s Setting) Flag(standard bool) bool {
	switch strings.ToLower(s.Value()) {
	case "true", "yes", "on", "y":
		return true
	case "false", "no", "off", "n":
		return false
	case "":
	default:
		s.Remark("`%s` is neither true nor false, so it is taken as %t", s.Field(), standard)
	}
	return standard
}

// Fit returns a length of time as that key of a fleet or a timer takes it, remarking if it had to change.
func (s Setting) Fit(key string, length time.Duration) config.Duration {
	shortest, longest := config.KeyOf[config.Spec](key).Bounds()
	return s.within(key, length, shortest, longest)
}

func (s Setting) within(what string, length, shortest, longest time.Duration) config.Duration {
	kept := min(max(length, shortest), longest).Truncate(time.Millisecond)
	if kept != length {
		s.Remark("the %s is %s, not %s, which is the nearest that Ajar allows here",
			what, config.FormatDuration(kept), length)
	}
	return config.Duration(config.FormatDuration(kept))
}

// Reminder is Fit for the time between a destination's reminders.
func (s Setting) Reminder(every time.Duration) config.Duration {
	shortest, longest := config.KeyOf[config.DestinationSpec]("remind").Bounds()
	return s.within("time between reminders", every, shortest, longest)
}
