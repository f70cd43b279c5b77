package certwatch

import (
	"encoding/json"
	"net/url"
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
		suffixes := service[0]
		bases := service[1]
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
	Status []string `json:"status"`
	Links  []struct {
		Rel  string `json:"rel"`
		Type string `json:"type"`
		Href string `json:"href"`
	} `json:"links"`
	Events []struct {
		Action string `json:"eventAction"`
		Date   string `json:"eventDate"`
	} `json:"events"`
	Entities []struct {
		Roles []string        `json:"roles"`
		Card  json.RawMessage `json:"vcardArray"`
	} `json:"entities"`
}

const registrarExpiration = "registrar expiration"

// dateLayouts begin with the standard's. Registrars also leave out the zone, or the time.
var dateLayouts = []string{
	time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", time.DateTime, time.DateOnly,
}

// date is that of the latest such event. It passes over dates before 1970, which stand for none.
func (d domainReply) date(action string) (latest fleet.Instant) {
	for _, event := range d.Events {
		for _, layout := range dateLayouts {
			if date, err := time.Parse(layout, event.Date); err == nil && strings.EqualFold(event.Action, action) {
				latest = max(latest, fleet.At(date))
			}
		}
	}
	return latest
}

// statuses are the most telling first. A domain that can be restored is also "pending delete" (RFC 3915).
var statuses = []fleet.DomainStatus{
	fleet.PendingRestore, fleet.Redemption, fleet.PendingDelete, fleet.ServerHold, fleet.ClientHold, fleet.AutoRenewed,
}

// unspaced lets EPP's spelling, such as clientHold, stand for RDAP's.
var unspaced = strings.NewReplacer(" ", "", "_", "", "-", "")

func (d domainReply) status() fleet.DomainStatus {
	for _, status := range statuses {
		for _, given := range d.Status {
			if strings.EqualFold(unspaced.Replace(given), unspaced.Replace(string(status))) {
				return status
			}
		}
	}
	return ""
}

// referral is the link to the same domain at another RDAP service than the registry's, or nil.
func (d domainReply) referral(registry, domain string) *url.URL {
	for _, link := range d.Links {
		to, err := url.Parse(link.Href)
		if err != nil || link.Rel != "related" || to.Scheme != "https" && to.Scheme != "http" {
			continue
		}
		isJSON := link.Type == "" || strings.Contains(link.Type, "json")
		isSelf := strings.EqualFold(link.Href, registry+"/domain/"+domain)
		if isJSON && !isSelf && strings.HasSuffix(strings.ToLower(to.Path), "/"+domain) {
			return to
		}
	}
	return nil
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
