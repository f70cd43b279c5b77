package account

import "strings"

// CookieName names the session's cookie at an installation's public address. Over HTTPS,
// its prefix keeps a tenant's page on a neighbouring name from planting one.
func CookieName(publicURL string) string {
	if strings.HasPrefix(publicURL, "https:") {
		return "__Host-ajar"
	}
	return "ajar"
}
