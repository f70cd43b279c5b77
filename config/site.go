package config

import (
	"regexp"
	"strings"

	"ajar/fleet"
)

// compileSite takes a spec that has been checked, alone or as part of a file.
func (s *SiteSpec) compileSite(p *place) fleet.Site {
	return fleet.Site{
		Title:        s.Title,
		URL:          compilePageURL(p.at(&s.URL), s.URL),
		Zone:         p.at(&s.Zone).zone(s.Zone, ""),
		Accent:       compileAccent(p.at(&s.Accent), s.Accent),
		Logo:         compileLogo(p.at(&s.Logo), s.Logo),
		HideAnalysis: s.HideAnalysis,
	}
}

func compilePageURL(p *place, text string) string {
	u := p.webURL(text, "https://status.example.com/")
	if u == nil {
		return ""
	}
	if u.User != nil || u.RawQuery != "" || u.ForceQuery || u.Fragment != "" {
		p.fail("the page's address is public and starts every link; remove its user, query or fragment")
	}
	return strings.TrimRight(u.String(), "/") + "/"
}

var hexColour = regexp.MustCompile(`^([0-9a-f]{3}){1,2}$`)

func compileAccent(p *place, text string) string {
	hex := strings.ToLower(strings.TrimPrefix(text, "#"))
	switch {
	case text == "":
		return ""
	case !hexColour.MatchString(hex):
		p.fail(`%s is not a colour; write it like "#0b7285", in quotes`, p.quoted())
	case len(hex) == 3:
		hex = string([]byte{hex[0], hex[0], hex[1], hex[1], hex[2], hex[2]})
	}
	return "#" + hex
}
