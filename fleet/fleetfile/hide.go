package fleetfile

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"ajar/fleet"
)

// Hidden stands in for a stored secret.
const Hidden = "(hidden)"

// harmlessHeaders are the only ones whose values are shown.
var harmlessHeaders = []string{"Accept", "Accept-Encoding", "Accept-Language", "Cache-Control", "Content-Type", "Host", "Origin", "Pragma", "User-Agent"}

// Hide returns a copy to show, with Hidden for each password, body, token and header that
// may be a secret. The copy still parses, and shares the rest with the original.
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
	before, password, after := cutPassword(t.URL)
	t.URL, t.Body, t.Headers = before+hide(password)+after, hide(t.Body), hideHeaders(t.Headers)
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

// userinfo works on text, because a URL with {host} in it does not parse.
var userinfo = regexp.MustCompile(`^([a-z]+://)([^/?#]*)(@.*)$`)

// cutPassword splits a target around its password. A user with no password is an API key, and counts as one.
func cutPassword(target string) (before, password, after string) {
	parts := userinfo.FindStringSubmatch(target)
	if parts == nil {
		return target, "", ""
	}
	if user, password, _ := strings.Cut(parts[2], ":"); password != "" {
		return parts[1] + user + ":", password, parts[3]
	}
	return parts[1], parts[2], parts[3]
}

// HideDestination returns a copy to show. It does not parse, and its Key is not the original's.
func HideDestination(d fleet.Destination) fleet.Destination {
	d.Secret, d.Template, d.Headers, d.Server = hide(d.Secret), hide(d.Template), hideHeaders(d.Headers), origin(d.Server)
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
