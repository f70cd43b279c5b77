package statuspage

import (
	"slices"

	"ajar/web/respcache"
)

// customerRoutes are all that a page with components serves. If the doors' view has a path of the same shape,
// the two share one handler, whatever their parameters' names.
func customerRoutes() []route {
	pages := []route{
		{path: "", forCustomers: (*customerRenderer).home},
		{path: "components/:component", forCustomers: (*customerRenderer).componentPage},
		{path: "incidents", forCustomers: (*customerRenderer).history},
		{path: "incidents/:id", forCustomers: (*customerRenderer).incidentPage},
		{path: "subscribe", forCustomers: (*customerRenderer).subscribePage, absolute: true},
		{path: "embed", forCustomers: (*customerRenderer).embedPage, absolute: true},
		{path: "widget", forCustomers: (*customerRenderer).widget},
		{path: "banner.js", forCustomers: (*customerRenderer).bannerScript, data: true},
		{path: "banner.json", forCustomers: (*customerRenderer).bannerJSON, data: true},
		{path: "logo", forCustomers: (*customerRenderer).logo, data: true},
		{path: "favicon", forCustomers: (*customerRenderer).favicon, data: true},
	}
	return slices.Concat(pages, customerReportRoutes(), customerFeedRoutes(), customerBadgeRoutes())
}

func (r *customerRenderer) logo() (respcache.Content, error) { return image(r.Site.Logo) }

func (r *customerRenderer) favicon() (respcache.Content, error) { return image(r.Site.Favicon) }
