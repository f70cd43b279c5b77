package fleet

import "slices"

// AppendNew appends the item unless the list has it already.
func AppendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// Without returns a copy of the list that lacks the items which match.
func Without[S ~[]T, T any](list S, match func(T) bool) S {
	return slices.DeleteFunc(slices.Clone(list), match)
}
