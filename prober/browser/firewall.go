package browser

import (
	"bytes"
	"io"
	"net/http"
	"strings"
)

// marker is how a CDN or firewall shows that it answered in the site's place, because of who asked.
// Being behind one is no marker: its pages for a dead origin must still count as an outage.
type marker struct {
	vendor string
	// header must be there, with a value that starts with value, whatever its case.
	header, value string
	// text, if set, must be near the start of the body of a 403.
	text string
}

var markers = []marker{
	{vendor: "Cloudflare", header: "Cf-Mitigated", value: "challenge"},
	{vendor: "AWS WAF", header: "X-Amzn-Waf-Action", value: "challenge"},
	{vendor: "AWS WAF", header: "X-Amzn-Waf-Action", value: "captcha"},
	{vendor: "Vercel", header: "X-Vercel-Mitigated"},
	{vendor: "DataDome", header: "X-Dd-B"},
	{vendor: "Sucuri", header: "X-Sucuri-Block"},
	{vendor: "SiteGround", header: "Sg-Captcha"},

	// Cloudflare's errors 1005 to 1012 and 1020 ban a client. Its others are faults of the site's.
	{vendor: "Cloudflare", header: "Server", value: "cloudflare", text: "you have been blocked"},
	{vendor: "Cloudflare", header: "Server", value: "cloudflare", text: "error code: 1005"},
	{vendor: "Cloudflare", header: "Server", value: "cloudflare", text: "error code: 1006"},
	{vendor: "Cloudflare", header: "Server", value: "cloudflare", text: "error code: 1007"},
	{vendor: "Cloudflare", header: "Server", value: "cloudflare", text: "error code: 1008"},
	{vendor: "Cloudflare", header: "Server", value: "cloudflare", text: "error code: 1009"},
	{vendor: "Cloudflare", header: "Server", value: "cloudflare", text: "error code: 1010"},
	{vendor: "Cloudflare", header: "Server", value: "cloudflare", text: "error code: 1012"},
	{vendor: "Cloudflare", header: "Server", value: "cloudflare", text: "error code: 1020"},
	{vendor: "AWS WAF", header: "Server", value: "cloudfront", text: "Request blocked."},
	{vendor: "Azure Front Door", header: "X-Azure-Ref", text: "The request is blocked"},
	{vendor: "Akamai", header: "Server", value: "akamaighost", text: "Access Denied"},
	{vendor: "Imperva", header: "X-Iinfo", text: "Incapsula incident ID"},
}

func (m marker) inHeaders(header http.Header) bool {
	values := header[m.header]
	return len(values) > 0 && strings.HasPrefix(strings.ToLower(values[0]), m.value)
}

// maxBlockPage is how much of a 403 is searched for a marker.
const maxBlockPage = 32 << 10

// Challenger names the firewall whose headers say that it stopped the request, or is "".
func (r *Response) Challenger() string {
	for _, m := range markers {
		if m.text == "" && m.inHeaders(r.Header) {
			return m.vendor
		}
	}
	return ""
}

// Blocker names the firewall whose block page the body is, or is "". It may use the body up.
func (b *Body) Blocker() string {
	if b.response.Status != http.StatusForbidden {
		return ""
	}
	var page []byte
	for _, m := range markers {
		if m.text == "" || !m.inHeaders(b.response.Header) {
			continue
		}
		if page == nil {
			page, _ = io.ReadAll(io.LimitReader(b, maxBlockPage)) // a part may be enough
		}
		if bytes.Contains(page, []byte(m.text)) {
			return m.vendor
		}
	}
	return ""
}
