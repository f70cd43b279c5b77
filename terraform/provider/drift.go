package provider

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"ajar/config"
)

// The server tidies some values, as 60m to 1h, and hides secrets. So drift is not a difference between what
// it shows and what was typed, but between what it shows and what it showed.

// stored is a fleet, a destination or a page as the server shows it.
type stored struct {
	// id is empty if nothing was stored.
	id string
	// file is from config.RevealJSON, and is nil if it was not read.
	file []byte
	// version moves when a secret changes.
	version string
	// computed holds the attributes that only the server knows. An empty one is null.
	computed map[string]string
}

// keys returns the file's top-level keys.
func (s stored) keys() (keys map[string]any) {
	_ = json.Unmarshal(s.file, &keys) // with no file, it has none
	return keys
}

// baseline is what the server showed last. It is kept in a resource's private state.
type baseline struct {
	Version string `json:"version"`
	// Digests has one for each key that had a value.
	Digests map[string]string `json:"digests"`
	// Imported means that Terraform has never written the thing, and so has none of its secrets.
	Imported bool `json:"imported,omitempty"`
}

func (s stored) baseline() baseline {
	b := baseline{Version: s.version, Digests: map[string]string{}}
	for key, value := range s.keys() {
		shown, _ := json.Marshal(value) // it came from JSON
		// Nobody can tell whether an edit left a secret alone, so any edit counts as a change to it.
		if bytes.Contains(shown, []byte(config.Hidden)) {
			shown = append(shown, s.version...)
		}
		b.Digests[key] = fmt.Sprintf("%.12x", sha256.Sum256(shown))
	}
	return b
}

// refreshed returns a resource's attributes with the server's values for those that have changed since the baseline.
func (s stored) refreshed(state tftypes.Value, fields []field, before baseline) map[string]tftypes.Value {
	attributes := maps.Clone(members(state))
	keys := s.keys()
	now := s.baseline()
	for _, f := range fields {
		if now.Digests[f.key] != before.Digests[f.key] {
			prior := attributes[f.name]
			attributes[f.name] = decoder{mayShow: showableURLs(prior)}.decode(keys[f.key], prior.Type(), f.fields)
		}
	}
	return attributes
}

const baselineKey = "baseline"

// privateState has the methods of a type that the framework does not export.
type privateState interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

// loadBaseline returns an empty one after an import, so that every key is read.
func loadBaseline(ctx context.Context, private privateState) (b baseline, problems diag.Diagnostics) {
	saved, problems := private.GetKey(ctx, baselineKey)
	_ = json.Unmarshal(saved, &b)
	return b, problems
}

func (b baseline) save(ctx context.Context, private privateState) diag.Diagnostics {
	saved, _ := json.Marshal(b) // it holds only text
	return private.SetKey(ctx, baselineKey, saved)
}
