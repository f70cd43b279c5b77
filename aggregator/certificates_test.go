package aggregator_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"ajar/fleet"
	ft "ajar/test/fleettest"
)

func (r *rig) certificate(fingerprint string, left, lifetime time.Duration) fleet.Certificate {
	return fleet.Certificate{
		Fingerprint: fingerprint,
		Names:       []string{"*.alpha.test"},
		NotBefore:   r.now.Add(left - lifetime),
		NotAfter:    r.now.Add(left),
	}
}

// serving has hosts a, b and c serve those certificates over HTTPS, and a long-lived one for mail.
func (r *rig) serving(a, b, c fleet.Certificate, faults ...ft.Fault) *fleet.Findings {
	findings := r.sees(faults...)
	findings.Certificates = []fleet.Certificate{a, b, c, {Fingerprint: "mail", NotAfter: 253_402_300_799_000}}
	for i := range findings.Doors {
		switch d := &findings.Doors[i]; {
		case d.State != fleet.Open:
		case d.Door.Protocol == fleet.SMTP:
			d.Certificates = []int{3}
		default:
			d.Certificates = []int{int(d.Door.Host[0] - 'a')}
		}
	}
	return findings
}

const ninety = 90 * fleet.Day

func TestACertificateIsAnnouncedOnceAndThenAtEachReminder(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	c := r.certificate("old", 21*fleet.Day+12*time.Hour, ninety)
	var days []int
	for range 23 {
		r.roundsOf(2, r.serving(c, c, c))
		r.skip(fleet.Day)
	}
	for _, event := range r.expect(strings.TrimSpace(strings.Repeat("cert.expiring ", 6))) {
		days = append(days, event.Data.Certificate.DaysLeft)
	}
	equal(t, "days left at each alert", fmt.Sprint(days), "[20 13 6 2 0 -1]")
}

func TestOneRegionsSightingIsEnough(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3, trio())
	soon := r.certificate("soon", 12*time.Hour, ninety)
	fine := r.certificate("fine", 60*fleet.Day, ninety)
	r.roundsOf(1, r.serving(fine, soon, fine), r.serving(fine, fine, fine))
	data := r.expect("cert.expiring")[0].Data
	equal(t, "summary and hosts", data.Summary+" "+fleet.List(data.Hosts),
		"trio: the certificate for *.alpha.test expires in less than a day. b")
}

func TestAWildcardIsRenewedWithItsLastHost(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	old := r.certificate("old", 20*fleet.Day, ninety)
	renewed := r.certificate("new", 89*fleet.Day, ninety)
	r.roundsOf(2, r.serving(old, old, old))
	equal(t, "hosts", fleet.List(r.expect("cert.expiring")[0].Data.Hosts), "a, b and c")
	r.roundsOf(12, r.serving(renewed, renewed, old))
	r.expect("")
	// Its mail server's certificate says nothing of a web server that is dark.
	r.roundsOf(12, r.serving(renewed, renewed, renewed, ft.Closed("c", "https")))
	r.expect("door.closed")
	r.roundsOf(9, r.serving(renewed, renewed, renewed))
	r.expect("door.open")
	r.roundsOf(1, r.serving(renewed, renewed, renewed))
	r.expect("cert.renewed")
}

func TestCertificatesThatAlternateAlertOnceEach(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	one := r.certificate("one", 10*fleet.Day, ninety)
	two := r.certificate("two", 11*fleet.Day, ninety)
	for range 12 {
		r.roundsOf(1, r.serving(one, one, one))
		r.roundsOf(2, r.serving(two, two, two))
	}
	r.expect("cert.expiring cert.expiring")
}

func TestSixDayCertificates(t *testing.T) {
	t.Parallel()
	const lifetime = 160 * time.Hour
	renewOnTime := func(r *rig) (c fleet.Certificate) {
		for i := range 3 {
			c = r.certificate(fmt.Sprint(i), lifetime, lifetime)
			for range 4 {
				r.roundsOf(4, r.serving(c, c, c))
				r.skip(lifetime / 8)
			}
		}
		return c
	}
	t.Run("keep one standing alert by default", func(t *testing.T) {
		r := newRig(t, 1, trio())
		c := renewOnTime(r)
		equal(t, "it points to the mend",
			strings.Contains(fmt.Sprint(r.expect("cert.expiring")[0].Data.Notes), "cert_warning: 25%"), true)
		r.skip(60 * time.Hour)
		r.roundsOf(2, r.serving(c, c, c))
		missed := r.expect("cert.expiring")[0]
		equal(t, "days left when a renewal is missed", missed.Data.Certificate.DaysLeft, 0)
		equal(t, "it pages nobody", missed.Early(), false)
		next := r.certificate("next", lifetime, lifetime)
		r.roundsOf(30, r.serving(next, next, next))
		equal(t, "the page has ended, and the notice stands", r.expect("cert.renewed cert.expiring")[1].Early(), true)
	})
	t.Run("raise none with a share", func(t *testing.T) {
		f := trio()
		f.CertWarning = fleet.CertWarning{Percent: 25}
		r := newRig(t, 1, f)
		renewOnTime(r)
		r.expect("")
	})
}

