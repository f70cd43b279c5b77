package fleet

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// recordExamples show how each type's values are written. Where an example has a number, a value must too.
var recordExamples = map[string]string{
	"A": "192.0.2.1", "AAAA": "2001:db8::1", "CAA": "0 issue letsencrypt.org",
	"CNAME": "www.example.com", "NS": "ns1.example.com", "PTR": "www.example.com",
	"MX": "10 mail.example.com", "SRV": "0 5 443 www.example.com",
	"SOA": "ns1.example.com admin.example.com 1 7200 900 1209600 300",
}

// Expected returns the values that a dns: endpoint must have, as a sorted set in RecordValue's form.
func (e *Endpoint) Expected() ([]string, error) {
	values := make([]string, len(e.Target.Expect))
	for i, text := range e.Target.Expect {
		var ok bool
		values[i], ok = RecordValue(e.Record, text)
		if !ok {
			example := recordExamples[e.Record]
			return nil, fmt.Errorf("%q is not a value of type %s; write it like %s", text, e.Record, example)
		}
	}
	slices.Sort(values)
	return slices.Compact(values), nil
}

var (
	// quotedStrings is a TXT record as dig and zone files show it.
	quotedStrings = regexp.MustCompile(`^"[^"]*"(\s*"[^"]*")*$`)
	quotedString  = regexp.MustCompile(`"([^"]*)"\s*`)
	caaValue      = regexp.MustCompile(`^\s*(\d+)\s+(\w+)\s+"?(.*?)"?\s*$`)
)

// RecordValue returns the one form of a record's value in which equal values are equal text.
func RecordValue(record, text string) (value string, ok bool) {
	switch record {
	case "A", "AAAA":
		addr, err := netip.ParseAddr(strings.TrimSpace(text))
		return addr.String(), err == nil && addr.Is4() == (record == "A")
	case "TXT":
		if quotedStrings.MatchString(text) {
			text = quotedString.ReplaceAllString(text, "$1")
		}
		return text, true
	case "CAA":
		if parts := caaValue.FindStringSubmatch(text); parts != nil {
			return parts[1] + " " + strings.ToLower(parts[2]) + " " + parts[3], true
		}
		return "", false
	}
	return normaliseFields(strings.Fields(text), strings.Fields(recordExamples[record]))
}

// normaliseFields reads each field as a name or a number, as the example has it.
func normaliseFields(fields, example []string) (string, bool) {
	if len(fields) != len(example) {
		return "", false
	}
	for i, field := range fields {
		var err error
		if !strings.Contains(example[i], ".") {
			var number uint64
			number, err = strconv.ParseUint(field, 10, 32)
			fields[i] = strconv.FormatUint(number, 10)
		} else if field != "." {
			fields[i], err = ASCIIName(field)
		}
		if err != nil {
			return "", false
		}
	}
	return strings.Join(fields, " "), true
}
