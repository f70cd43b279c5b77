package domains

import (
	"fmt"
	"slices"
	"time"

	"ajar/fleet"
	"ajar/internal/xslices"
	"ajar/store"
)

var reminders = [...]time.Duration{14 * fleet.Day, 7 * fleet.Day, 3 * fleet.Day, fleet.Day}

// trustedFor is how long a date that the registry no longer confirms may still raise an alarm.
const trustedFor = 30 * fleet.Day

func timeLeft(l store.Lookup, now fleet.Instant) time.Duration {
	return l.Expires.Time().Sub(now.Time())
}

// worsening are the statuses in the order in which each is news, after the last reminder.
var worsening = []fleet.DomainStatus{
	fleet.AutoRenewed, fleet.ClientHold, fleet.ServerHold, fleet.PendingRestore, fleet.Redemption, fleet.PendingDelete,
}

func remindersDue(l store.Lookup, now fleet.Instant) (due int) {
	if l.Status != "" {
		return statusReminder(l.Status)
	}
	for _, reminder := range reminders {
		if timeLeft(l, now) <= reminder {
			due++
		}
	}
	return due
}

func statusReminder(status fleet.DomainStatus) int {
	return len(reminders) + 1 + slices.Index(worsening, status)
}

// review compares what is known with what each organisation was last told.
func (st *state) review(changes *store.DomainChanges, now fleet.Instant) {
	for key, w := range st.warnings {
		if l := st.lookups[key.Domain]; st.users[key] == nil || !l.Expiring(now) {
			delete(st.warnings, key)
			changes.Cleared = append(changes.Cleared, key)
			st.announce(changes, w, fleet.DomainRenewed, st.describeEnd(w, l, now), now)
		}
	}
	for key, fleets := range st.users {
		l := st.lookups[key.Domain]
		if !l.Expiring(now) || now > l.Confirmed.Add(trustedFor) {
			continue
		}
		due := remindersDue(l, now)
		w, standing := st.warnings[key]
		if standing && due == w.Reminded {
			continue
		}
		if !standing {
			w = store.DomainWarning{OrgDomain: key, Since: now}
		}
		// A date that moves a little further off only brings the reminders back.
		news := !standing || due > w.Reminded
		w.Reminded = due
		w.Fleets = xslices.Set(slices.Concat(w.Fleets, fleets))
		st.warnings[key] = w
		changes.Warned = append(changes.Warned, w)
		if news {
			st.announce(changes, w, fleet.DomainExpiring, describeExpiry(l, fleets, now), now)
		}
	}
}

// announce raises one alert for the organisation, to the destinations that any of the warning's fleets has.
func (st *state) announce(
	changes *store.DomainChanges, w store.DomainWarning, kind fleet.EventType, data fleet.EventData, now fleet.Instant,
) {
	destinations, exists := st.destinations[w.Org]
	if !exists {
		return
	}
	data.Domain = w.Domain
	data.Subjects = []string{"domain:" + w.Domain}
	data.Since = w.Since.Time()
	reminder := fmt.Sprint(w.Org, w.Reminded, data.Expires.Unix())
	alert := store.Alert{Org: w.Org, Event: fleet.NewEvent(kind, now, data, 0, reminder)}
	for _, to := range destinations {
		wanted := func(name string) bool {
			return to.Wants(fleet.Event{Type: kind, Data: fleet.EventData{Fleet: name}})
		}
		if slices.ContainsFunc(w.Fleets, wanted) {
			alert.Destinations = append(alert.Destinations, to.Key())
		}
	}
	changes.Alerts = append(changes.Alerts, alert)
}
