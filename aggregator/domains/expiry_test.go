package domains

import (
	"fmt"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/store"
)

// The rig's clock starts on 2027-01-01.
const (
	soon, nextYear = "2027-01-03", "2028-01-03"
	referral       = `"links": [{"rel": "related", "type": "application/rdap+json", "href": "http://HOST/registrar/domain/SHOP.TEST"}], `

	expiring = "all domain.expiring: The registration of shop.test expires in 2 days."
	unpaid   = "all domain.expiring: The registration of shop.test has run out, and may not have been paid for."
	renewed  = "all domain.renewed: The registration of shop.test has been renewed until 2028-01-03."
)

func event(action, date string) string {
	return fmt.Sprintf(`{"eventAction": %q, "eventDate": "%sT00:00:00Z"}`, action, date)
}

func registry(link, statuses, date string) string {
	return fmt.Sprintf(`{%s"status": [%s], "events": [%s]}`, link, statuses, event("expiration", date))
}

func registrar(date string) string {
	return fmt.Sprintf(`{"events": [%s, %s]}`, event("expiration", nextYear), event("registrar expiration", date))
}

// step is what RDAP says after so many days, and the alert that follows.
type step struct {
	days                      int
	registry, registrar, want string
}

func (r *rig) play(steps []step) {
	r.watch(store.Operator, "web shop.test")
	for _, s := range steps {
		r.atRegistry(func() {
			r.replies = map[string]string{"/domain/shop.test": s.registry, "/registrar/domain/SHOP.TEST": s.registrar}
		})
		r.pass(time.Duration(s.days) * fleet.Day)
		r.failOver()
		if s.want == "" {
			r.expect(store.Operator)
		} else {
			r.expect(store.Operator, s.want)
		}
	}
}

func TestOnlyAPaidRenewalEndsTheAlarm(t *testing.T) {
	const active, grace = `"active"`, `"auto renew period"`
	for name, steps := range map[string][]step{
		"the registry shows its grace period, and there is no registrar to ask": {
			{0, registry("", active, soon), "", expiring},
			{3, registry("", grace, nextYear), "", unpaid},
			{44, registry("", grace, nextYear), "", ""},
			{1, registry("", active, nextYear), "", renewed},
		},
		"the registry shows no status, and the registrar is paid late": {
			{0, registry(referral, active, soon), registrar(soon), expiring},
			{3, registry(referral, active, nextYear), registrar(soon), unpaid},
			{5, registry(referral, active, nextYear), "away", ""},
			{1, registry(referral, active, nextYear), registrar(nextYear), renewed},
		},
		"a paid domain in the grace period raises nothing, even with its registrar away": {
			{3, registry(referral, grace, nextYear), registrar(nextYear), ""},
			{2, registry(referral, grace, nextYear), "away", ""},
		},
		"the registrar never answers, so the renewal counts once it is final": {
			{0, registry(referral, active, soon), "away", expiring},
			{3, registry(referral, active, nextYear), "away", unpaid},
			{44, registry(referral, active, nextYear), "away", ""},
			{3, registry(referral, active, nextYear), "away", renewed},
		},
		"an early renewal needs no registrar": {
			{0, registry(referral, active, "2027-01-21"), registrar("2027-01-21"),
				"all domain.expiring: The registration of shop.test expires in 20 days."},
			{1, registry(referral, active, nextYear), "away", renewed},
		},
		"the registry passes on the registrar's date": {
			{0, registrar(soon), "", expiring},
		},
		"a hold is news whatever the date": {
			{0, registry("", `"clientHold"`, nextYear), "",
				"all domain.expiring: The registration of shop.test is suspended by its registrar."},
			{2, `{}`, "", ""},
			{1, registry("", active, nextYear), "",
				"all domain.renewed: The registration of shop.test is in force again until 2028-01-03."},
		},
		"a domain lapses, and a stranger takes it": {
			{3, registry("", grace, nextYear), "", unpaid},
			{1, registry("", `"pending delete", "redemption period"`, nextYear), "",
				"all domain.expiring: The registration of shop.test has been deleted, and can still be restored."},
			{1, registry("", `"pending delete"`, nextYear), "",
				"all domain.expiring: The registration of shop.test is about to be deleted for good."},
			{5, fmt.Sprintf(`{"events": [%s, %s]}`, event("registration", "2027-01-09"),
				event("expiration", "2028-01-09")), "",
				"all domain.renewed: shop.test lapsed, and was registered anew on 2027-01-09. Check that it is still yours."},
		},
	} {
		t.Run(name, func(t *testing.T) { newRig(t).play(steps) })
	}
}

func TestARegistrarAtAPrivateAddressIsNotAsked(t *testing.T) {
	r := newRig(t)
	r.options.AllowNet = nil
	r.failOver()
	r.play([]step{{0, registry(referral, `"active"`, nextYear), registrar(soon), ""}})
	r.wasAsked("shop.test")
}
