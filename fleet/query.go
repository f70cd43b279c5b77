package fleet

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// Hidden stands in for a stored secret.
const Hidden = "(hidden)"

// HideQuery returns an endpoint's ID without its query, which may hold a key.
// A digest takes its place, so that IDs that differed still do.
func HideQuery(endpoint string) string {
	const mark = Hidden + " #"
	address, query, _ := strings.Cut(endpoint, "?")
	if query == "" || strings.HasPrefix(query, mark) || strings.HasPrefix(address, "dns:") {
		return endpoint
	}
	hash := sha256.Sum256([]byte(endpoint))
	return address + "?" + mark + hex.EncodeToString(hash[:4])
}

// WithoutQuery returns the door as an aggregator keeps and shows it, under the same ID.
func (d Door) WithoutQuery() Door {
	if hidden := HideQuery(d.Endpoint); hidden != d.Endpoint {
		d.FixedID = d.digest()
		d.Endpoint = hidden
	}
	return d
}

// HideQueries takes the query out of each door.
func (f *Findings) HideQueries() {
	for i := range f.Doors {
		f.Doors[i].Door = f.Doors[i].Door.WithoutQuery()
	}
}
