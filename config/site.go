package config

import (
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"ajar/fleet"
)

const defaultTitle = "Status"

var siteKeys = []string{"title", "url", "zone", "accent", "logo", "hide_analysis"}

func readSite(top fields) fleet.Site {
	return fleet.Site{
		Title:        top.get("title").title(defaultTitle),
		URL:          readPageURL(top.get("url")),
		Zone:         top.get("zone").zone(""),
		Accent:       readAccent(top.get("accent")),
		Logo:         readLogo(top.get("logo")),
		HideAnalysis: top.get("hide_analysis").flag(),
	}
}

// webURL returns an http or https URL, or nil. Its error never repeats the URL, which may be a secret.
func (v value) webURL(example string) *url.URL {
	text, ok := v.text()
	if !ok {
		return nil
	}
	u, err := url.Parse(text)
	if err == nil && (u.Scheme == "http" || u.Scheme == "https") && !strings.Contains(text, " ") {
		_, nameErr := fleet.ASCIIName(u.Hostname())
		port, portErr := strconv.ParseUint(u.Port(), 10, 16)
		if nameErr == nil && (u.Port() == "" || portErr == nil && port > 0) {
			return u
		}
	}
	v.fail("it is not an http or https URL; write it like %s", example)
	return nil
}

func readPageURL(v value) string {
	u := v.webURL("https://status.example.com/")
	if u == nil {
		return ""
	}
	if u.User != nil || u.RawQuery != "" || u.ForceQuery || u.Fragment != "" {
		v.fail("the page's address is public and starts every link; remove its user, query or fragment")
	}
	return strings.TrimRight(u.String(), "/") + "/"
}

var hexColour = regexp.MustCompile(`^([0-9a-f]{3}){1,2}$`)

func readAccent(v value) string {
	text, ok := v.text()
	hex := strings.ToLower(strings.TrimPrefix(text, "#"))
	switch {
	case !ok:
		return ""
	case !hexColour.MatchString(hex):
		v.fail(`%s is not a colour; write it like "#0b7285", in quotes`, v.shown())
	case len(hex) == 3:
		hex = string([]byte{hex[0], hex[0], hex[1], hex[1], hex[2], hex[2]})
	}
	return "#" + hex
}
