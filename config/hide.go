package config

import (
	"maps"
	"net/url"
	"slices"

	"ajar/fleet"
)

// Hidden stands in for a stored secret.
const Hidden = fleet.Hidden

// harmlessHeaders are the only ones whose values are shown.
var harmlessHeaders = []string{"Accept", "Accept-Encoding", "Accept-Language", "Cache-Control", "Content-Type", "Host", "Origin", "Pragma", "User-Agent"}

// Hide returns a copy to show, with Hidden for each password, body, token, header and part of
// a query that may be a secret. The copy still parses, and shares the rest with the original.
func (s Spec) Hide() Spec {
	s.Token = hide(s.Token)
	s.Targets = slices.Clone(s.Targets)
	for i, t := range s.Targets {
		s.Targets[i].URL = hideURL(t.URL)
		s.Targets[i].Body = hide(t.Body)
		s.Targets[i].Headers = hideHeaders(t.Headers)
	}
	return s
}

// Hide is Spec.Hide for a fleet as probers get it. The copy can still be judged by.
func Hide(f *fleet.Fleet) *fleet.Fleet {
	shown := *f
	shown.Targets = slices.Clone(f.Targets)
	for i, t := range f.Targets {
		shown.Targets[i] = hideTarget(t)
	}
	if f.Timer != nil {
		timer := *f.Timer
		timer.Token, shown.Timer = hide(timer.Token), &timer
	}
	return &shown
}

func hide(secret string) string {
	if secret == "" {
		return ""
	}
	return Hidden
}

func hideTarget(t fleet.Target) fleet.Target {
	t.URL = hideURL(t.URL)
	t.Body = hide(t.Body)
	t.Headers = hideHeaders(t.Headers)
	return t
}

func hideHeaders(headers map[string]string) map[string]string {
	shown := maps.Clone(headers)
	for name, content := range headers {
		if !slices.Contains(harmlessHeaders, name) {
			shown[name] = hide(content)
		}
	}
	return shown
}

// HideDestination returns a copy to show. It does not parse, and its Key is not the original's.
func HideDestination(d fleet.Destination) fleet.Destination {
	d.Secret = hide(d.Secret)
	d.Template = hide(d.Template)
	d.Headers = hideHeaders(d.Headers)
	d.Server = origin(d.Server)
	if d.Channel != fleet.Email && d.Channel != fleet.Telegram {
		d.Address = origin(d.Address)
	}
	return d
}

// origin keeps a URL's scheme and host, and nothing of any other text.
func origin(address string) string {
	if u, err := url.Parse(address); err == nil && u.Host != "" {
		return u.Scheme + "://" + u.Host
	}
	return hide(address)
}
