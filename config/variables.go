package config

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

var variable = regexp.MustCompile(`\$\$\{|\$\{([A-Za-z_]\w*\})?`)

// expand runs on parsed text, so a variable's content is never read as YAML or expanded again.
func (v value) expand() (string, bool) {
	r := v.reader
	if r.LookupEnv == nil || !strings.Contains(v.node.text, "${") {
		return v.node.text, true
	}
	sound := v.watch()
	text := variable.ReplaceAllStringFunc(v.node.text, func(match string) string {
		if match == "$${" {
			return "${"
		}
		name := strings.Trim(match, "${}")
		content, set := r.LookupEnv(name)
		r.expanded += len(content)
		switch {
		case name == "":
			v.fail("write a variable as ${NAME}, with no default, or write $${ for a literal ${")
		case !set && name == "host":
			v.fail("${host} is not set; for each of the fleet's hosts, write {host} with no $")
		case !set:
			v.fail("the environment variable %s is not set; set it, or write $${%[1]s} for the literal text", name)
		case r.expanded > maxExpandedBytes:
			v.fail("the file's variables expand to over the limit of %d MiB", maxExpandedBytes>>20)
		case !utf8.ValidString(content):
			v.fail("the environment variable %s is not UTF-8 text", name)
		default:
			return content
		}
		return ""
	})
	return text, sound()
}
