// Package printable makes a stranger's text fit for a terminal, a log or a report.
package printable

import (
	"strings"
	"unicode"
)

// Line returns valid UTF-8 of at most limit bytes, with a space for each character that does not print.
func Line(text string, limit int) string {
	const ellipsis = "…"
	text = strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len(ellipsis)], "") + ellipsis
}
