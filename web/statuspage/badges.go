package statuspage

import (
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"ajar/fleet"
	"ajar/web/badge"
	"ajar/web/respcache"
	"ajar/web/statusjson"
)

const defaultWindow = "30d"

type badgeKind struct {
	name, noun string
	word       func(badge.Subject, statusjson.Window) badge.Badge
}

var badgeKinds = []badgeKind{
	{"status", "status", func(s badge.Subject, _ statusjson.Window) badge.Badge { return s.Status() }},
	{"uptime", "uptime", func(s badge.Subject, w statusjson.Window) badge.Badge { return s.Uptime(w.Name, w.Length) }},
	{"cert", "certificate", func(s badge.Subject, _ statusjson.Window) badge.Badge { return s.Certificate() }},
}

func badgeRoutes() []route {
	var all []route
	for _, kind := range badgeKinds {
		add := func(extension, mediaType string, encode func(badge.Badge) []byte) {
			render := func(r *rendering) (respcache.Content, error) {
				subject, err := r.badgeSubject()
				if err != nil {
					return respcache.Content{}, err
				}
				window, _ := windowNamed(r.window)
				return openContent(mediaType, encode(kind.word(subject, window))), nil
			}
			for _, folder := range []string{"badge/:fleet/", "badge/:fleet/hosts/:host/"} {
				all = append(all, route{path: folder + kind.name + extension, render: render, data: true, windowed: true})
			}
		}
		add(".svg", "image/svg+xml", badge.Badge.SVG)
		add(".json", jsonType, badge.Badge.Shields)
	}
	return all
}

// badgeSubject finds a host by its public name only, so that nobody can test a guess at an address.
func (r *rendering) badgeSubject() (badge.Subject, error) {
	f, err := r.fleet()
	if err != nil || !strings.Contains(r.route.path, ":host") {
		return badge.Subject{Page: r.Page, Fleet: f}, err
	}
	i := slices.IndexFunc(f.Verdict.Hosts, func(h fleet.HostVerdict) bool { return f.PublicName(h.Name) == r.params[1] })
	if i >= 0 {
		return badge.Subject{Page: r.Page, Fleet: f, Host: &f.Verdict.Hosts[i]}, nil
	}
	// A declared host has no verdict before the first round.
	if name := r.params[1]; !fleet.IsAddress(name) && slices.ContainsFunc(f.Config.Hosts, func(h fleet.Host) bool { return h.Name == name }) {
		return badge.Subject{Page: r.Page, Fleet: f, Host: &fleet.HostVerdict{Name: name}}, nil
	}
	return badge.Subject{}, notFound("This fleet has no host of that name.")
}

func windowNamed(name string) (statusjson.Window, bool) {
	for _, window := range statusjson.Windows {
		if window.Name == name {
			return window, true
		}
	}
	return statusjson.Window{}, false
}

func windowAskedFor(c echo.Context) (string, error) {
	if c.QueryString() == "" || c.QueryParam("window") == "" {
		return defaultWindow, nil
	}
	if window, ok := windowNamed(c.QueryParam("window")); ok {
		return window.Name, nil
	}
	return "", &refusal{status: http.StatusBadRequest, reason: "The window must be one of " + windowNames() + "."}
}

func windowNames() string {
	var names []string
	for _, window := range statusjson.Windows {
		names = append(names, window.Name)
	}
	return strings.Join(names, ", ")
}
