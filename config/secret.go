package config

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"slices"

	"ajar/fleet"
)

// Hidden stands in for a stored secret.
const Hidden = fleet.Hidden

// A value of one of these types hides itself in JSON, YAML, forms, messages and logs, and an edit that leaves it
// hidden keeps the stored one. Only a conversion to string, RevealJSON and RevealYAML give it away.
type (
	// Secret is hidden whole.
	Secret string
	// SecretURL shows its scheme and host.
	SecretURL string
	// TargetURL hides its password, and whatever in its query may be a key.
	TargetURL string
	// Headers hide their values, but for harmless ones such as Accept.
	Headers map[string]string
)

// secret is a value that hides itself.
type secret interface {
	// String returns what may be shown of it.
	fmt.Stringer
	// restore returns the value with its hidden parts taken from the stored one, where that is clear.
	restore(stored string) string
}

func (s Secret) String() string {
	if s == "" {
		return ""
	}
	return Hidden
}

func (s SecretURL) String() string {
	if u, err := url.Parse(string(s)); err == nil && u.Host != "" {
		return u.Scheme + "://" + u.Host
	}
	return Secret(s).String()
}

func (s TargetURL) String() string { return hideURL(string(s)) }

func (h Headers) String() string { return fmt.Sprint(map[string]string(Hide(h))) }

// MarshalJSON hides the secret.
func (s Secret) MarshalJSON() ([]byte, error) { return json.Marshal(s.String()) }

// MarshalJSON hides all but the scheme and host.
func (s SecretURL) MarshalJSON() ([]byte, error) { return json.Marshal(s.String()) }

// MarshalJSON hides the password and the keys.
func (s TargetURL) MarshalJSON() ([]byte, error) { return json.Marshal(s.String()) }

// MarshalJSON hides the values.
func (h Headers) MarshalJSON() ([]byte, error) { return json.Marshal(map[string]string(Hide(h))) }

func (s Secret) restore(stored string) string {
	if s == Hidden && stored != "" {
		return stored
	}
	return string(s)
}

func (s SecretURL) restore(stored string) string {
	if string(s) == SecretURL(stored).String() {
		return stored
	}
	return Secret(s).restore(stored)
}

func (s TargetURL) restore(stored string) string { return restoreURL(string(s), stored) }

// harmless is a header's value that is shown, and so has nothing to restore.
type harmless string

func (h harmless) String() string        { return string(h) }
func (h harmless) restore(string) string { return string(h) }

func headerValue(name, content string) secret {
	if fleet.IsHarmlessHeader(http.CanonicalHeaderKey(name)) {
		return harmless(content)
	}
	return Secret(content)
}

func reveal(s secret) string { return reflect.ValueOf(s).String() }

// Hide returns a copy of a spec that holds no secret. It can be edited and compiled.
func Hide[T any](spec T) T {
	return replaceSecrets(spec, func(_ []string, s secret) string { return s.String() })
}

// replaceSecrets returns a copy of a spec, with what replace makes of each secret. A path is valid during its call.
func replaceSecrets[T any](spec T, replace func(path []string, s secret) string) T {
	replaceIn(reflect.ValueOf(&spec).Elem(), nil, replace)
	return spec
}

func replaceIn(v reflect.Value, path []string, replace func([]string, secret) string) {
	if v.IsZero() {
		return
	}
	switch field := v.Addr().Interface().(type) {
	case secret:
		v.SetString(replace(path, v.Interface().(secret)))
		return
	case *Headers:
		*field = maps.Clone(*field)
		for _, name := range slices.Sorted(maps.Keys(*field)) {
			(*field)[name] = replace(append(path, name), headerValue(name, (*field)[name]))
		}
		return
	case interface{ value() reflect.Value }:
		replaceIn(field.value(), path, replace)
		return
	}
	switch v.Kind() {
	case reflect.Struct:
		for _, k := range keysOf(v.Type()) {
			replaceIn(v.FieldByIndex(k.index), append(path, k.Name), replace)
		}
	case reflect.Slice:
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		for i := range v.Len() {
			replaceIn(v.Index(i), append(path, itemStep(i)), replace)
		}
	case reflect.Pointer:
		clone := reflect.New(v.Type().Elem())
		clone.Elem().Set(v.Elem())
		v.Set(clone)
		replaceIn(v.Elem(), path, replace)
	}
}

func (n *Named[T]) value() reflect.Value { return reflect.ValueOf(&n.Value).Elem() }

// WithoutSecrets returns what is kept of a fleet that is no longer probed, which is enough to judge by.
// A target keeps only the options that are named here, so a new one is dropped.
func WithoutSecrets(f *fleet.Fleet) *fleet.Fleet {
	kept := *f
	kept.Targets = slices.Clone(f.Targets)
	for i, t := range f.Targets {
		kept.Targets[i] = fleet.Target{
			URL:       TargetURL(t.URL).String(),
			Method:    t.Method,
			Headers:   Hide(Headers(t.Headers)),
			Body:      Secret(t.Body).String(),
			Status:    t.Status,
			Contains:  t.Contains,
			Redirects: t.Redirects,
			Expect:    t.Expect,
			ConnectTo: t.ConnectTo,
			Proxy:     TargetURL(t.Proxy).String(),
		}
	}
	if f.Timer != nil {
		kept.Timer = new(*f.Timer)
		kept.Timer.Token = Secret(f.Timer.Token).String()
	}
	return &kept
}
