package config

import (
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// A form names each field by its path, such as targets[0].oauth2.client_id. Two more kinds of field carry a
// list: targets[] says that the form has all of its entries, and targets[0].was which stored entry one began as.
const (
	ListSuffix = "[]"
	WasField   = "was"

	// These stand in a WasField for one post.
	wasAdded   = "added"
	wasRemoved = "removed"
)

// Control is how a form takes a key's value.
type Control int

// The controls.
const (
	OneLine Control = iota
	Lines
	Checkbox
	// Group has the fields of a struct, and List has those of each of several.
	Group
	List
	// NoControl is for what only the file can say.
	NoControl
)

// Control follows from the key's type and tags.
func (k Key) Control() Control {
	switch kind := k.typ.Kind(); {
	case kind == reflect.Bool:
		return Checkbox
	case k.typ == reflect.TypeFor[Map[HostSpec]](), k.Typed == typedEscaped:
		return OneLine
	case k.Multiline, k.Typed == typedLines, kind == reflect.Map:
		return Lines
	case kind == reflect.Struct:
		return Group
	case kind == reflect.Slice && k.typ.Elem().Kind() == reflect.Struct:
		if len(keysOf(k.typ.Elem())) == 0 {
			return NoControl
		}
		return List
	}
	return OneLine
}

// FormEntry is a spec, or a target, step or group within one, as a form has it.
type FormEntry struct {
	// Path is such as targets[0], and Was is for its WasField.
	Path, Was string
	// Added marks the entry that AddEntry made.
	Added  bool
	Fields []FormField

	// stored is the struct that it began as.
	stored reflect.Value
}

// FormField is one key of an entry.
type FormField struct {
	Key
	Path string
	// Text is what was posted if Posted is set, and otherwise the draft's value.
	Text   string
	Posted bool
	// Entries are those of a List, or the only one of a Group.
	Entries []FormEntry
}

// Form is a spec with a posted form laid over it. A key that the form has no field for
// stays as it is, and so does one that comes back as it was shown.
func Form[T any](base T, posted url.Values) Source[T] {
	// Compile restores the secrets, and only where they may go.
	return DraftForm(Hide(base), posted)
}

// DraftForm is Form over a draft: a spec whose stored secrets are hidden already, so that
// any others are what its user has just typed. Those stay as they are.
func DraftForm[T any](draft T, posted url.Values) Source[T] {
	return func(p *place) T { return p.fill(ReadForm(draft, posted)).Interface().(T) }
}

// ReadForm lays a posted form, which may be empty, over a draft. Entries that were removed or left blank are
// gone, so each has the path by which DraftForm's problems name it.
func ReadForm[T any](draft T, posted url.Values) FormEntry {
	return postedForm(posted).entry(reflect.ValueOf(draft), "", "")
}

// AddEntry gives the posted list at a path one more entry, which stays although it is blank. It returns its path.
func AddEntry(posted url.Values, list string) string {
	count := 0
	for posted.Has(join(itemPath(list, count), WasField)) {
		count++
	}
	posted.Set(list+ListSuffix, "")
	posted.Set(join(itemPath(list, count), WasField), wasAdded)
	return itemPath(list, count)
}

// RemoveEntry takes the entry at a path out of its posted list.
func RemoveEntry(posted url.Values, entry string) { posted.Set(join(entry, WasField), wasRemoved) }

// Blank returns the entry that would come next in a List.
func (f FormField) Blank() FormEntry {
	return postedForm(nil).entry(reflect.Zero(f.typ.Elem()), "", itemPath(f.Path, len(f.Entries)))
}

// IsSet reports whether the field, or one within it, has a value.
func (f FormField) IsSet() bool {
	if f.Control() == Group {
		return f.Entries[0].IsSet()
	}
	return len(f.Entries) > 0 || strings.TrimSpace(f.Text) != ""
}

// IsSet reports whether any of the entry's fields is.
func (e FormEntry) IsSet() bool { return slices.ContainsFunc(e.Fields, FormField.IsSet) }

func (e FormEntry) isPosted() bool {
	return slices.ContainsFunc(e.Fields, func(f FormField) bool { return f.Posted })
}

// Field returns the field of a key, or the zero value.
func (e FormEntry) Field(key string) FormField {
	for _, f := range e.Fields {
		if f.Name == key {
			return f
		}
	}
	return FormField{}
}

// Address is what tells an entry of a list from the others: its first field, or else the address of a first step.
func (e FormEntry) Address() string {
	address := strings.TrimSpace(e.Fields[0].Text)
	for _, f := range e.Fields {
		if address == "" && f.Control() == List && len(f.Entries) > 0 {
			address = f.Entries[0].Address()
		}
	}
	return address
}

func join(path, key string) string { return strings.TrimPrefix(path+"."+key, ".") }

func itemPath(list string, i int) string { return list + itemStep(i) }

type postedForm url.Values

// entry reads the fields that were posted under one path, and puts them under another.
func (form postedForm) entry(stored reflect.Value, from, to string) FormEntry {
	keys := keysOf(stored.Type())
	e := FormEntry{Path: to, Fields: make([]FormField, len(keys)), stored: stored}
	for i, k := range keys {
		v := stored.FieldByIndex(k.index)
		f := FormField{Key: k, Path: join(to, k.Name)}
		switch k.Control() {
		case Group:
			f.Entries = []FormEntry{form.entry(v, join(from, k.Name), f.Path)}
			f.Posted = f.Entries[0].isPosted()
		case List:
			f.Entries = form.entries(k, v, join(from, k.Name), f.Path)
			_, f.Posted = form[join(from, k.Name)+ListSuffix]
		case OneLine, Lines, Checkbox:
			f.Text, f.Posted = form.text(k, v, join(from, k.Name))
		}
		e.Fields[i] = f
	}
	return e
}

func (form postedForm) text(k Key, stored reflect.Value, name string) (text string, posted bool) {
	values := form[name]
	if len(values) == 0 {
		return k.formText(stored), false
	}
	if stored.Kind() != reflect.Slice {
		values = values[:1]
	}
	return lineEnds.Replace(strings.Join(values, " ")), true
}

// entries reads a list. An entry with no WasField is the stored one at its place.
func (form postedForm) entries(k Key, stored reflect.Value, from, to string) (entries []FormEntry) {
	posted := url.Values(form)
	first := keysOf(k.typ.Elem())[0].Name
	addresses := make([]string, stored.Len())
	for i := range addresses {
		addresses[i] = postedForm(nil).entry(stored.Index(i), "", "").Address()
	}
	// One over the limit is enough for Compile to refuse the list.
	for i := 0; len(entries) <= k.Limit(); i++ {
		path := itemPath(from, i)
		was := posted.Get(join(path, WasField))
		origin := findOrigin(was, addresses)
		switch {
		case posted.Has(join(path, WasField)):
		case i < stored.Len() && !posted.Has(from+ListSuffix):
			origin = i
			was = fmt.Sprint(i, " ", addresses[i])
		case !posted.Has(join(path, first)):
			return entries
		}
		base := reflect.Zero(k.typ.Elem())
		if origin >= 0 {
			base = stored.Index(origin)
		}
		e := form.entry(base, path, itemPath(to, len(entries)))
		e.Added = was == wasAdded
		if !e.Added {
			e.Was = was
		}
		if was != wasRemoved && e.stays() {
			entries = append(entries, e)
		}
	}
	return entries
}

// stays is false for a stored entry whose address was cleared, and for a new one with nothing in it.
func (e FormEntry) stays() bool {
	hasEntries := func(f FormField) bool { return f.Control() == List && len(f.Entries) > 0 }
	if e.Was == "" {
		return e.Added || e.IsSet()
	}
	return !e.Fields[0].Posted || e.Address() != "" || slices.ContainsFunc(e.Fields, hasEntries)
}

// findOrigin finds the stored entry that a WasField names, which somebody else may have moved, or returns -1.
func findOrigin(was string, addresses []string) int {
	place, address, named := strings.Cut(was, " ")
	if !named {
		return -1
	}
	if i, err := strconv.Atoi(place); err == nil && i >= 0 && i < len(addresses) && addresses[i] == address {
		return i
	}
	return slices.Index(addresses, address)
}

// fill returns the struct that an entry stands for.
func (p *place) fill(e FormEntry) reflect.Value {
	spec := reflect.New(e.stored.Type()).Elem()
	spec.Set(e.stored)
	for _, f := range e.Fields {
		v := spec.FieldByIndex(f.index)
		switch {
		case f.Control() == Group:
			v.Set(p.child(f.Name).fill(f.Entries[0]))
		case f.Control() == List:
			v.SetZero()
			for i, entry := range f.Entries {
				v.Set(reflect.Append(v, p.child(f.Name).item(i).fill(entry)))
			}
		case f.Posted && !f.showed(v):
			p.child(f.Name).setText(v, f.Key, f.Text)
		}
	}
	return spec
}

// withoutBreaks is what a browser makes of text in an input of one line.
var withoutBreaks = strings.NewReplacer("\r", "", "\n", "").Replace

// showed reports whether the field's text is what a browser makes of a stored value.
func (f FormField) showed(stored reflect.Value) bool {
	shown := f.formText(stored)
	return f.Text == lineEnds.Replace(shown) || f.Text == withoutBreaks(shown)
}
