package certwatch

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"ajar/fleet"
	"ajar/internal/printable"
)

// bootstrap pairs lists of suffixes with lists of base URLs (RFC 9224 §4).
type bootstrap struct {
	Services [][2][]string `json:"services"`
}

func (b bootstrap) bySuffix() map[string]string {
	services := map[string]string{}
	for _, service := range b.Services {
		suffixes, bases := service[0], service[1]
		if len(bases) == 0 {
			continue
		}
		secure := slices.IndexFunc(bases, func(base string) bool { return strings.HasPrefix(base, "https:") })
		for _, suffix := range suffixes {
			services[strings.ToLower(suffix)] = strings.TrimSuffix(bases[max(secure, 0)], "/")
		}
	}
	return services
}

// domainReply is the little of RFC 9083 §5.3 that matters.
type domainReply struct {
	Events []struct {
		Action string `json:"eventAction"`
		Date   string `json:"eventDate"`
	} `json:"events"`
	Entities []struct {
		Roles []string        `json:"roles"`
		Card  json.RawMessage `json:"vcardArray"`
	} `json:"entities"`
}

// expires passes over dates before 1970, which stand for none.
func (d domainReply) expires() (latest fleet.Instant) {
	for _, event := range d.Events {
		if date, err := time.Parse(time.RFC3339, event.Date); err == nil && event.Action == "expiration" {
			latest = max(latest, fleet.At(date))
		}
	}
	return latest
}

// maxRegistrar is in bytes.
const maxRegistrar = 100

func (d domainReply) registrar() string {
	for _, entity := range d.Entities {
		// A jCard is ["vcard", [[name, parameters, type, value], ...]] (RFC 7095).
		// The parts that are not of this shape are left empty, and are not needed.
		var card [2][][4]string
		_ = json.Unmarshal(entity.Card, &card)
		for _, property := range card[1] {
			if property[0] == "fn" && slices.Contains(entity.Roles, "registrar") {
				return printable.Line(property[3], maxRegistrar)
			}
		}
	}
	return ""
}
