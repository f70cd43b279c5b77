package config

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// check holds a struct to what its tags declare, and refuses every other key. It clears the values that
// are wrong and fills in the defaults, so spec must point to a copy. NotMap is the message for a
// struct that was typed as anything but a map.
func (p *place) check(spec any, keys []Key, notMap string) {
	p.spec = reflect.ValueOf(spec).Elem()
	if p.node != nil {
		p.checkTypedKeys(keys, notMap)
	}
	for _, k := range keysOf(p.spec.Type()) {
		v := p.spec.FieldByIndex(k.index)
		isTaken := slices.ContainsFunc(keys, func(other Key) bool { return other.Name == k.Name })
		if !v.IsZero() {
			value := p.child(k.Name)
			if !isTaken {
				value.failKey("unknown key; %s", suggestKey(k.Name, keys))
			}
			if !value.checkValue(v, k) || !isTaken {
				v.SetZero()
			}
		}
		if isTaken {
			k.setDefault(v)
		}
	}
}

func (p *place) checkTypedKeys(keys []Key, notMap string) {
	if p.node.kind != mapping {
		p.fail("%s", notMap)
	}
	for _, typed := range p.node.pairs {
		isKnown := slices.ContainsFunc(keys, func(k Key) bool { return k.Name == typed.key })
		if isKnown || strings.HasPrefix(typed.key, "x-") || p.shouldStop() {
			continue
		}
		unknown := p.child(typed.key).holding(typed.value, typed.line)
		switch {
		case strings.Contains(typed.key, ":"):
			unknown.fail(noSpace)
		case strings.HasPrefix(typed.key, "\u00a0"):
			unknown.fail(noBreakSpace)
		default:
			unknown.failKey("unknown key; %s", suggestKey(typed.key, keys))
		}
	}
}

// checkValue reports whether Compile can go on with the value. A list's items answer for themselves.
func (p *place) checkValue(v reflect.Value, k Key) bool {
	switch v.Kind() {
	case reflect.Slice:
		if v.Type().Elem().Kind() == reflect.String && v.Len() <= k.Limit() {
			for i := range v.Len() {
				p.item(i).checkText(p.item(i).noteText(v.Index(i)), Key{Multiline: k.Multiline})
			}
		}
		return p.checkCount(v.Len(), k)
	case reflect.Map:
		return p.checkCount(v.Len(), k)
	case reflect.Pointer:
		return p.checkValue(v.Elem(), k)
	case reflect.Int:
		p.whole(p.noteText(v), k)
	case reflect.Float64:
		p.percent(p.noteText(v), "99.9")
	case reflect.String:
		if !k.Multiline {
			v.SetString(strings.TrimSpace(v.String()))
		}
		p.checkString(v, k)
	}
	return !p.failed
}

// noteText returns a single value as text. For one that was not typed, it notes how a message may quote it.
func (p *place) noteText(v reflect.Value) string {
	if p.text == "" {
		p.text = fmt.Sprint(v) // a secret hides itself
	}
	if v.Kind() == reflect.String {
		return v.String()
	}
	return fmt.Sprint(v)
}

func (p *place) checkString(v reflect.Value, k Key) {
	text := p.noteText(v)
	switch value := v.Interface().(type) {
	case Image: // it may be longer than any other value
	case Duration:
		value.check(p, Duration(k.Min), Duration(k.Max))
	case TimeOrShare:
		if value.isShare() {
			p.percent(text, "25%")
		} else {
			Duration(value).check(p, Duration(k.Min), Duration(k.Max))
		}
	default:
		p.checkText(text, k)
	}
}

func (p *place) checkText(text string, k Key) {
	switch {
	case len(text) > maxTextBytes:
		p.fail("it is over the limit of %s", size(maxTextBytes))
	case !k.Multiline && (strings.ContainsFunc(text, unicode.IsControl) || !utf8.ValidString(text)):
		p.fail("it must be one line of UTF-8, with no tab or control character")
	case k.Max != "" && utf8.RuneCountInString(text) > k.Limit():
		p.fail("it is over the limit of %s characters", k.Max)
	}
}

func (p *place) checkCount(count int, k Key) bool {
	if k.Max != "" && count > k.Limit() {
		p.fail("it has %d entries, over the limit of %s", count, k.Max)
		return false
	}
	return true
}

// isEmptyList reports whether a list was given, with nothing in it.
func isEmptyList(list []string) bool { return list != nil && len(list) == 0 }

// unless leaves out a default.
func unless[T comparable](setting, standard T) (kept T) {
	if setting != standard {
		return setting
	}
	return kept
}
