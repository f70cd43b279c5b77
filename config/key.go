package config

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Key is one key of the file, as a field of a spec and its tags declare it.
type Key struct {
	// Name is from the tag json.
	Name string
	// Doc says what it means, with code in backticks. A tag cannot hold those, and has single quotes instead.
	Doc string
	// Default is the value that Compile fills in. Otherwise puts in words a default that is not one value.
	Default, Otherwise string
	// Min and Max bound a number or a time. Max also bounds the length of a text, a list or a map.
	// For a number the tags are minimum and maximum, which the API's document also reads.
	Min, Max string
	// Of limits the key to one kind of entry, such as "timer". With none, every entry takes it.
	Of string
	// Form names the part of a form that has the key, and Label its field there.
	Form, Label string
	// Hint replaces Doc's first sentence in a form. Typed is "lines" for a list that is typed
	// with a line for each item, or "escaped" for text in which a backslash starts an escape.
	Hint, Typed string
	// Multiline text keeps its line breaks and the space around it.
	Multiline bool
	// Alerting keys are needed only where alerts are sent. Options.SkipAlerts passes over them.
	Alerting bool
	// Shape is an example for the message about a value that should be a map.
	Shape string

	index []int
	typ   reflect.Type
	// preset is Default as a value of that type. Specs share it, and do not change it.
	preset reflect.Value
}

// Keys returns the keys of a spec, in the order in which they are written. The caller must not change them.
func Keys[T any]() []Key { return keysOf(reflect.TypeFor[T]()) }

// KeyOf returns the key of a spec that has that name, which must exist.
func KeyOf[T any](name string) Key {
	keys := Keys[T]()
	return keys[slices.IndexFunc(keys, func(k Key) bool { return k.Name == name })]
}

// KeysIn is Keys for a type that Key.Type leads to.
func KeysIn(spec reflect.Type) []Key { return keysOf(spec) }

// KeysOf returns those keys of a spec that an entry of one kind takes.
func KeysOf[T any](kind string) []Key {
	return slices.DeleteFunc(slices.Clone(Keys[T]()), func(k Key) bool { return k.Of != "" && k.Of != kind })
}

var (
	// declared holds a []Key for each reflect.Type.
	declared   sync.Map
	quotedCode = regexp.MustCompile(`\B'([^']+)'\B`)
)

func keysOf(spec reflect.Type) []Key {
	if keys, found := declared.Load(spec); found {
		return keys.([]Key)
	}
	var keys []Key
	for _, field := range reflect.VisibleFields(spec) {
		tag := field.Tag.Get
		name, _, _ := strings.Cut(tag("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		k := Key{
			Name:      name,
			Doc:       quotedCode.ReplaceAllString(tag("doc"), "`$1`"),
			Default:   tag("default"),
			Otherwise: quotedCode.ReplaceAllString(tag("otherwise"), "`$1`"),
			Min:       cmp.Or(tag("min"), tag("minimum")),
			Max:       cmp.Or(tag("max"), tag("maximum")),
			Of:        tag("of"),
			Form:      tag("form"),
			Label:     tag("label"),
			Hint:      quotedCode.ReplaceAllString(tag("hint"), "`$1`"),
			Typed:     tag("typed"),
			Multiline: tag("multiline") != "",
			Alerting:  tag("alerting") != "",
			Shape:     tag("shape"),
			index:     field.Index,
			typ:       field.Type,
		}
		if k.Default != "" {
			k.preset = reflect.New(k.typ).Elem()
			newRoot(Options{}).setText(k.preset, k, k.Default)
		}
		keys = append(keys, k)
	}
	declared.Store(spec, keys)
	return keys
}

// field returns the key's field of a spec, or of a pointer to one.
func (k Key) field(spec any) reflect.Value {
	return reflect.Indirect(reflect.ValueOf(spec)).FieldByIndex(k.index)
}

// IsSet reports whether a spec has a value for the key.
func (k Key) IsSet(spec any) bool { return !k.field(spec).IsZero() }

// Description is Doc, and then the default.
func (k Key) Description() string {
	if fallback := cmp.Or(k.Default, k.Otherwise); fallback != "" {
		return k.Doc + " Default: " + fallback + "."
	}
	return k.Doc
}

// Type returns the type of the key's field.
func (k Key) Type() reflect.Type { return k.typ }

// IsSecret reports whether the key's value hides itself, in whole or in part.
func (k Key) IsSecret() bool {
	return k.typ.Implements(reflect.TypeFor[secret]()) || k.typ == reflect.TypeFor[Headers]()
}

// Limit returns Max as a number, or 0 if it is not one.
func (k Key) Limit() int {
	limit, _ := strconv.Atoi(k.Max)
	return limit
}

// Bounds returns Min and Max for a key that is a length of time.
func (k Key) Bounds() (shortest, longest time.Duration) {
	return Duration(k.Min).or(0), Duration(k.Max).or(0)
}

func names(keys []Key) []string {
	all := make([]string, len(keys))
	for i, k := range keys {
		all[i] = k.Name
	}
	return all
}

// setDefault gives an empty field the key's default.
func (k Key) setDefault(v reflect.Value) {
	if k.preset.IsValid() && (v.IsZero() || v.Kind() == reflect.Slice && v.Len() == 0) {
		v.Set(k.preset)
	}
}
