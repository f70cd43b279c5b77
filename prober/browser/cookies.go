package browser

import (
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"unicode"

	"golang.org/x/net/publicsuffix"

	"ajar/fleet"
)

// The limits that browsers have: the bytes of a cookie, and the cookies of a site.
const (
	maxCookieSize = 4096
	maxCookies    = 180
)

// Jar holds the cookies of one visit. The zero value is empty.
type Jar struct {
	jar    *cookiejar.Jar
	stored int
}

// Store takes the cookies that a browser would from a response.
func (j *Jar) Store(from URL, response *Response) {
	for _, line := range response.Header["Set-Cookie"] {
		cookie := parseCookie(line)
		if cookie == nil || !acceptable(cookie, from) || j.stored == maxCookies {
			continue
		}
		if j.jar == nil {
			j.jar, _ = cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List}) // never fails
		}
		j.jar.SetCookies(from.forJar(), []*http.Cookie{cookie})
		j.stored++
	}
}

// AddTo gives a request its cookies, after any that it has.
func (j *Jar) AddTo(request *Request) {
	if j.jar == nil {
		return
	}
	pairs := request.Header.Values("Cookie")
	for _, cookie := range j.jar.Cookies(request.URL.forJar()) {
		pair := cookie.Value
		if cookie.Name != "" {
			pair = cookie.Name + "=" + pair
		}
		pairs = append(pairs, pair)
	}
	if len(pairs) > 0 {
		request.Header.Set("Cookie", strings.Join(pairs, "; "))
	}
}

func (u URL) forJar() *url.URL {
	path, _, _ := strings.Cut(u.Target, "?")
	return &url.URL{Scheme: u.scheme(), Host: u.authority(), Path: path}
}

// parseCookie keeps a name and value as they came. Package net/http would drop those with quotes,
// brackets or accents, so it is given only the attributes.
func parseCookie(line string) *http.Cookie {
	forbidden := func(c rune) bool { return c <= unicode.MaxASCII && c != '\t' && unicode.IsControl(c) }
	if strings.ContainsFunc(line, forbidden) {
		return nil
	}
	pair, attributes, _ := strings.Cut(line, ";")
	cookie, err := http.ParseSetCookie("name=value;" + attributes)
	if err != nil {
		return nil
	}
	name, value, named := strings.Cut(pair, "=")
	if !named {
		name = ""
		value = pair
	}
	cookie.Name = trimSpace(name)
	cookie.Value = trimSpace(value)
	return cookie
}

// acceptable applies the rules for storing that the jar leaves out.
func acceptable(c *http.Cookie, from URL) bool {
	name := strings.ToLower(c.Name)
	size := len(c.Name) + len(c.Value)
	switch {
	case size == 0, size > maxCookieSize:
		return false
	case c.Secure && !from.Secure && !fleet.IsLoopback(from.Name):
		return false
	case strings.HasPrefix(name, "__host-"):
		return c.Secure && c.Domain == "" && c.Path == "/"
	case strings.HasPrefix(name, "__secure-"), c.SameSite == http.SameSiteNoneMode:
		return c.Secure
	}
	return true
}
