package statuspage

import (
	"bytes"
	"context"
	"net/url"
	"sync"
	"time"

	"github.com/a-h/templ"

	"ajar/fleet"
	"ajar/fleet/customer"
	"ajar/internal/locale"
	"ajar/web/respcache"
	"ajar/web/view"
)

// customerRenderer renders one resource of a customers' view. It must never be given the snapshot:
// what it cannot reach, it cannot show.
type customerRenderer struct {
	*customer.Page
	resource
	lang *locale.Language
	// root leads from the resource to the page's root.
	root  string
	zone  *time.Location
	today time.Time
	// days are those of the bars.
	days func() []view.Period
	// isPreview is set for a page that has no address yet.
	isPreview bool
}

func newCustomerRenderer(page *customer.Page, depth int, what resource) *customerRenderer {
	zone := page.Site.Location()
	today := view.DateOf(page.At, zone)
	return &customerRenderer{
		Page: page, resource: what, lang: locale.For(page.Site.Language),
		root: rootFrom(depth), zone: zone, today: today,
		days: sync.OnceValue(func() []view.Period { return historyPeriods(today, zone) }),
	}
}

// html puts a body in the page's layout.
func (r *customerRenderer) html(f frame, body templ.Component) (respcache.Content, error) {
	return r.document(f, "'none'", customerLayout(r, f, body))
}

// document is a whole page, which the ancestors may frame. A frame with no tone takes the headline's.
func (r *customerRenderer) document(f frame, ancestors string, body templ.Component) (respcache.Content, error) {
	switch {
	case r.Stale || f.static:
		f.tone = view.Unknown
	case f.tone == "":
		f.tone = r.tone()
	}
	var page bytes.Buffer
	styles := customerStyles.of(r.Site)
	err := customerDocument(r, f, styles, body).Render(context.Background(), &page)
	return htmlContent(page.Bytes(), styles.policy(customerScriptHash, ancestors)), err
}

func (r *customerRenderer) link(path string) templ.SafeURL {
	if r.isPreview {
		return "#"
	}
	return templ.SafeURL(r.root + path)
}

// text is a message of the page's catalogue. Values are its placeholders' names and texts in turn.
func (r *customerRenderer) text(id string, values ...string) string {
	return r.lang.Text(id, values...)
}

// local is an instant in the page's zone.
func (r *customerRenderer) local(at fleet.Instant) time.Time { return at.Time().In(r.zone) }

// rangeText gives the date once if both ends have the same.
func (r *customerRenderer) rangeText(start, end fleet.Instant) string {
	until := r.lang.DateTime
	if view.DateOf(start, r.zone).Equal(view.DateOf(end, r.zone)) {
		until = r.lang.Clock
	}
	return r.inZone(start) + " – " + until(r.local(end))
}

func componentPath(c *customer.Component) string { return "components/" + url.PathEscape(c.Name) }

func incidentPath(i customer.Incident) string { return "incidents/" + url.PathEscape(i.ID) }
