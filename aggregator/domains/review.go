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

func remindersDue(left time.Duration) (due int) {
	for _, reminder := range reminders {
		if left <= reminder {
			due++
		}
	}
	return due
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
		due := remindersDue(left(l, now))
		w, standing := k.warnings[key]
		if standing && due == w.Reminded {
			continue
		}
		if !standing {
			w = store.DomainWarning{OrgDomain: key, Since: now}
		}
		// A date that moves a little further off only brings the reminders back.
		news := !standing || due > w.Reminded
		w.Reminded, w.Fleets = due, slices.Compact(slices.Sorted(slices.Values(slices.Concat(w.Fleets, fleets))))
		k.warnings[key], changes.Warned = w, append(changes.Warned, w)
		if news {
			k.announce(changes, w, fleet.DomainExpiring, describeExpiry(l, fleets, now), now)
		}
	}
}

func describeExpiry(l store.Lookup, fleets []string, now fleet.Instant) fleet.EventData {
	when := "expires in " + fleet.Count(int(left(l, now).Round(fleet.Day)/fleet.Day), "day")
	if l.Expires <= now {
		when = "has expired"
	} else if left(l, now) <= fleet.Day {
		when = "expires within a day"
	}
	data := fleet.EventData{Expires: l.Expires.Time(), Summary: fmt.Sprintf("The registration of %s %s.", l.Domain, when), Notes: []string{
		fmt.Sprintf("As of %s, the registry gave %s as its end.", fleet.Clock(l.Confirmed.Time()), fleet.Clock(l.Expires.Time())),
		"It is needed by " + fleet.List(fleets) + ".",
	}}
	if l.Registrar != "" {
		data.Notes = append(data.Notes, "Renew it with its registrar ("+l.Registrar+").")
	}
	return data
}

func (k *knowledge) describeEnd(w store.DomainWarning, l store.Lookup, now fleet.Instant) fleet.EventData {
	if k.users[w.OrgDomain] == nil {
		return fleet.EventData{Until: now.Time(), Summary: "No fleet uses " + w.Domain + " any more, so its registration is no longer watched."}
	}
	return fleet.EventData{Until: now.Time(), Expires: l.Expires.Time(),
		Summary: fmt.Sprintf("The registration of %s has been renewed until %s.", w.Domain, l.Expires.Time().UTC().Format(time.DateOnly))}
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
