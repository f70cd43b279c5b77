package config

import (
	"net/url"
	"slices"
	"strings"

	"ajar/internal/xslices"
)

// Secrets returns all that Hide hides of a spec, so that it can be taken out of other text.
// Each is named by its key, or by its header.
func Secrets[T any](spec T) (all []Named[string]) {
	replaceSecrets(spec, func(path []string, s secret) string {
		values := []string{reveal(s)}
		if target, isURL := s.(TargetURL); isURL {
			values = secretsInURL(string(target))
		} else if s.String() == reveal(s) {
			values = nil
		}
		for _, value := range values {
			all = append(all, Named[string]{Name: path[len(path)-1], Value: value})
		}
		return ""
	})
	return all
}

// secretsInURL returns what hideURL hides, both as it was written and without its escapes.
func secretsInURL(target string) []string {
	_, password, _ := cutPassword(target)
	written := []string{password}
	_, query, _ := cutQuery(target)
	for _, parameter := range query {
		if hidden := hideParameter(parameter); hidden != parameter {
			shown, _, _ := strings.Cut(hidden, Hidden)
			written = append(written, strings.TrimPrefix(parameter, shown))
		}
	}
	all := slices.Clone(written)
	for _, value := range written {
		// What cannot be unescaped is sent as it is.
		inPath, _ := url.PathUnescape(value)
		inQuery, _ := url.QueryUnescape(value)
		all = append(all, inPath, inQuery)
	}
	return slices.DeleteFunc(xslices.Set(all), func(value string) bool { return value == "" })
}
