package ping

import (
	"net/http"
	"slices"
	"strings"
)

// previewers are parts, in lower case, of the User-Agent of services that fetch a link because
// somebody wrote it down. "bot" alone would take in UptimeRobot, and jobs named backup-bot.
var previewers = []string{
	// Chat and social sites. Signal calls itself WhatsApp, and iMessage facebookexternalhit.
	"slackbot", "slack-imgproxy", "discordbot", "telegrambot", "whatsapp/", "facebookexternalhit", "facebot",
	"meta-external", "twitterbot", "linkedinbot", "skypeuripreview", "microsoftpreview", "mattermost-bot",
	"rocket.chat", "synapse (bot", "synapse/", "zulipurlpreview", "mastodon/", "bluesky cardyb", "redditbot",
	"pinterestbot", "viber", "snap url preview", "kakaotalk-scrap", "vkshare", "embedly", "iframely",
	"notionembedder", "discourse forum onebox", "google-pagerenderer", "developers.google.com/+/web/snippet",
	// Mail and office programs, and what scans for them.
	"googleimageproxy", "yahoomailproxy", "ms-office", "microsoft office", "google-safety", "barracuda",
	// Search engines and assistants.
	"googlebot", "googleother", "bingbot", "bingpreview", "applebot", "duckduckbot", "yandexbot", "baiduspider",
	"ahrefsbot", "semrushbot", "amazonbot", "bytespider", "ccbot", "gptbot", "chatgpt-user", "claudebot",
	"claude-user", "perplexity",
}

// purposeHeaders are where browsers say that nobody has asked for the page yet.
var purposeHeaders = []string{"Sec-Purpose", "Purpose", "X-Purpose", "X-Moz"}

// isLook reports whether a request only looks at the address, and so says nothing of the job.
func isLook(r *http.Request) bool {
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		return false
	}
	for _, name := range purposeHeaders {
		purpose := strings.ToLower(r.Header.Get(name))
		if strings.Contains(purpose, "prefetch") || strings.Contains(purpose, "preview") {
			return true
		}
	}
	agent := strings.ToLower(r.UserAgent())
	if slices.ContainsFunc(previewers, func(name string) bool { return strings.Contains(agent, name) }) {
		return true
	}
	return opensPage(r, agent)
}

// opensPage tells a browser that opens the link, or a scanner dressed as one, from a script
// that calls it. Every browser names Gecko; PowerShell and cron services say only Mozilla.
func opensPage(r *http.Request, agent string) bool {
	switch r.Header.Get("Sec-Fetch-Dest") {
	case "document", "iframe", "frame":
		return true
	case "":
		asksForPage := strings.Contains(r.Header.Get("Accept"), "text/html")
		return strings.Contains(agent, "gecko") && (asksForPage || r.Method == http.MethodHead)
	}
	return false
}
