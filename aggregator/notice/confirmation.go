package notice

import "ajar/fleet"

// IsConfirmation reports whether a notice is about no fleet and no incident, as only a Confirmation is.
func IsConfirmation(notice fleet.Event) bool {
	return notice.Data.Fleet == "" && notice.Data.Incident == ""
}

// ConfirmURL is the link that starts a subscription.
func ConfirmURL(site fleet.Site, token string) string {
	return site.URL + "subscription/" + token + "/confirm"
}
