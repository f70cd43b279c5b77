package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"ajar/fleet"
)

// Error lists a file's mistakes, by line. It holds no secret.
type Error struct {
	File     string
	Problems []Problem
	// Truncated means that reading stopped before all of the mistakes were found.
	Truncated bool
}

// Problem is one mistake, and how to correct it.
type Problem struct {
	// Line counts from 1, and is 0 for a problem with the file as a whole.
	Line int
	// Field is a path such as fleets.web.targets[0].status, or empty.
	Field   string
	Message string
}

func (e *Error) Error() string {
	var lines []string
	for _, p := range e.Problems {
		place := e.File
		if p.Line > 0 && e.File == "" {
			place = fmt.Sprintf("line %d", p.Line)
		} else if p.Line > 0 {
			place = fmt.Sprintf("%s:%d", e.File, p.Line)
		}
		parts := slices.DeleteFunc([]string{place, p.Field, p.Message}, func(s string) bool { return s == "" })
		lines = append(lines, strings.Join(parts, ": "))
	}
	if e.Truncated {
		lines = append(lines, fmt.Sprintf("stopped after %s; there are more", fleet.Count(len(e.Problems), "mistake")))
	}
	return strings.Join(lines, "\n")
}

// reader is the state of reading and compiling one text or spec.
type reader struct {
	Options
	problems []Problem
	// mistakes also counts the repeats and the overflow that problems leaves out.
	mistakes  int
	truncated bool
	// abandoned means that the file is past a limit.
	abandoned            bool
	endpoints, templates int
	// expanded counts the bytes that came from the environment.
	expanded int
	// zones are those found good, since each look-up reads the zone database.
	zones []string
}

// report notes a mistake once, however many aliases lead to it.
func (r *reader) report(line int, field, format string, args ...any) {
	r.mistakes++
	if r.abandoned {
		return
	}
	message := fmt.Sprintf(format, args...)
	isRepeat := func(p Problem) bool { return p.Line == line && p.Message == message }
	switch {
	case line > 0 && slices.ContainsFunc(r.problems, isRepeat):
	case len(r.problems) == maxProblems:
		r.truncated = true
	default:
		r.problems = append(r.problems, Problem{Line: line, Field: field, Message: message})
	}
}

// shouldStop reports that going on would only cost time.
func (r *reader) shouldStop() bool { return r.truncated || r.abandoned || r.mistakes > 50*maxProblems }

// err returns the problems as an *Error, or nil if there are none.
func (r *reader) err(file string) error {
	if r.mistakes == 0 {
		return nil
	}
	slices.SortStableFunc(r.problems, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
	return &Error{File: file, Problems: r.problems, Truncated: r.truncated}
}

// otherWords maps what other monitors call a setting to Ajar's key for it.
var otherWords = map[string]string{
	"name": "title", "timezone": "zone", "time_zone": "zone", "tz": "zone", "color": "accent", "colour": "accent",
	"endpoints": "fleets", "services": "fleets", "monitors": "fleets", "alerting": "alerts", "notifications": "alerts",
	"url": "targets", "urls": "targets", "servers": "hosts", "every": "interval", "period": "interval",
	"quorum": "need", "retries": "down_after", "sla": "slo", "schedule": "cron", "mail": "email",
	"status_code": "status", "keyword": "contains", "follow_redirects": "redirects",
}

// suggest returns advice on a word that is not among the choices.
func suggest(word string, choices []string) string {
	word = strings.ToLower(word)
	best := ""
	nearest := 2 + len(word)/5
	for _, choice := range choices {
		if otherWords[word] == choice {
			return fmt.Sprintf("did you mean `%s`?", choice)
		}
		if len(word) > len(choice)+nearest {
			continue
		}
		distance := levenshtein.ComputeDistance(word, strings.ToLower(choice))
		if distance <= nearest && distance < len(choice) && (best == "" || distance < nearest) {
			best = choice
			nearest = distance
		}
	}
	const maxListed = 40
	switch {
	case best != "":
		return fmt.Sprintf("did you mean `%s`?", best)
	case len(choices) == 0 || len(choices) > maxListed:
		return "check its spelling"
	}
	return "use one of " + strings.Join(choices, ", ")
}
