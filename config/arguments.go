package config

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"ajar/fleet"
)

// fleetFileName matches a path that would otherwise be probed as a name. A dot or a port
// before the first slash, as in example.com/health.json, makes it a target.
var fleetFileName = regexp.MustCompile(`(?i)^([^/:]*|(\.*|[^./:]*)/.*|[a-z]:\\.*)\.(ya?ml|json)$`)

// FromTargets makes a fleet of each command-line argument, as a file with that one target would.
//
// History is kept by name, so a name depends on its own target alone: other arguments
// cannot move it. Names and titles are public, and show no path, query, password or address.
func FromTargets(targets []string) ([]*fleet.Fleet, error) {
	if len(targets) > MaxFleets {
		return nil, fmt.Errorf("%d targets are over the limit of %d", len(targets), MaxFleets)
	}
	root := newRoot(Options{})
	fleets := make([]*fleet.Fleet, len(targets))
	for i, text := range targets {
		if fleetFileName.MatchString(text) {
			return nil, fmt.Errorf("%s looks like a fleet file, not a target; write -f %[1]s", text)
		}
		before := len(root.problems)
		spec := Named[Spec]{Name: "unnamed"}
		typed := root.item(i).child("targets").holding(&node{kind: scalar, document: root.document, text: text}, 0)
		decodeInto(typed, &spec.Value.Targets, Key{})
		fleets[i] = compileEntry(root.item(i), spec, false, "").Fleet
		for j := before; j < len(root.problems); j++ {
			root.problems[j].Field = fmt.Sprintf("target %d", i+1)
		}
	}
	if err := root.err(""); err != nil {
		return nil, err
	}
	names := map[string]int{}
	titles := map[string]int{}
	for _, f := range fleets {
		endpoints, err := f.Endpoints()
		if err != nil {
			return nil, err
		}
		f.Name = unique(names, nameFor(endpoints[0]), "%s-%d")
		f.Title = unique(titles, titleFor(endpoints[0]), "%s (%d)")
	}
	return fleets, nil
}

func unique(uses map[string]int, text, numbered string) string {
	uses[text]++
	if uses[text] > 1 {
		return unique(uses, fmt.Sprintf(numbered, text, uses[text]), numbered)
	}
	return text
}

// nameFor returns example.com for https://example.com/, and adds whatever sets another target apart.
func nameFor(e fleet.Endpoint) string {
	const roomForSuffixes = 32
	var parts []string
	named := !fleet.IsAddress(e.Name) && len(e.Name) <= maxNameBytes-roomForSuffixes && namePattern.MatchString(e.Name)
	if named {
		parts = append(parts, e.Name)
	}
	if e.MX {
		parts = append(parts, "mx")
	} else if e.Protocol != fleet.HTTPS || !named {
		parts = append(parts, string(e.Protocol))
	}
	if e.Record != "" {
		parts = append(parts, strings.ToLower(e.Record))
	}
	if e.Host != e.Name {
		parts = append(parts, strconv.Itoa(int(e.Port)))
	}
	if !named || e.URL != nil && e.URL.RequestURI() != "/" || e.Question != "" {
		hash := sha256.Sum256([]byte(e.ID))
		parts = append(parts, hex.EncodeToString(hash[:3]))
	}
	return strings.Join(parts, "-")
}

func titleFor(e fleet.Endpoint) string {
	switch {
	case fleet.IsAddress(e.Name) && e.Port == 0:
		return e.Protocol.Label() + " service"
	case fleet.IsAddress(e.Name):
		return fmt.Sprintf("%s service on port %d", e.Protocol.Label(), e.Port)
	case e.MX:
		return "Mail for " + e.Name
	case e.Record != "" && e.Question == "":
		return e.Record + " records of " + e.Name
	case e.Protocol == fleet.HTTPS:
		return e.Host
	}
	return e.Host + " over " + e.Protocol.Label()
}
