package browser

import (
	"io"
	"net/http"
	"regexp"
	"strings"
)

// marker is how a CDN or firewall shows that it answered in the site's place, because of who asked.
// Being behind one is no marker: its pages for a dead origin must still count as an outage.
type marker struct {
	vendor string
	// header must be there, with a value that starts with value, whatever its case.
	header, value string
	// page, if set, must match near the start of the body of a 403.
	page *regexp.Regexp
}

// cloudflareBan matches the errors with which Cloudflare bans a client. Its others are faults of the site's.
const cloudflareBan = `you have been blocked|error code: 10(0[5-9]|10|12|20)`

var markers = []marker{
	{vendor: "Cloudflare", header: "Cf-Mitigated", value: "challenge"},
	{vendor: "AWS WAF", header: "X-Amzn-Waf-Action", value: "challenge"},
	{vendor: "AWS WAF", header: "X-Amzn-Waf-Action", value: "captcha"},
	{vendor: "Vercel", header: "X-Vercel-Mitigated"},
	{vendor: "DataDome", header: "X-Dd-B"},
	{vendor: "Sucuri", header: "X-Sucuri-Block"},
	{vendor: "SiteGround", header: "Sg-Captcha"},

	{vendor: "Cloudflare", header: "Server", value: "cloudflare", page: regexp.MustCompile(cloudflareBan)},
	{vendor: "AWS WAF", header: "Server", value: "cloudfront", page: regexp.MustCompile(`Request blocked\.`)},
	{vendor: "Azure Front Door", header: "X-Azure-Ref", page: regexp.MustCompile(`The request is blocked`)},
	{vendor: "Akamai", header: "Server", value: "akamaighost", page: regexp.MustCompile(`Access Denied`)},
	{vendor: "Imperva", header: "X-Iinfo", page: regexp.MustCompile(`Incapsula incident ID`)},
}

func (m marker) inHeaders(header http.Header) bool {
	values := header[m.header]
	return len(values) > 0 && strings.HasPrefix(strings.ToLower(values[0]), m.value)
}

// maxBlockPage is how much of a 403 is searched for a marker.
const maxBlockPage = 32 << 10

// ChallengeVendor names the firewall whose headers say that it stopped the request, or is "".
func (r *Response) ChallengeVendor() string {
	for _, m := range markers {
		if m.page == nil && m.inHeaders(r.Header) {
			return m.vendor
		}
	}
	return ""
}

// BlockPageVendor names the firewall whose block page the body is, or is "". It may use the body up.
func (b *Body) BlockPageVendor() string {
	if b.response.Status != http.StatusForbidden {
		return ""
	}
	var page []byte
	for _, m := range markers {
		if m.page == nil || !m.inHeaders(b.response.Header) {
			continue
		}
		if page == nil {
			page, _ = io.ReadAll(io.LimitReader(b, maxBlockPage)) // a part may be enough
		}
		if m.page.Match(page) {
			return m.vendor
		}
	}
	return ""
}
