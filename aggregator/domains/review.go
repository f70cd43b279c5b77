package domains

import (
	"fmt"
	"slices"
	"time"

	"ajar/fleet"
	"ajar/store"
)

var reminders = [...]time.Duration{14 * fleet.Day, 7 * fleet.Day, 3 * fleet.Day, fleet.Day}

// trustedFor is how long a date that the registry no longer confirms may still raise an alarm.
const trustedFor = 30 * fleet.Day

func left(l store.Lookup, now fleet.Instant) time.Duration { return l.Expires.Time().Sub(now.Time()) }

// worsening are the statuses in the order in which each is news, after the last reminder.
var worsening = []fleet.DomainStatus{
	fleet.AutoRenewed, fleet.ClientHold, fleet.ServerHold, fleet.PendingRestore, fleet.Redemption, fleet.PendingDelete,
}

func remindersDue(l store.Lookup, now fleet.Instant) (due int) {
	if l.Status != "" {
		return statusReminder(l.Status)
	}
	for _, reminder := range reminders {
		if left(l, now) <= reminder {
			due++
		}
	}
	return due
}

func statusReminder(status fleet.DomainStatus) int {
	return len(reminders) + 1 + slices.Index(worsening, status)
}

// review compares what is known with what each organisation was last told.
func (k *knowledge) review(changes *store.DomainChanges, now fleet.Instant) {
	for key, w := range k.warnings {
		if l := k.lookups[key.Domain]; k.users[key] == nil || !l.Expiring(now) {
			delete(k.warnings, key)
			changes.Cleared = append(changes.Cleared, key)
			k.announce(changes, w, fleet.DomainRenewed, k.describeEnd(w, l, now), now)
		}
	}
	for key, fleets := range k.users {
		l := k.lookups[key.Domain]
		if !l.Expiring(now) || now > l.Confirmed.Add(trustedFor) {
			continue
		}
		due := remindersDue(l, now)
		w, standing := k.warnings[key]
		if standing && due == w.Reminded {
			continue
		}
		if !standing {
			w = store.DomainWarning{OrgDomain: key, Since: now}
		}
		// A date that moves a little further off only brings the reminders back.
		news := !standing || due > w.Reminded
		w.Reminded = due
		w.Fleets = slices.Compact(slices.Sorted(slices.Values(slices.Concat(w.Fleets, fleets))))
		k.warnings[key] = w
		changes.Warned = append(changes.Warned, w)
		if news {
			k.announce(changes, w, fleet.DomainExpiring, describeExpiry(l, fleets, now), now)
		}
	}
}

// announce raises one alert for the organisation, to the destinations that any of the warning's fleets has.
func (k *knowledge) announce(changes *store.DomainChanges, w store.DomainWarning, kind fleet.EventType, data fleet.EventData, now fleet.Instant) {
	destinations, exists := k.destinations[w.Org]
	if !exists {
		return
	}
	data.Domain, data.Subjects, data.Since = w.Domain, []string{"domain:" + w.Domain}, w.Since.Time()
	alert := store.Alert{Org: w.Org, Event: fleet.NewEvent(kind, now, data, 0, fmt.Sprint(w.Org, w.Reminded, data.Expires.Unix()))}
	for _, to := range destinations {
		if slices.ContainsFunc(w.Fleets, func(name string) bool { return to.Wants(fleet.Event{Type: kind, Data: fleet.EventData{Fleet: name}}) }) {
			alert.Destinations = append(alert.Destinations, to.Key())
		}
	}
	changes.Alerts = append(changes.Alerts, alert)
}
