package domains

import (
	"cmp"

	"ajar/certwatch"
	"ajar/fleet"
	"ajar/store"
)

// autoRenewGrace is how long a registrar can take back a registry's automatic renewal (RFC 3915).
// The gTLDs allow 45 days.
const autoRenewGrace = 46 * fleet.Day

// mergeRecord adds a registry's answer to what is known. One that says nothing takes nothing away.
func mergeRecord(l store.Lookup, found certwatch.Record, now fleet.Instant) store.Lookup {
	l.Registrar = cmp.Or(found.Registrar, l.Registrar)
	if found.Expires == 0 && found.RegistrarExpires == 0 && !found.HasStatus {
		return l
	}
	if found.Expires != 0 || found.RegistrarExpires != 0 || found.Status != "" {
		l.Confirmed = now
	}
	l.Created = cmp.Or(found.Created, l.Created)
	l.RegistrarExpires = registrarDate(l, found, now)
	l.RegistryExpires = cmp.Or(found.Expires, l.RegistryExpires)
	l.Expires, l.Status = paidUntil(l, found.Status, now)
	return l
}

// registrarDate stands in for a registrar that should have given a date, and did not.
func registrarDate(before store.Lookup, found certwatch.Record, now fleet.Instant) fleet.Instant {
	switch {
	case found.RegistrarExpires != 0 || !found.Referred:
		return found.RegistrarExpires
	case found.Expires <= before.RegistryExpires:
		return before.RegistrarExpires
	case before.Expires <= now.Add(fleet.Day):
		// The date moved just as it ran out, which a registry does unasked.
		return before.Expires
	}
	return 0
}

// paidUntil works out until when a domain is paid for, and what is wrong with it.
func paidUntil(l store.Lookup, status fleet.DomainStatus, now fleet.Instant) (fleet.Instant, fleet.DomainStatus) {
	registry := l.RegistryExpires
	registrar := l.RegistrarExpires
	if status == "" && registry != 0 && registrar.Add(autoRenewGrace) < now {
		registrar = 0 // the renewal is final, so the registrar's record is out of date
	}
	expires := min(cmp.Or(registry, registrar), cmp.Or(registrar, registry))
	extended := registry > now.Add(fleet.DomainWarning)
	switch {
	case status == fleet.AutoRenewed && registrar > now.Add(fleet.DomainWarning):
		return expires, ""
	case status == fleet.AutoRenewed && registrar == 0 && extended:
		return fleet.At(registry.Time().AddDate(-1, 0, 0)), status
	case status == "" && registrar != 0 && registrar <= now && extended:
		// Not every registry shows the status.
		return expires, fleet.AutoRenewed
	}
	return expires, status
}
