package config

import (
	"net/http"
	"reflect"
	"slices"
	"strings"
)

// decode fills in v, which is the field of key k or a part of it, from what was typed at the place.
// It reports what v cannot hold, and leaves every other check to Compile.
func (p *place) decode(v reflect.Value, k Key) {
	if p.node.kind == null || p.shouldStop() {
		return
	}
	if custom, ok := v.Addr().Interface().(decoder); ok {
		custom.decode(p, k)
		return
	}
	switch v.Kind() {
	case reflect.Struct:
		p.decodeKeys(v)
	case reflect.Slice:
		items := p.items(k)
		v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
		for i, item := range items {
			item.decode(v.Index(i), k)
		}
	default:
		if text, ok := p.scalar(); ok {
			p.set(v, k, text)
		}
	}
}

// decoder is a type that is written in a way of its own.
type decoder interface{ decode(p *place, k Key) }

func decodeInto[T any](p *place, value *T, k Key) { p.decode(reflect.ValueOf(value).Elem(), k) }

func (p *place) decodeKeys(spec reflect.Value) {
	if p.readsOnly {
		p.checkTypedKeys(keysOf(spec.Type()), "it must be a map of keys and their values; check the indentation")
	}
	for _, k := range keysOf(spec.Type()) {
		i := slices.IndexFunc(p.node.pairs, func(typed pair) bool { return typed.key == k.Name })
		isSkipped := k.Alerting && p.SkipAlerts
		if i >= 0 && !isSkipped {
			typed := p.node.pairs[i]
			p.child(k.Name).holding(typed.value, typed.line).decode(spec.FieldByIndex(k.index), k)
		}
	}
}

// items returns the places of a list's values. A lone value is a list of one.
func (p *place) items(k Key) []*place {
	switch {
	case p.node.kind == blank || !p.checkCount(len(p.node.items), k):
		return nil
	case p.node.kind != sequence:
		return []*place{p.item(0).shortFor(p)}
	}
	items := make([]*place, len(p.node.items))
	first := 0
	for i, n := range p.node.items {
		if n.kind == null {
			n = &node{kind: blank, document: n.document, line: n.line}
		}
		items[i] = p.item(i).holding(n, n.line)
		// A list that was joined from several files is counted in each.
		if n.document != items[first].document {
			first = i
		}
		if first > 0 {
			items[i].step = itemStep(i - first)
		}
	}
	return items
}

// pairs returns the entries of a map whose keys are free.
func (p *place) pairs(k Key) []pair {
	if p.node.kind != mapping && p.node.kind != blank {
		p.fail("it must be a map, like `%s`", k.Shape)
	}
	if !p.checkCount(len(p.node.pairs), k) {
		return nil
	}
	return p.node.pairs
}

// scalar returns a single value with its variables expanded, or reports why it cannot.
func (p *place) scalar() (text string, ok bool) {
	switch {
	case p.node.kind == blank:
		p.fail("it has no value; give one or remove it, and quote a value that starts with #")
	case p.node.isPlaceholder():
		p.fail(`YAML reads {host} as a map; put it in quotes, like "{host}"`)
	case p.node.kind != scalar && p.node.kind != null:
		p.fail("it must be a single value, not a list or a map; quote text that starts with [ or {, or holds `: `")
	default:
		text = p.expand()
	}
	return text, !p.failed
}

// isPlaceholder reports whether the value is an unquoted {host}.
func (n *node) isPlaceholder() bool {
	return len(n.pairs) == 1 && n.pairs[0].key == "host" && n.pairs[0].value.kind == blank
}

func (m *Map[T]) decode(p *place, k Key) {
	if hosts, ok := any(m).(*Map[HostSpec]); ok {
		*hosts = decodeHosts(p, k)
		return
	}
	for _, typed := range p.pairs(k) {
		*m = append(*m, decodeEntry[T](p, typed, k))
	}
}

func decodeEntry[T any](p *place, typed pair, k Key) Named[T] {
	entry := Named[T]{Name: typed.key}
	decodeInto(p.child(typed.key).holding(typed.value, typed.line), &entry.Value, k)
	return entry
}

// decodeHosts takes a map of labels, or a list of names and such maps.
func decodeHosts(p *place, k Key) (hosts Map[HostSpec]) {
	for _, item := range p.items(k) {
		if item.node.kind == mapping {
			for _, typed := range item.pairs(k) {
				hosts = append(hosts, decodeEntry[HostSpec](p, typed, k))
			}
			continue
		}
		var name string
		decodeInto(item, &name, k)
		if name != "" {
			hosts = append(hosts, Named[HostSpec]{Name: name})
			// The name may have come from the environment, so messages keep to its place in the list.
			p.children[name] = item
		}
	}
	return hosts
}

func (h *HostSpec) decode(p *place, k Key) {
	k.Max = ""
	for _, typed := range p.pairs(k) {
		if strings.Contains(typed.key, ":") {
			p.child(typed.key).holding(typed.value, typed.line).fail(noSpace)
		} else if typed.key == "standby" {
			h.Standby = decodeEntry[bool](p, typed, k).Value
		} else if label := decodeEntry[string](p, typed, k); label.Value != "" {
			h.Labels = with(h.Labels, label.Name, label.Value)
		}
	}
}

// with adds an entry to a map that may be nil.
func with[M ~map[string]string](m M, key, value string) M {
	if m == nil {
		m = M{}
	}
	m[key] = value
	return m
}

func (s *ProviderSpec) decode(p *place, _ Key) {
	s.Pinned = p.node.kind == mapping
	if s.Pinned {
		p.decodeKeys(reflect.ValueOf(s).Elem())
		return
	}
	nameservers := Keys[ProviderSpec]()[0]
	decodeInto(p.child(nameservers.Name).shortFor(p), &s.Nameservers, nameservers)
	p.node = nil
}

func (s *TargetSpec) decode(p *place, _ Key) {
	if p.node.kind != mapping || p.node.isPlaceholder() {
		decodeInto(p.child("url").shortFor(p), &s.URL, Key{})
		p.node = nil
		return
	}
	p.decodeKeys(reflect.ValueOf(s).Elem())
	taken := "url"
	for _, other := range []Named[string]{{Name: "mx", Value: s.MX}, {Name: "dns", Value: s.DNS}} {
		switch {
		case other.Value == "":
		case s.URL != "":
			p.child(other.Name).fail("a target has `%s` or `%s`, not both; start another with a dash",
				taken, other.Name)
		default:
			taken = other.Name
			s.URL = TargetURL(other.Name + ":" + other.Value)
			p.children["url"] = p.child(other.Name)
		}
	}
	s.MX = ""
	s.DNS = ""
}

func (h *Headers) decode(p *place, k Key) {
	for _, typed := range p.pairs(k) {
		header := p.child(http.CanonicalHeaderKey(typed.key)).holding(typed.value, typed.line)
		content, _ := header.scalar()
		h.add(p, typed.key, content)
	}
}

// add keeps a header under its canonical name.
func (h *Headers) add(p *place, name, content string) {
	name = http.CanonicalHeaderKey(name)
	if _, twice := (*h)[name]; twice {
		p.child(name).fail("the header is given twice, as case does not count; remove one")
	}
	*h = with(*h, name, strings.TrimSpace(content))
}
