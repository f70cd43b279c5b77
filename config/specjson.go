package config

import (
	"bytes"
	"encoding/json"
	"errors"
)

// Map is a map that keeps its order. Its JSON is an object.
type Map[T any] []Named[T]

// Named is one entry of a Map.
type Named[T any] struct {
	Name  string
	Value T
}

// MarshalJSON writes the entries in order.
func (m Map[T]) MarshalJSON() ([]byte, error) {
	members := make([][]byte, len(m))
	for i, entry := range m {
		object, err := json.Marshal(map[string]T{entry.Name: entry.Value})
		if err != nil {
			return nil, err
		}
		members[i] = object[1 : len(object)-1]
	}
	return []byte("{" + string(bytes.Join(members, []byte(","))) + "}"), nil
}

// UnmarshalJSON reads an object's members in order.
func (m *Map[T]) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if first, err := decoder.Token(); err != nil || first != nil && first != json.Delim('{') {
		return errors.New("expected a JSON object")
	}
	for *m = nil; decoder.More(); {
		key, err := decoder.Token()
		if err != nil {
			return err
		}
		var entry Named[T]
		entry.Name, _ = key.(string)
		if err := decoder.Decode(&entry.Value); err != nil {
			return err
		}
		*m = append(*m, entry)
	}
	return nil
}

// HostSpec is a host's labels, with standby among them in the file.
type HostSpec struct {
	Labels  map[string]string
	Standby bool
}

// MarshalJSON writes one object.
func (h HostSpec) MarshalJSON() ([]byte, error) {
	object := map[string]any{}
	for name, label := range h.Labels {
		object[name] = label
	}
	if h.Standby {
		object["standby"] = true
	}
	return json.Marshal(object)
}

// UnmarshalJSON takes standby out of the labels.
func (h *HostSpec) UnmarshalJSON(data []byte) error {
	var object map[string]any
	err := json.Unmarshal(data, &object)
	*h = HostSpec{Standby: object["standby"] == true}
	for name, member := range object {
		if label, isText := member.(string); isText {
			if h.Labels == nil {
				h.Labels = map[string]string{}
			}
			h.Labels[name] = label
		}
	}
	return err
}

// ProviderSpec is a list of delegated nameservers or, when pinned, a map.
type ProviderSpec struct {
	Nameservers []string `json:"nameservers" doc:"The nameservers to ask instead of the delegated ones: names, or addresses with an optional port."`
	Zones       []string `json:"zones,omitempty" doc:"The zones to ask them about. The default is every name that the targets spell out."`
	Pinned      bool     `json:"-"`
}

// pinnedProvider is ProviderSpec without its methods.
type pinnedProvider ProviderSpec

// MarshalJSON writes the list or the map.
func (p ProviderSpec) MarshalJSON() ([]byte, error) {
	if p.Pinned {
		return json.Marshal(pinnedProvider(p))
	}
	return json.Marshal(p.Nameservers)
}

// UnmarshalJSON reads the list or the map.
func (p *ProviderSpec) UnmarshalJSON(data []byte) error {
	*p = (ProviderSpec{Pinned: bytes.HasPrefix(data, []byte("{"))})
	if p.Pinned {
		return json.Unmarshal(data, (*pinnedProvider)(p))
	}
	return json.Unmarshal(data, &p.Nameservers)
}
