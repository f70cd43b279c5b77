package fleet

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"time"
)

// Config is all that one fleet file says.
type Config struct {
	Site Site `json:"site"`
	// Fleets keep the file's order.
	Fleets []*Fleet      `json:"fleets"`
	Alerts []Destination `json:"alerts,omitempty"`
}

// Digest names what the file means, whatever its layout and comments.
func (c *Config) Digest() string {
	meaning, _ := json.Marshal(c) // it holds nothing that JSON cannot
	hash := sha256.Sum256(meaning)
	return hex.EncodeToString(hash[:])
}

// Site is how a status page presents itself.
type Site struct {
	Title string `json:"title"`
	// URL is the page's public address, with a final slash. Alerts link to it. It may be empty.
	URL string `json:"url,omitempty"`
	// Zone is the IANA time zone of the page's days and months. Empty means UTC.
	Zone string `json:"zone,omitempty"`
	// Accent is a colour as #rrggbb, or empty.
	Accent string `json:"accent,omitempty"`
	Logo   *Logo  `json:"logo,omitempty"`
	// HideAnalysis keeps "what has to fail" and host labels off the public page.
	HideAnalysis bool `json:"hide_analysis,omitempty"`
}

// Logo is an image that Ajar serves itself, so that a page makes no third-party request.
type Logo struct {
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}

// Location returns the page's time zone.
func (s Site) Location() *time.Location { return location(s.Zone) }
