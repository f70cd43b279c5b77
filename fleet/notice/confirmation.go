package notice

import (
	"fmt"

	"ajar/fleet"
)

// Confirmation asks whoever owns an address whether they want the page's mail. Its link is added when it is sent.
func Confirmation(site fleet.Site, token string, now fleet.Instant) fleet.Event {
	return fleet.NewEvent(fleet.Notice, now, fleet.EventData{
		Summary: "Confirm your subscription",
		Notes: []string{fmt.Sprintf("Somebody asked for %s to mail this address when there is an incident. "+
			"To agree, open the link below within a day. If it was not you, do nothing.", site.Title)},
	}, 0, token)
}

// IsConfirmation reports whether a notice is about no fleet and no incident, as only a Confirmation is.
func IsConfirmation(notice fleet.Event) bool {
	return notice.Data.Fleet == "" && notice.Data.Incident == ""
}
