package config

import (
	"net/http"
	"slices"

	"ajar/fleet"
)

// DescribeDestinationEdit returns a stored destination as it is shown for editing. ParseDestinationEdit reads it back unchanged.
func DescribeDestinationEdit(d fleet.Destination) DestinationSpec {
	shown := HideDestination(d)
	if shown.Address != d.Address {
		shown.Address = Hidden
	}
	if shown.Server != d.Server {
		shown.Server = Hidden
	}
	return DescribeDestination(shown)
}

// Address returns the value of the entry's channel.
func (s DestinationSpec) Address() (address string) {
	for _, c := range channels {
		address += *c.field(&s)
	}
	return address
}

// ParseDestinationEdit is ParseDestination for an edit of a stored destination. A value that is
// left as it was shown keeps the stored one, as long as the address and the server are the same:
// an editor may change a destination, but not send its secrets somewhere else.
func ParseDestinationEdit(data []byte, fleets []*fleet.Fleet, stored fleet.Destination) (fleet.Destination, error) {
	return read("", data, Options{MaxBytes: MaxTenantBytes}, func(v value) fleet.Destination {
		var r restorer
		v = r.entry(v, stored)
		if len(r.missing) > 0 {
			failAll(r.missing, "there is no stored value to keep")
			return fleet.Destination{}
		}
		sound := v.watch()
		d := readDestination(v, namesOf(fleets))
		if sound() && (!d.SameAddress(stored) || d.Server != stored.Server) {
			failAll(r.secrets, "a stored secret goes only to the address and server that it was saved for")
		}
		return d
	})
}

func failAll(values []value, why string) {
	for _, v := range values {
		v.fail("%s; type the value again in place of %s", why, Hidden)
	}
}

// restorer puts stored values in place of hidden ones.
type restorer struct {
	// secrets are those that it put back and that are sent to the receiver. Missing are those that it had nothing for.
	secrets, missing []value
}

func (r *restorer) entry(v value, stored fleet.Destination) value {
	spec := DescribeDestination(stored)
	secrets := map[string]string{string(stored.Channel): stored.Address, "secret": spec.Secret, "token": spec.Token, "template": spec.Template}
	shown := HideDestination(stored)
	return rewrite(v, func(field value) *node {
		switch {
		case field.key == "headers":
			return rewrite(field, func(header value) *node { return r.secret(header, stored.Headers[http.CanonicalHeaderKey(header.key)]) }).node
		case field.key == "server" && stored.Server != "" && (field.holds(Hidden) || field.holds(shown.Server)):
			return textAt(field, stored.Server)
		case field.key == string(stored.Channel) && field.holds(shown.Address) && shown.Address != Hidden:
			// A list shows a URL as its scheme and host.
			return textAt(field, stored.Address)
		}
		return r.secret(field, secrets[field.key])
	})
}

func (r *restorer) secret(v value, stored string) *node {
	switch {
	case !v.holds(Hidden):
		return v.node
	case stored == "":
		r.missing = append(r.missing, v)
		return v.node
	}
	r.secrets = append(r.secrets, v)
	return textAt(v, stored)
}

func (v value) holds(text string) bool { return v.is(scalar) && v.node.text == text }

func textAt(v value, text string) *node { return &node{kind: scalar, line: v.line, text: text} }

// rewrite returns a map with its values replaced. It changes no node, since an alias
// could show the same one under a key that is not hidden.
func rewrite(v value, replace func(value) *node) value {
	if !v.is(mapping) {
		return v
	}
	changed := *v.node
	changed.pairs = slices.Clone(changed.pairs)
	for i, p := range changed.pairs {
		changed.pairs[i].value = replace(v.child(p))
	}
	v.node = &changed
	return v
}
