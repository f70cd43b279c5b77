package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// otherWords maps what other monitors call a setting to Ajar's key for it.
var otherWords = map[string]string{
	"name": "title", "timezone": "zone", "time_zone": "zone", "tz": "zone", "color": "accent", "colour": "accent",
	"endpoints": "fleets", "services": "fleets", "monitors": "fleets", "alerting": "alerts", "notifications": "alerts",
	"url": "targets", "urls": "targets", "servers": "hosts", "every": "interval", "period": "interval",
	"quorum": "need", "retries": "down_after", "sla": "slo", "schedule": "cron", "mail": "email",
	"status_code": "status", "keyword": "contains", "follow_redirects": "redirects", "follow": "redirects",
	"conditions": "require", "assert": "require", "assertions": "require", "rules": "require",
	"capture": "keep", "extract": "keep", "store": "keep",
	"insecure_skip_verify": "insecure", "skip_verify": "insecure", "no_verify": "insecure", "ignore_tls": "insecure",
}

// suggest returns advice on a word that is not among the choices. It never offers the word's opposite,
// which somebody would take without a second look.
func suggest(word string, choices []string) string {
	const maxListed = 40
	switch best := nearest(word, choices); {
	case best != "":
		return fmt.Sprintf("did you mean `%s`?", best)
	case len(choices) == 0 || len(choices) > maxListed:
		return "check its spelling"
	}
	return "use one of " + strings.Join(choices, ", ")
}

// nearest returns the choice that a word may be a slip for, or "".
func nearest(word string, choices []string) (best string) {
	typed := word
	word = strings.ToLower(word)
	shortest := 2 + len(word)/5
	for _, choice := range choices {
		if otherWords[word] == choice {
			return choice
		}
		if len(word) > len(choice)+shortest {
			continue
		}
		distance := levenshtein.ComputeDistance(word, strings.ToLower(choice))
		if distance <= shortest && distance < len(choice) && (best == "" || distance < shortest) {
			best = choice
			shortest = distance
		}
	}
	if areOpposites(typed, best) {
		return ""
	}
	return best
}

var switches = []string{"enabled", "disabled", "enable", "disable", "active", "inactive"}

// suggestKey is suggest for a key of the file, and also knows how to get the opposite of one.
func suggestKey(key string, keys []Key) string {
	choices := names(keys)
	words := wordsOf(key)
	plain := strings.Join(words, "_")
	switch advice := otherWay[oppositeOf(words, choices)]; {
	case slices.Contains(choices, otherWords[plain]):
		return suggest(plain, choices)
	case slices.Contains(switches, plain):
		return "whatever is in the file is in force; to switch something off, remove it or comment it out"
	case key == "keep" && slices.Contains(choices, "steps"):
		return "only a step keeps values, for the steps after it"
	case slices.Contains(choices, "keep") && slices.Contains(names(Keys[TargetSpec]()), key):
		return "it is an option of the whole target; write it beside `steps`"
	case advice != "":
		return advice
	}
	return suggest(key, choices)
}
