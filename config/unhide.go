package config

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"ajar/fleet"
)

// Unhide puts the stored secrets back wherever edited still has Hidden, as long as they would
// go where they went before: an editor may change a fleet, but not send its secrets to a server
// of their own. Stored is nil for a new fleet. The error is an *Error, and leaves edited unchanged.
func Unhide(edited, stored *fleet.Fleet) error {
	if stored == nil {
		stored = &fleet.Fleet{}
	}
	r := &reader{}
	if t := edited.Timer; t != nil && t.Token == Hidden {
		if stored.Timer == nil || stored.Timer.Token == "" {
			r.report(0, "token", "there is no stored token to keep; give one, or remove the key")
			return r.asError("")
		}
		t.Token = stored.Timer.Token
	}
	targets := slices.Clone(edited.Targets)
	before := outlines(stored)
	after := outlines(edited)
	for i := range targets {
		if len(placeholders(targets[i])) == 0 {
			continue
		}
		source, why := sourceOf(i, after, before)
		if !reflect.DeepEqual(pinned(edited), pinned(stored)) && why == "" {
			why = "the fleet's pinned nameservers have changed"
		}
		if why == "" {
			targets[i] = restore(targets[i], source)
			why = "there is no stored value to keep"
		}
		for _, field := range placeholders(targets[i]) {
			r.report(0, fmt.Sprintf("targets[%d].%s", i, field), "%s; type the value again in place of %s", why, Hidden)
		}
	}
	if r.mistakes > 0 {
		return r.asError("")
	}
	edited.Targets = targets
	return nil
}

// Unhide does the same for both forms of the definition.
func (d *Definition) Unhide(stored *fleet.Fleet) error {
	if err := Unhide(d.Fleet, stored); err != nil {
		return err
	}
	if d.Fleet.Timer != nil && strings.TrimSpace(d.Spec.Token) == Hidden {
		d.Spec.Token = d.Fleet.Timer.Token
	}
	for i, t := range d.Fleet.Targets {
		written := &d.Spec.Targets[i]
		written.URL = restoreURL(written.URL, t.URL)
		written.Body = t.Body
		written.Headers = t.Headers
	}
	return nil
}

// placeholders names the target's fields that hold Hidden. A part of one counts, since nobody means to send it.
func placeholders(t fleet.Target) []string {
	var found []string
	if strings.Contains(t.URL, Hidden) {
		found = append(found, "url")
	}
	if strings.Contains(t.Body, Hidden) {
		found = append(found, "body")
	}
	for _, name := range slices.Sorted(maps.Keys(t.Headers)) {
		if strings.Contains(t.Headers[name], Hidden) {
			found = append(found, "headers."+name)
		}
	}
	return found
}

func restore(t, source fleet.Target) fleet.Target {
	t.URL = restoreURL(t.URL, source.URL)
	if t.Body == Hidden && source.Body != "" {
		t.Body = source.Body
	}
	t.Headers = maps.Clone(t.Headers)
	for name, content := range t.Headers {
		if was := source.Headers[name]; content == Hidden && was != "" && !slices.Contains(harmlessHeaders, name) {
			t.Headers[name] = was
		}
	}
	return t
}

func pinned(f *fleet.Fleet) []fleet.Provider {
	var providers []fleet.Provider
	for _, p := range f.Providers {
		if p.Pinned {
			providers = append(providers, fleet.Provider{Nameservers: p.Nameservers, Zones: p.Zones})
		}
	}
	return providers
}

// outline is what can be told of a target without its secrets.
type outline struct {
	target fleet.Target
	// whole and url are as Hide shows them.
	whole, url string
	// servers include the Host header, which picks one site among those that share an address.
	servers []string
}

func outlines(f *fleet.Fleet) []outline {
	all := make([]outline, len(f.Targets))
	for i, t := range f.Targets {
		shown := hideTarget(t)
		whole, _ := json.Marshal(shown)
		all[i] = outline{target: t, whole: string(whole), url: shown.URL}
		endpoints, _ := t.Expand(f.Hosts) // it was checked when it was read
		for _, e := range endpoints {
			all[i].servers = append(all[i].servers, fmt.Sprint(e.Protocol, " ", e.Name, " ", e.Port, " ", t.Headers["Host"]))
		}
		slices.Sort(all[i].servers)
	}
	return all
}

func (o outline) reachesBeyond(other outline) bool {
	return len(o.servers) == 0 || slices.ContainsFunc(o.servers, func(server string) bool {
		_, found := slices.BinarySearch(other.servers, server)
		return !found
	})
}

func where(all []outline, keep func(outline) bool) []outline {
	var kept []outline
	for _, o := range all {
		if keep(o) {
			kept = append(kept, o)
		}
	}
	return kept
}

// sourceOf finds the stored target that edited[i] was made from, or says why it cannot.
func sourceOf(i int, edited, stored []outline) (source fleet.Target, why string) {
	this := edited[i]
	stored = where(stored, func(o outline) bool { return !this.reachesBeyond(o) })
	alike := func(o outline) bool { return o.whole == this.whole }
	// A twin that was typed out may be a new one, which moves the others' places.
	stillHidden := func(o outline) bool { return alike(o) && len(placeholders(o.target)) > 0 }
	if twins := where(stored, alike); len(twins) == len(where(edited, stillHidden)) {
		return twins[len(where(edited[:i], stillHidden))].target, ""
	}
	stored = where(stored, func(o outline) bool { return len(placeholders(hideTarget(o.target))) > 0 })
	if sameURL := where(stored, func(o outline) bool { return o.url == this.url }); len(sameURL) > 0 {
		stored = sameURL
	}
	if len(stored) == 0 {
		return source, "a stored secret goes only to the scheme, hosts and port that it was saved for"
	}
	restored := restore(this.target, stored[0].target)
	if slices.ContainsFunc(stored, func(o outline) bool { return !reflect.DeepEqual(restore(this.target, o.target), restored) }) {
		return source, "several stored targets could be this one"
	}
	return stored[0].target, ""
}
