package config

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

var variable = regexp.MustCompile(`\$\$\{|\$\{([A-Za-z_]\w*\})?`)

// expand runs on parsed text, so a variable's content is never read as YAML or expanded again.
func (p *place) expand() string {
	if p.LookupEnv == nil || !strings.Contains(p.text, "${") {
		return p.text
	}
	var missing []string
	text := variable.ReplaceAllStringFunc(p.text, func(match string) string {
		if match == "$${" {
			return "${"
		}
		name := strings.Trim(match, "${}")
		content, isSet := p.LookupEnv(name)
		p.expanded += len(content)
		switch {
		case name == "":
			p.failAlso("write a variable as ${NAME}, with no default, or write $${ for a literal ${")
		case !isSet && name == "host":
			p.failAlso("${host} is not set; for each of the fleet's hosts, write {host} with no $")
		case content == "" && p.allowMissing: // CI gives a secret that it withholds as empty
			missing = append(missing, match)
			return match
		case !isSet:
			p.failAlso("the environment variable %s is not set; set it, or write $${%[1]s} for the literal text", name)
		case p.expanded > maxExpandedBytes:
			p.failAlso("the file's variables expand to over the limit of %s", size(maxExpandedBytes))
		case !utf8.ValidString(content):
			p.failAlso("the environment variable %s is not UTF-8 text", name)
		default:
			return content
		}
		return ""
	})
	for _, name := range missing {
		p.lacks(name)
	}
	return text
}
