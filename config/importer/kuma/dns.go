package kuma

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"ajar/config/importer"
)

func (c *check) dns() error {
	servers := strings.Fields(strings.ReplaceAll(cmp.Or(c.DNSResolveServer, "1.1.1.1"), ",", " "))
	if len(servers) == 0 {
		return errors.New("it names no resolver")
	}
	if len(servers) > 1 {
		c.notes.Differs("only the first resolver is asked, where Kuma went on to the next if one did not answer")
	}
	kind := cmp.Or(c.DNSResolveType, "A")
	server := strings.TrimSuffix(importer.HostPort(servers[0], cmp.Or(c.Port, 53).String()), ":53")
	c.target.URL = importer.DNSTarget(server, strings.TrimSpace(c.Hostname), kind)
	return c.requireRecord(kind)
}

// recordParts find, in a line of a zone file, the part that Kuma's conditions call the record.
var recordParts = map[string]string{
	"A": `\tA\t(.*)`, "AAAA": `\tAAAA\t(.*)`,
	"CNAME": `\tCNAME\t(.*)\.$`, "NS": `\tNS\t(.*)\.$`, "PTR": `\tPTR\t(.*)\.$`,
	"MX": `\tMX\t\d+ (.*)\.$`, "SRV": `\tSRV\t\d+ \d+ \d+ (.*)\.$`, "SOA": `\tSOA\t(\S*)\. `,
	"CAA": `\tCAA\t\d+ issue \x22(.*)\x22$`, "TXT": `\tTXT\t\x22(.*)\x22$`,
}

// condition is a test of a record, or a group of them.
type condition struct {
	Type, AndOr, Operator, Value string
	Children                     []condition
}

var errCondition = errors.New("it has a condition that Ajar cannot make of a DNS record")

func (c *check) requireRecord(kind string) error {
	var conditions []condition
	if json.Unmarshal([]byte(cmp.Or(c.Conditions, "[]")), &conditions) != nil {
		return errCondition
	}
	if len(conditions) == 0 {
		// Ajar would take an alias alone from a server that does not recurse.
		importer.Require(&c.target, "dns.answer.exists(line, line.contains("+importer.Quote("\t"+kind+"\t")+"))")
		return nil
	}
	test, err := joinConditions(conditions)
	if err != nil || recordParts[kind] == "" {
		return errCondition
	}
	part := importer.QuotePattern(recordParts[kind])
	records := fmt.Sprintf("dns.answer.map(line, line.matches(%s), regex.extract(line, %[1]s).value())", part)
	if kind == "TXT" {
		// Kuma tests each of a record's strings alone.
		records += `.map(text, text.split('" "')).flatten()`
	}
	importer.Require(&c.target, records+".exists(record, "+test+")")
	return nil
}

// joinConditions goes from left to right, as Kuma does, and does not put `and` first.
func joinConditions(conditions []condition) (joined string, err error) {
	if len(conditions) == 0 || len(conditions) > 50 {
		return "", errCondition
	}
	for i, next := range conditions {
		test, err := next.test()
		switch {
		case err != nil:
			return "", err
		case i == 0:
			joined = test
		case next.AndOr == "or":
			joined = "(" + joined + " || " + test + ")"
		default:
			joined = "(" + joined + " && " + test + ")"
		}
	}
	return joined, nil
}

var recordTests = map[string]string{
	"equals": "record == %s", "not_equals": "record != %s",
	"contains": "record.contains(%s)", "not_contains": "!record.contains(%s)",
	"starts_with": "record.startsWith(%s)", "not_starts_with": "!record.startsWith(%s)",
	"ends_with": "record.endsWith(%s)", "not_ends_with": "!record.endsWith(%s)",
}

func (c condition) test() (string, error) {
	if c.Type == "group" {
		return joinConditions(c.Children)
	}
	// A zone file has these escaped.
	isEscaped := func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }
	if recordTests[c.Operator] == "" || strings.ContainsFunc(c.Value, isEscaped) {
		return "", errCondition
	}
	return fmt.Sprintf(recordTests[c.Operator], importer.Quote(c.Value)), nil
}
