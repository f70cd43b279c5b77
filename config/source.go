package config

import "math"

// Source gives a spec to Compile, with the problems that reading it found. It may be used again.
type Source[T any] func(*place) T

// Value is a spec that a program made.
func Value[T any](spec T) Source[T] { return func(*place) T { return spec } }

// Text is a spec in YAML or JSON.
func Text[T any](data []byte) Source[T] {
	return func(p *place) (spec T) {
		root := p.parse(data)
		if root == nil {
			p.abandoned = true
			return spec
		}
		decodeInto(p.holding(root, root.line), &spec, Key{})
		return spec
	}
}

// Read returns what somebody typed without compiling it. It fails only for what no spec can hold,
// such as an unknown key or a word for a number.
func (source Source[T]) Read() (T, error) {
	p := newRoot(Options{MaxBytes: MaxTenantBytes})
	p.readsOnly = true
	return source.readAt(p)
}

// Decode is Read for what a program wrote, which may be of any size and have a later version's keys.
func Decode[T any](data []byte) (T, error) {
	return Text[T](data).readAt(newRoot(Options{MaxBytes: math.MaxInt32}))
}

func (source Source[T]) readAt(p *place) (T, error) {
	spec := source(p)
	return result(spec, p.err(""))
}
