package config

import (
	"regexp"
	"strings"

	"github.com/goccy/go-yaml/token"
)

// slips are the usual causes of a syntax error, as seen on its line.
var slips = []struct {
	pattern *regexp.Regexp
	mend    string
}{
	{regexp.MustCompile(`^[ -]*\t`), "this line is indented with a tab, which YAML forbids; use spaces"},
	{regexp.MustCompile(`(^\s*|[-:,\[]\s*)\{host\}`), "YAML reads a value that starts with {host} as a map; put it in quotes, like \"{host}.example.com\""},
	{regexp.MustCompile(`[\[{][^"']*(\{host\}|\$\{)`), "inside [ ] or { }, a value with {host} or ${NAME} needs quotes around it"},
	{regexp.MustCompile(`^\s*\x{a0}|[:-]\x{a0}`), noBreakSpace},
	{regexp.MustCompile("^\\s*```"), "this line is a Markdown fence, not YAML; remove it"},
	{regexp.MustCompile(`^\s*[a-z_]+:[^\s/]`), "a key needs a space after its colon"},
	{regexp.MustCompile(`[:-] +(\*[ /.]|[@%]|\[[\da-fA-F:]*:[\da-fA-F]*\]\S)`), "a value that starts with *, @, % or [ needs quotes around it"},
}

const noBreakSpace = "this line has no-break spaces, as text copied from a web page can; use plain spaces"

var bareItem = regexp.MustCompile(`^\s*- +\S*[^\s:]\s*$`)

// explain reports a syntax error without the source around it, which may hold a secret.
func (r *reader) explain(at *token.Token, cause, text string) {
	lines := strings.Split(text, "\n")
	number := min(max(at.Position.Line, 1), len(lines))
	for _, slip := range slips {
		if slip.pattern.MatchString(lines[number-1]) {
			r.report(number, "", "%s", slip.mend)
			return
		}
	}
	mend := "check the indentation, and quote any value that holds `: ` or starts with a symbol"
	if cause == "unexpected key name" && bareItem.MatchString(lines[number-1]) {
		mend = "an entry with keys under it needs a key of its own, like `- url: https://example.com/`"
	}
	// Some causes go on to quote a whole value.
	cause, _, _ = strings.Cut(cause, `"`)
	r.report(number, "", "this is not valid YAML (%.100s); %s", strings.TrimRight(cause, ": "), mend)
}