func TestADarkHostsCertificateStaysOnThePage(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	shown := func() (list []string) {
		for _, s := range r.shown().Verdict.Certificates {
			list = append(list, s.Fingerprint+" "+strings.Join(s.Hosts, ""))
		}
		return list
	}
	old := r.certificate("old", 30*fleet.Day, ninety)
	renewed := r.certificate("new", 89*fleet.Day, ninety)
	r.roundsOf(1, r.serving(old, old, old))
	r.roundsOf(1, r.serving(renewed, renewed, renewed, ft.Closed("c", "https")))
	r.restart()
	r.roundsOf(2, r.serving(renewed, renewed, renewed, ft.Closed()))
	equal(t, "certificates while all is dark", fmt.Sprint(shown()), "[old c new ab mail abc]")
	r.roundsOf(1, r.serving(renewed, renewed, renewed))
	equal(t, "certificates afterwards", fmt.Sprint(shown()), "[new abc mail abc]")
}

func TestAShortLivedCertificateWithNoNameCanBeReplaced(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	nameless := r.certificate("nameless", fleet.Day, 2*fleet.Day)
	next := r.certificate("next", ninety, ninety)
	nameless.Names = nil
	r.roundsOf(2, r.serving(nameless, nameless, nameless))
	r.roundsOf(12, r.serving(next, next, next))
	r.expect("cert.expiring cert.renewed")
}

func TestARenewalThatIsOnTimePagesOnlyOnceItIsOverdue(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	c := r.certificate("64 days", 21*fleet.Day+8*time.Hour, 64*fleet.Day)
	for range 9 {
		r.roundsOf(2, r.serving(c, c, c))
		r.skip(fleet.Day)
	}
	var said []string
	for _, event := range r.expect("cert.expiring cert.expiring cert.expiring") {
		said = append(said, fmt.Sprint(event.Data.Certificate.DaysLeft, " ", event.Data.Certificate.Renewal))
	}
	equal(t, "alerts", fmt.Sprint(said), "[20 on_time 15 overdue 13 overdue]")
}

func TestARevokedCertificateAlertsUntilItIsReplaced(t *testing.T) {
	t.Parallel()
	r := newRig(t, 2, trio())
	sound := r.certificate("old", 60*fleet.Day, ninety)
	revoked := sound
	revoked.Revoked = r.now
	r.roundsOf(2, r.serving(sound, sound, sound), r.serving(revoked, revoked, revoked))
	equal(t, "summary", r.expect("cert.revoked")[0].Data.Summary,
		"trio: the certificate for *.alpha.test has been revoked.")
	t.Log("probers that have restarted, and cannot read the list, end nothing")
	r.restart()
	r.roundsOf(15, r.serving(sound, sound, sound))
	r.expect("")
	renewed := r.certificate("new", ninety, ninety)
	r.roundsOf(10, r.serving(renewed, renewed, renewed))
	end := r.expect("cert.renewed")[0]
	equal(t, "a destination for revocations hears of it",
		fleet.Destination{Events: []string{"cert.revoked"}}.Wants(end), true)
}

func TestARevocationDoesNotHideAnExpiryFromThoseWhoAskedForIt(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	c := r.certificate("old", 2*fleet.Day, ninety)
	c.Revoked = r.now
	r.roundsOf(2, r.serving(c, c, c))
	only := r.expect("cert.revoked")[0]
	equal(t, "a destination for expiries hears of it",
		fleet.Destination{Events: []string{"cert.expiring"}}.Wants(only), true)
}

func TestAnExpiringCertificateThatIsRevokedAlertsAgain(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	c := r.certificate("old", 20*fleet.Day, ninety)
	r.roundsOf(2, r.serving(c, c, c))
	c.Revoked = r.now
	r.roundsOf(2, r.serving(c, c, c))
	r.expect("cert.expiring cert.revoked")
}
