package config

import (
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

var (
	// negations turn a key round as one of its words, and negativePrefixes as its first letters.
	negations = []string{
		"no", "not", "non", "never", "without", "dont", "doesnt", "cannot", "disable", "disabled", "exclude",
		"excluded", "except", "skip", "ignore", "deny", "omit", "invert", "forbid", "reject", "bad", "fail", "off",
	}
	negativePrefixes = []string{"not", "non", "no", "un", "in", "dis", "ex", "!"}
	// fillers come with a negation, as in does_not_contain.
	fillers  = []string{"does", "do", "must", "should", "is", "if", "on"}
	antonyms = [][2]string{
		{"show", "hide"}, {"up", "down"}, {"fast", "slow"}, {"before", "after"}, {"min", "max"}, {"start", "stop"},
		{"start", "end"}, {"dependents", "depends"}, {"dead", "alive"}, {"enabled", "disabled"},
	}
)

// wordsOf splits a key at its symbols and its capitals.
func wordsOf(key string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, c := range key {
		if unicode.IsUpper(c) && unicode.IsLower(previous) {
			spaced.WriteRune(' ')
		}
		spaced.WriteRune(unicode.ToLower(c))
		previous = c
	}
	return strings.FieldsFunc(spaced.String(), func(c rune) bool { return strings.ContainsRune(" _-.", c) })
}

func isNegation(word string) bool { return slices.Contains(negations, word) }

func areOpposites(a, b string) bool { return negates(a, b) || negates(b, a) }

// negates reports whether a key has something that turns the other one round.
func negates(key, other string) bool {
	words := wordsOf(key)
	others := wordsOf(other)
	onlyHere := func(word string) bool { return slices.Contains(words, word) && !slices.Contains(others, word) }
	onlyThere := func(word string) bool { return slices.Contains(others, word) && !slices.Contains(words, word) }
	key = strings.ToLower(key)
	other = strings.ToLower(other)
	distance := levenshtein.ComputeDistance(key, other)
	isPrefixed := func(prefix string) bool {
		stem, found := strings.CutPrefix(key, prefix)
		return found && levenshtein.ComputeDistance(stem, other) < distance
	}
	// A key that has a negation's letters in one piece, as notify has not, was only mistyped.
	isNegated := func(word string) bool { return isNegation(word) && !strings.Contains(other, word) }
	return slices.ContainsFunc(words, isNegated) || slices.ContainsFunc(negativePrefixes, isPrefixed) ||
		slices.ContainsFunc(antonyms, func(pair [2]string) bool { return onlyHere(pair[0]) && onlyThere(pair[1]) })
}

// otherWay says how to get the opposite of what a key does.
var otherWay = map[string]string{
	"contains":      "to refuse a text, write `require: ['!body.contains(\"TEXT\")']`",
	"body":          "to refuse a text, write `require: ['!body.contains(\"TEXT\")']`",
	"status":        "to refuse a code, write `require: [status != 302]`",
	"headers":       "to refuse a header, write `require: ['!(\"x-name\" in headers)']`",
	"require":       "to turn a rule round, write it like `require: ['!(json.state == \"DOWN\")']`",
	"expect":        "list every value that the name must have, and any other closes the door",
	"redirects":     "to follow none, write `redirects: false`",
	"insecure":      "certificates are verified by default; to verify none, write `insecure: true`",
	"hide_analysis": "the analysis is shown by default; to hide it, write `hide_analysis: true`",
	"regions":       "nothing can be left out by name; list only the regions that you want",
	"hosts":         "nothing can be left out by name; list only the hosts that you want",
	"fleets":        "nothing can be left out by name; list only the fleets that you want",
	"events":        "nothing can be left out by name; list only the events that you want",
}

// oppositeWords maps other monitors' settings to the key that does the opposite.
var oppositeWords = map[string]string{
	"excludes": "contains", "lacks": "contains", "absent": "contains", "fail_if_body_matches_regexp": "contains",
	"secure": "insecure", "verify": "insecure", "verify_tls": "insecure", "tls_verify": "insecure",
	"verify_ssl": "insecure", "ssl_verify": "insecure", "show_analysis": "hide_analysis", "analysis": "hide_analysis",
}

// oppositeOf returns the choice whose opposite a key's words ask for, or "".
func oppositeOf(words, choices []string) string {
	plain := strings.Join(words, "_")
	if slices.Contains(choices, oppositeWords[plain]) {
		return oppositeWords[plain]
	}
	if slices.ContainsFunc(words, isNegation) {
		isMarker := func(word string) bool { return isNegation(word) || slices.Contains(fillers, word) }
		stem := slices.DeleteFunc(slices.Clone(words), isMarker)
		for _, candidate := range append([]string{strings.Join(stem, "_")}, stem...) {
			if choice := stemOf(candidate, choices); choice != "" {
				return choice
			}
		}
	}
	for _, prefix := range negativePrefixes {
		stem, found := strings.CutPrefix(plain, prefix)
		if choice := stemOf(stem, choices); found && choice != "" && negates(plain, choice) {
			return choice
		}
	}
	return ""
}

// stemOf returns the choice that a word names in some form, as contain and expected do, or "".
func stemOf(word string, choices []string) string {
	choice := nearest(word, choices)
	if otherWords[word] == choice || strings.HasPrefix(word, choice) || strings.HasPrefix(choice, word) {
		return choice
	}
	return ""
}
