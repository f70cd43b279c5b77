package statuspage

import (
	"fmt"
	"html"

	"ajar/web/respcache"
)

func (r *customerRenderer) subscribePage() (respcache.Content, error) {
	return r.html(frame{title: r.text("page.subscribe"), section: "subscribe", static: true}, followPage(r))
}

func (r *customerRenderer) embedPage() (respcache.Content, error) {
	return r.html(frame{title: r.text("embed.title"), section: "embed"}, customerEmbed(r))
}

func (r *customerRenderer) widgetSnippet() string {
	return fmt.Sprintf(
		`<iframe src="%swidget" title="%s" width="320" height="48" style="border:0;border-radius:12px"></iframe>`,
		html.EscapeString(r.base), html.EscapeString(r.lang.SiteTitle(r.Site)))
}

func (r *customerRenderer) bannerSnippet() string {
	return fmt.Sprintf(`<script src="%sbanner.js" async></script>`, html.EscapeString(r.base))
}

// widget is the one page that other sites may frame. It has no form, so a frame can trick nobody into anything.
func (r *customerRenderer) widget() (respcache.Content, error) {
	return r.document(frame{title: r.headline()}, "*", widgetPage(r))
}
