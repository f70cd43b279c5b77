// Package redact takes secrets out of what a server has said.
package redact

import (
	"encoding/base64"
	"encoding/json"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"ajar/fleet"
	"ajar/internal/xslices"
)

const (
	// minSecretBytes passes over values such as 1, en or v2, which are no keys and turn up everywhere.
	minSecretBytes = 4
	// MaxSecrets bounds the work. A redactor that is given more hides everything.
	MaxSecrets = 200
	// maxSearchBytes is how much of a long secret is looked for, since the text may end before the secret does.
	maxSearchBytes = 1024
)

// Redactor knows the secrets of some requests. Servers echo requests in error and debugging pages,
// and neither a fleet's editors nor the receivers of its alerts may be shown what it sends.
//
// It looks for whole secrets only. If it hid any piece of one, an editor who knew how a key starts
// could have a server echo guesses at the next letter, and see which of them is hidden.
type Redactor struct {
	// spellings are in lower case.
	spellings []string
	overflow  bool
}

// New returns a redactor of those secrets.
func New(secrets []string) Redactor {
	secrets = slices.DeleteFunc(xslices.Set(secrets), func(secret string) bool { return len(secret) < minSecretBytes })
	if len(secrets) > MaxSecrets {
		return Redactor{overflow: true}
	}
	var all []string
	for _, secret := range secrets {
		for _, spelling := range spellings(secret) {
			all = append(all, lowerASCII(spelling))
		}
	}
	return Redactor{spellings: xslices.Set(all)}
}

// lazyPattern costs a prober nothing until it has something to redact.
func lazyPattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

var (
	formBody  = lazyPattern(`^[\w.%\[\]-]+=[^&=\s][^&\s]*(&[\w.%\[\]-]+=[^&\s]*)*\s*$`)
	jsonValue = lazyPattern(`"(?:[^"\\]|\\.)*"\s*:?|\d+`)
	// keyLike finds the parts of a header or a text that may be echoed alone: long words, and what follows a scheme.
	keyLike = lazyPattern(`(?i:basic|bearer|token) +(\S+)$|([\w.+/~-]{8,})`)
)

// Parts returns a secret, and those parts of it that are secrets by themselves.
func Parts(secret string) []string {
	parts := []string{strings.TrimSpace(secret)}
	for _, match := range keyLike().FindAllStringSubmatch(secret, MaxSecrets+1) {
		parts = append(parts, match[1]+match[2])
	}
	return parts
}

// BodyParts returns the values in a form or in JSON, whose names are no secret and are often in the answer too.
func BodyParts(body string) (values []string) {
	switch {
	case formBody().MatchString(body):
		for field := range strings.SplitSeq(strings.TrimSpace(body), "&") {
			_, written, _ := strings.Cut(field, "=")
			plain, _ := url.QueryUnescape(written) // one that does not decode is known as written
			values = append(values, written, plain)
		}
	case json.Valid([]byte(body)):
		for _, token := range jsonValue().FindAllString(body, -1) {
			if !strings.HasSuffix(token, ":") {
				_ = json.Unmarshal([]byte(token), &token) // a number stays as it is
				values = append(values, token)
			}
		}
	default:
		return Parts(body)
	}
	return values
}

// minSessionCookie tells a session's cookie from a preference, whose value may be any common word.
const minSessionCookie = 12

// Cookies returns the values of those that a response sets, which may be a session's.
func Cookies(header http.Header) (values []string) {
	for _, line := range header["Set-Cookie"] {
		pair, _, _ := strings.Cut(line, ";")
		if _, value, _ := strings.Cut(pair, "="); len(value) >= minSessionCookie {
			values = append(values, value)
		}
	}
	return values
}

// spellings lists the ways in which a server is likely to repeat a secret.
func spellings(secret string) []string {
	unquote := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	inJSON, _ := json.Marshal(secret) // text always can be
	quoted := unquote(strconv.Quote(secret))
	all := []string{
		secret, url.QueryEscape(secret), url.PathEscape(secret), html.EscapeString(secret),
		unquote(string(inJSON)), quoted, strings.ReplaceAll(quoted, "/", `\/`),
	}
	// Base64 depends on where in a group of three bytes the secret starts. Only its whole groups are sure.
	const group, minGroups = 3, 2
	for skipped := range group {
		if groups := (len(secret) - skipped) / group; groups >= minGroups {
			whole := []byte(secret[skipped : skipped+group*groups])
			all = append(all, base64.StdEncoding.EncodeToString(whole), base64.URLEncoding.EncodeToString(whole))
		}
	}
	return all
}

// lowerASCII keeps each byte in its place, which strings.ToLower does not.
func lowerASCII(text string) string {
	lower := []byte(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] = c + 'a' - 'A'
		}
	}
	return string(lower)
}

// issuedSecret finds what a server hands out at a sign-in, by its name in JSON or a query, or by being a JWT.
// It also finds the password in a URL, since an error may quote the address of a database.
var issuedSecret = lazyPattern(`(?:token|secret|password|api[_-]?key|session[_-]?id|authorization|cookie)` +
	`(?:"\s*:\s*"((?:[^"\\]|\\.)+)|=([^&\s"'<]+))|\b(eyj[\w-]{8,}\.[\w.-]*)|:\\?/\\?/[^/\s@":]*:([^/\s@"]+)@`)

// Redact returns a text's first so many bytes, with fleet.Hidden for each secret in them.
func (r Redactor) Redact(text string, limit int) string {
	if r.overflow && text != "" {
		return fleet.Hidden
	}
	hidden := r.find(lowerASCII(text[:min(len(text), limit+maxSearchBytes)]))
	var out strings.Builder
	for i := range text {
		if i >= limit {
			break
		}
		_, size := utf8.DecodeRuneInString(text[i:])
		switch {
		case !hidden[i]:
			out.WriteString(text[i : i+size])
		case i == 0 || !hidden[i-1]:
			out.WriteString(fleet.Hidden)
		}
	}
	return out.String()
}

// find marks the bytes of a text in lower case that belong to secrets.
func (r Redactor) find(text string) []bool {
	hidden := make([]bool, len(text))
	hide := func(from, to int) {
		for i := from; i < min(to, len(text)); i++ {
			hidden[i] = true
		}
	}
	for _, match := range issuedSecret().FindAllStringSubmatchIndex(text, -1) {
		for group := 2; group < len(match); group += 2 {
			hide(match[group], match[group+1])
		}
	}
	for _, spelling := range r.spellings {
		start := spelling[:min(len(spelling), maxSearchBytes)]
		for from := 0; from < len(text); from += len(spelling) {
			skipped := strings.Index(text[from:], start)
			if skipped < 0 {
				break
			}
			from += skipped
			hide(from, from+len(spelling))
		}
	}
	return hidden
}
