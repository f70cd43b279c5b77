package watch

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"ajar/fleet"
)

// Expiring is a certificate that has been announced and not yet renewed.
type Expiring struct {
	// Key is the leaf's fingerprint or, for one that is short-lived, its names,
	// so that its successors keep the one alert standing.
	Key         string            `cbor:"1,keyasint"`
	Certificate fleet.Certificate `cbor:"2,keyasint"`
	Since       fleet.Instant     `cbor:"3,keyasint"`
	Servers     []Server          `cbor:"4,keyasint"`
	// Reminded is how many of the reminders were due when it was last announced.
	Reminded int `cbor:"5,keyasint,omitempty"`
}

// Server is a service that was seen with an expiring certificate.
type Server struct {
	fleet.Service `cbor:"1,keyasint"`
	// Others counts the rounds since then in which it served only other certificates.
	Others int `cbor:"2,keyasint,omitempty"`
}

// renewalRounds outlasts a load balancer that still has the old certificate on some backend.
const renewalRounds = 10

var reminders = [...]time.Duration{14 * fleet.Day, 7 * fleet.Day, 3 * fleet.Day, fleet.Day, 0}

func (w *Watch) watchCertificates(start fleet.Instant, v *fleet.Verdict) {
	threshold := w.Revision.Fleet.CertWarning
	// Sightings come soonest first, so a standing alert follows the soonest of its leaves.
	keys := make([]string, len(v.Certificates))
	var announced []string
	for i, sighting := range v.Certificates {
		c := sighting.Certificate
		if !threshold.Expiring(c, w.Now) {
			continue
		}
		keys[i] = certificateKey(threshold, c)
		at := slices.IndexFunc(w.State.Certificates, func(e Expiring) bool { return e.Key == keys[i] })
		if at < 0 {
			w.State.Certificates = append(w.State.Certificates, Expiring{Key: keys[i], Certificate: c, Since: start})
			announced = append(announced, keys[i])
		} else if slices.Index(keys, keys[i]) == i {
			w.State.Certificates[at].Certificate = c
		}
	}
	kept := w.State.Certificates[:0]
	for _, e := range w.State.Certificates {
		if e.follow(v, keys); len(e.Servers) == 0 && !slices.Contains(keys, e.Key) {
			w.announceRenewal(e, start, v)
			continue
		}
		due := remindersDue(threshold, e.Certificate, w.Now)
		switch {
		case slices.Contains(announced, e.Key) || due > e.Reminded && len(e.hosts()) > 0:
			e.Reminded = due
			w.announceExpiry(e)
		case due < e.Reminded && e.Key != e.Certificate.Fingerprint:
			e.Reminded = due // a short-lived certificate has been replaced
		}
		kept = append(kept, e)
	}
	w.State.Certificates = kept
}

func certificateKey(threshold fleet.CertWarning, c fleet.Certificate) string {
	if threshold.ShortLived(c) && len(c.Names) > 0 {
		return strings.Join(slices.Sorted(slices.Values(c.Names)), ",")
	}
	return c.Fingerprint
}

// remindersDue counts the reminders that have come due. A short-lived certificate passes
// most of them before its renewal is even due, so it gets only those of its last quarter.
func remindersDue(threshold fleet.CertWarning, c fleet.Certificate, now fleet.Instant) int {
	due := 0
	for _, reminder := range reminders {
		if c.Left(now) < reminder && (!threshold.ShortLived(c) || reminder <= c.Lifetime()/4) {
			due++
		}
	}
	return due
}

// follow updates which services still serve the certificate. Keys are those of the
// verdict's certificates. A service that served nothing is dark, and has not renewed.
func (e *Expiring) follow(v *fleet.Verdict, keys []string) {
	type served struct{ this, other bool }
	services := map[fleet.Service]served{}
	unlisted := map[string]bool{} // endpoints whose hosts could not be looked up
	for i := range v.Doors {
		d := &v.Doors[i]
		service := d.Door.Service()
		s := services[service]
		for _, index := range d.Certificates {
			s.this, s.other = s.this || keys[index] == e.Key, s.other || keys[index] != e.Key
		}
		if s.this && !slices.ContainsFunc(e.Servers, func(known Server) bool { return known.Service == service }) {
			e.Servers = append(e.Servers, Server{Service: service})
		}
		services[service] = s
		unlisted[service.Endpoint] = unlisted[service.Endpoint] || d.Door.Family == fleet.AnyFamily
	}
	for i := range e.Servers {
		server := &e.Servers[i]
		switch s, present := services[server.Service]; {
		case s.this:
			server.Others = 0
		case s.other:
			server.Others++
		case !present && !unlisted[server.Endpoint]:
			server.Others = renewalRounds // it has left the fleet
		}
	}
	e.Servers = slices.DeleteFunc(e.Servers, func(s Server) bool { return s.Others >= renewalRounds })
}

// hosts lists those whose last word was this certificate.
func (e *Expiring) hosts() []string {
	var hosts []string
	for _, server := range e.Servers {
		if server.Others == 0 && !slices.Contains(hosts, server.Host) {
			hosts = append(hosts, server.Host)
		}
	}
	return hosts
}

func (w *Watch) describeCertificate(e Expiring) fleet.EventData {
	status := fleet.Sighting{Certificate: e.Certificate, Hosts: e.hosts()}.Describe(w.Now)
	return fleet.EventData{Subjects: []string{"certificate:" + e.Key}, Since: e.Since.Time(), Hosts: e.hosts(), Certificate: &status}
}

func (w *Watch) announceExpiry(e Expiring) {
	c, data := e.Certificate, w.describeCertificate(e)
	data.Summary = fmt.Sprintf("%s: the certificate for %s %s.", w.Revision.Fleet.Title, c.Subject(), c.Expiry(w.Now))
	data.Notes = []string{fmt.Sprintf("Issued by %s, valid until %s, and served by %s.", c.Issuer, fleet.Clock(c.NotAfter.Time()), fleet.List(data.Hosts))}
	if w.Revision.Fleet.CertWarning.ShortLived(c) {
		data.Notes = append(data.Notes, fmt.Sprintf("It lives only %s, less than cert_warning, so this alert stands across renewals. "+
			"Set `cert_warning: 25%%` to hear only when a renewal is overdue.", fleet.Lasting(c.Lifetime().Round(time.Hour))))
	}
	w.emit(fleet.CertExpiring, data, fmt.Sprint(c.Fingerprint, e.Reminded))
}

func (w *Watch) announceRenewal(e Expiring, start fleet.Instant, v *fleet.Verdict) {
	data := w.describeCertificate(e)
	data.Until = start.Time()
	outcome := "has been replaced everywhere"
	if slices.ContainsFunc(v.Certificates, func(s fleet.Sighting) bool { return s.Fingerprint == e.Certificate.Fingerprint }) {
		outcome = "is no longer under cert_warning"
	}
	data.Summary = fmt.Sprintf("%s: the expiring certificate for %s %s.", w.Revision.Fleet.Title, e.Certificate.Subject(), outcome)
	w.emit(fleet.CertRenewed, data, "")
}
