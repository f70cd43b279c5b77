package config

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"ajar/fleet"
	"ajar/internal/xslices"
)

// An edit that leaves a secret hidden keeps the stored one, as long as it would go where it went before:
// an editor may change a fleet or a destination, but not send its secrets to a server of their own.

const noStoredValue = "there is no stored value to keep"

// secrets holds a spec's secrets under the keys that secretKeys gives.
type secrets map[string]string

func secretsOf[T any](spec T) secrets {
	found := secrets{}
	keysAt := secretKeys(spec)
	replaceSecrets(spec, func(path []string, s secret) string {
		for _, key := range keysAt(path) {
			found[key] = reveal(s)
		}
		return ""
	})
	return found
}

func restore[T any](edited T, stored secrets) T {
	keysAt := secretKeys(edited)
	return replaceSecrets(edited, func(path []string, s secret) string {
		source := ""
		for _, key := range keysAt(path) {
			source = cmp.Or(source, stored[key])
		}
		return s.restore(source)
	})
}

// hiddenPaths finds the secrets that hold Hidden. A part of one counts, since nobody means to send it.
func hiddenPaths[T any](spec T) (paths [][]string) {
	replaceSecrets(spec, func(path []string, s secret) string {
		if strings.Contains(reveal(s), Hidden) {
			paths = append(paths, slices.Clone(path))
		}
		return ""
	})
	return paths
}

func (p *place) askAgain(paths [][]string, why string) {
	for _, path := range paths {
		hidden := p
		for _, step := range path {
			if strings.HasPrefix(step, "[") {
				hidden = hidden.below(step, step)
			} else {
				hidden = hidden.child(step)
			}
		}
		hidden.fail("%s; type the value again in place of %s", why, Hidden)
	}
}

// restoreFleet takes the zero Definition for a new fleet.
func restoreFleet(p *place, s Spec, find func() Definition) Spec {
	if len(hiddenPaths(s)) == 0 {
		return s
	}
	stored := find()
	s.Token = Secret(s.Token.restore(string(stored.Spec.Token)))
	if s.Token == Hidden {
		p.child("token").fail("there is no stored token to keep; give one in place of %s, or remove the key", Hidden)
	}
	edited, ok := outlines(s)
	if !ok {
		return s // compiling it will say why
	}
	before, _ := outlines(stored.Spec)
	samePins := reflect.DeepEqual(pinnedProviders(s), pinnedProviders(stored.Spec))
	s.Targets = slices.Clone(s.Targets)
	for i, t := range edited {
		if !t.hasHidden {
			continue
		}
		source, why := sourceOf(i, edited, before)
		if why == "" && !samePins {
			why = "the fleet's pinned nameservers have changed"
		}
		if why == "" {
			s.Targets[i] = restore(t.spec, source)
			why = noStoredValue
		}
		p.child("targets").item(i).askAgain(hiddenPaths(s.Targets[i]), why)
	}
	return s
}

func pinnedProviders(s Spec) (pinned []fleet.Provider) {
	for _, provider := range compileProviders(newRoot(Options{}), s.Providers) {
		if provider.Pinned {
			provider.Name = ""
			pinned = append(pinned, provider)
		}
	}
	return pinned
}

// outline is a target, with what tells it from others while its secrets are hidden.
type outline struct {
	spec    TargetSpec
	secrets secrets
	// shown and url are the target and its URL as they are shown.
	shown, url string
	// hasHidden means that it holds Hidden, and hasSecrets that it would when shown.
	hasHidden, hasSecrets bool
	// servers are sorted. They include the Host header, which picks one site among those that share an address.
	servers []string
}

// outlines is not ok if a target is not valid, or there are too many.
func outlines(s Spec) (all []outline, ok bool) {
	hosts := compileHosts(newRoot(Options{}), s.Hosts)
	count := 0
	for _, t := range s.Targets {
		target := addressOf(t)
		endpoints, err := expand(target, hosts, nil)
		count += len(endpoints)
		if err != nil || count > maxEndpoints {
			return nil, false
		}
		shown := Hide(t)
		shown.URL = TargetURL(hideURL(target.URL))
		o := outline{
			spec:       t,
			secrets:    secretsOf(t),
			shown:      string(RevealJSON(shown)),
			url:        string(shown.URL),
			hasHidden:  len(hiddenPaths(t)) > 0,
			hasSecrets: len(hiddenPaths(shown)) > 0,
		}
		for _, e := range endpoints {
			server := fmt.Sprint(e.Protocol, " ", e.Name, " ", e.Port, " ", e.Origin, " ", sslModeOf(e), " ")
			o.servers = append(o.servers, server+t.Headers["Host"])
			for _, step := range t.Steps {
				o.servers = append(o.servers, server+cmp.Or(step.Headers["Host"], t.Headers["Host"]))
			}
		}
		slices.Sort(o.servers)
		all = append(all, o)
	}
	return all, true
}

func (o outline) reachesBeyond(other outline) bool {
	return slices.ContainsFunc(o.servers, func(server string) bool {
		_, found := slices.BinarySearch(other.servers, server)
		return !found
	})
}

// sourceOf returns the secrets of the stored target that edited[i] was made from, or says why it cannot.
func sourceOf(i int, edited, stored []outline) (source secrets, why string) {
	this := edited[i]
	stored = xslices.Filter(stored, func(o outline) bool { return !this.reachesBeyond(o) })
	sameServers := len(xslices.Filter(stored, func(o outline) bool { return o.hasSecrets }))
	stored = xslices.Filter(stored, func(o outline) bool { return !trustsMore(this.spec, o.spec) })
	alike := func(o outline) bool { return o.shown == this.shown }
	// A twin that was typed out may be a new one, which moves the others' places.
	stillHidden := func(o outline) bool { return alike(o) && o.hasHidden }
	if twins := xslices.Filter(stored, alike); len(twins) == len(xslices.Filter(edited, stillHidden)) {
		return twins[len(xslices.Filter(edited[:i], stillHidden))].secrets, ""
	}
	stored = xslices.Filter(stored, func(o outline) bool { return o.hasSecrets })
	if sameURL := xslices.Filter(stored, func(o outline) bool { return o.url == this.url }); len(sameURL) > 0 {
		stored = sameURL
	}
	switch {
	case len(stored) > 0:
	case sameServers > 0:
		return nil, "a stored secret is not kept when `insecure` is turned on, or `ca` or `token_url` changes"
	default:
		return nil, "a stored secret goes only to the scheme, hosts and port that it was saved for"
	}
	restored := restore(this.spec, stored[0].secrets)
	differs := func(o outline) bool { return !reflect.DeepEqual(restore(this.spec, o.secrets), restored) }
	if slices.ContainsFunc(stored, differs) {
		return nil, "several stored targets could be this one"
	}
	return stored[0].secrets, ""
}

// compileDestinationEdit takes the zero Destination for a new one.
func compileDestinationEdit(p *place, s DestinationSpec, stored fleet.Destination, known fleetNames) fleet.Destination {
	// The server is not sent to the receiver, so a new address can keep it.
	sent := slices.DeleteFunc(hiddenPaths(s), func(path []string) bool { return path[0] == "server" })
	s = restore(s, secretsOf(DescribeDestination(stored)))
	p.askAgain(hiddenPaths(s), noStoredValue)
	if s.Name == Hidden {
		p.askAgain([][]string{{"name"}}, noStoredValue)
	}
	d := compileDestination(p, s, known)
	if !p.failed && (!d.SameAddress(stored) || d.Server != stored.Server) {
		p.askAgain(sent, "a stored secret goes only to the address and server that it was saved for")
	}
	return d
}
