// Package xslices has what the standard slices package lacks. Its results are never nil, so that
// an empty list is [] in JSON.
package xslices

import (
	"cmp"
	"slices"
)

// Map converts each item of a list.
func Map[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}

// Filter returns a new list of the items that keep accepts.
func Filter[T any](list []T, keep func(T) bool) []T {
	kept := []T{}
	for _, item := range list {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// NonNil returns the list, or an empty one in place of nil.
func NonNil[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// Set returns a new list of the distinct items, in order. Unlike the others, it is nil for none.
func Set[T cmp.Ordered](list []T) []T { return slices.Compact(slices.Sorted(slices.Values(list))) }
