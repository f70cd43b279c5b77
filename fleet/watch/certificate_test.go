package watch_test

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/test/fleettest"
)

// The indexes of the first certificates that a scenario issues.
const (
	first = iota
	second
	third
)

// issue makes a certificate that is valid between two times. They are named c0, c1 and so on.
func issue(from, to float64) step {
	return func(r *rig) {
		r.certificates = append(r.certificates, fleet.Certificate{
			Fingerprint: "c" + strconv.Itoa(len(r.certificates)), Names: []string{"shop.test"}, Issuer: "R11",
			NotBefore: r.at(from), NotAfter: r.at(to),
		})
	}
}

// listRevoked says whether the regions find a certificate on its issuer's list from now on.
func listRevoked(index int, listed bool) step {
	return func(r *rig) {
		r.certificates = slices.Clone(r.certificates)
		r.certificates[index].Revoked = 0
		if listed {
			r.certificates[index].Revoked = r.now
		}
	}
}

// serves has the open HTTPS doors that match the words serve a certificate.
func serves(index int, words ...string) fleettest.Fault {
	return func(r *fleet.DoorResult) {
		if r.State == fleet.Open && r.Door.Protocol == fleet.HTTPS && fleettest.Matches(r.Door, words...) {
			r.Certificates = []int{index}
		}
	}
}

func warnAt(warning fleet.CertWarning) step {
	return edit(func(f *fleet.Fleet) { f.CertWarning = warning })
}

// A round is a day, and cert_warning is 21 of them.
func TestCertificates(t *testing.T) {
	mailServesFirst := fleettest.Set(fleet.DoorResult{State: fleet.Open, Certificates: []int{first}}, "smtp")
	hostUnknown := func(r *fleet.DoorResult) {
		if r.Door.Family == fleet.AnyFamily {
			r.Door.Host = "shop.test"
		}
	}
	runScenarios(t, fleet.Day, []scenario{{
		name:  "one with time left raises nothing",
		steps: steps(issue(-30, 60), rounds(10, serves(first))),
	}, {
		name:  "reminders come at 14, 7, 3 and 1 days, and at expiry",
		steps: steps(issue(-67, 23), rounds(30, serves(first))),
		events: lines(
			"2: cert.expiring certificate:c0 2.. overdue 20d [a b c]",
			"9: cert.expiring certificate:c0 2.. overdue 13d [a b c]",
			"16: cert.expiring certificate:c0 2.. overdue 6d [a b c]",
			"20: cert.expiring certificate:c0 2.. overdue 2d [a b c]",
			"22: cert.expiring certificate:c0 2.. overdue 0d [a b c]",
			"23: cert.expiring certificate:c0 2.. overdue -1d [a b c]",
		),
	}, {
		name:  "reminders that were missed are one",
		steps: steps(issue(-70, 20), rounds(1, serves(first)), stopped(17), rounds(1, serves(first))),
		events: lines(
			"0: cert.expiring certificate:c0 0.. overdue 19d [a b c]",
			"18: cert.expiring certificate:c0 0.. overdue 1d [a b c]",
		),
	}, {
		name:  "one that is on time is sent again when it becomes overdue",
		steps: steps(issue(-44, 20), rounds(6, serves(first))),
		events: lines(
			"0: cert.expiring certificate:c0 0.. on_time 19d [a b c]",
			"4: cert.expiring certificate:c0 0.. overdue 15d [a b c]",
		),
	}, {
		name:   "at 25% only an overdue one is heard of",
		steps:  steps(warnAt(fleet.CertWarning{Percent: 25}), issue(-44, 20), rounds(6, serves(first))),
		events: lines("4: cert.expiring certificate:c0 4.. overdue 15d [a b c]"),
	}, {
		name:   "one region's sighting is enough, and names the host",
		steps:  steps(issue(-70, 20), split(2, views{"aws": {serves(first, "b")}, "gcp": fine, "ovh": fine})),
		events: lines("0: cert.expiring certificate:c0 0.. overdue 19d [b]"),
	}, {
		name:  "each leaf has its own alert",
		steps: steps(issue(-70, 20), issue(-70, 19), rounds(2, serves(first, "a"), serves(second, "b"))),
		events: lines(
			"0: cert.expiring certificate:c1 0.. overdue 18d [b]",
			"0: cert.expiring certificate:c0 0.. overdue 19d [a]",
		),
	}, {
		name:  "it is renewed after ten rounds of others, with no reminder meanwhile",
		steps: steps(issue(-70, 20), issue(0, 90), rounds(1, serves(first)), rounds(12, serves(second))),
		events: lines(
			"0: cert.expiring certificate:c0 0.. overdue 19d [a b c]",
			"10: cert.renewed certificate:c0 0..10",
		),
	}, {
		name: "a backend that still has it starts the ten again",
		steps: steps(
			issue(-70, 13), issue(0, 90), rounds(1, serves(first)), rounds(2, serves(second)),
			rounds(1, serves(second), serves(first, "a", "IPv6")), rounds(10, serves(second)),
		),
		events: lines(
			"0: cert.expiring certificate:c0 0.. overdue 12d [a b c]",
			"13: cert.renewed certificate:c0 0..13",
		),
	}, {
		name: "a dark host has not renewed, and is reminded of",
		steps: steps(
			issue(-70, 20), issue(0, 90), rounds(1, serves(first)), rounds(12, blind("c"), serves(second)),
		),
		events: lines(
			"0: cert.expiring certificate:c0 0.. overdue 19d [a b c]",
			"6: cert.expiring certificate:c0 0.. overdue 13d [c]",
		),
	}, {
		name:  "a host that has left the fleet has",
		steps: steps(issue(-70, 20), rounds(1, serves(first, "c")), hosts("a", "b"), rounds(1)),
		events: lines(
			"0: cert.expiring certificate:c0 0.. overdue 19d [c]",
			"1: cert.renewed certificate:c0 0..1",
		),
	}, {
		name:   "a mail server has not left while its exchangers cannot be looked up",
		steps:  steps(issue(-70, 20), rounds(1, mailServesFirst), rounds(2, unresolved("smtp"), hostUnknown)),
		events: lines("0: cert.expiring certificate:c0 0.. overdue 19d [a b c]"),
	}, {
		name: "a lower cert_warning ends it",
		steps: steps(
			issue(-70, 20), rounds(1, serves(first)), warnAt(fleet.CertWarning{Before: fleet.Day}),
			rounds(10, serves(first)),
		),
		events: lines(
			"0: cert.expiring certificate:c0 0.. overdue 19d [a b c]",
			"10: cert.renewed certificate:c0 0..10",
		),
	}, {
		name: "a revoked one alerts whatever time it has left",
		steps: steps(
			issue(0, 90), issue(0, 90), listRevoked(first, true), rounds(3, serves(first)),
			rounds(10, serves(second)),
		),
		events: lines(
			"0: cert.revoked certificate:c0 0.. on_time 89d [a b c]",
			"12: cert.renewed certificate:c0 0..12",
		),
	}, {
		name: "an expiring one that is revoked alerts again, and has one ending",
		steps: steps(
			issue(-70, 20), issue(0, 90), rounds(1, serves(first)), listRevoked(first, true),
			rounds(1, serves(first)), rounds(10, serves(second)),
		),
		events: lines(
			"0: cert.expiring certificate:c0 0.. overdue 19d [a b c]",
			"1: cert.revoked certificate:c0 0.. overdue 18d [a b c]",
			"11: cert.renewed certificate:c0 0..11",
		),
	}, {
		name: "probers that have yet to read the issuer's list do not end it",
		steps: steps(
			issue(0, 90), listRevoked(first, true), rounds(1, serves(first)), listRevoked(first, false),
			rounds(12, serves(first)),
		),
		events: lines("0: cert.revoked certificate:c0 0.. on_time 89d [a b c]"),
	}, {
		name:  "removal ends it",
		steps: steps(issue(-70, 20), rounds(1, serves(first)), retire(fleet.EndRemoved)),
		events: lines(
			"0: cert.expiring certificate:c0 0.. overdue 19d [a b c]",
			"1: cert.renewed certificate:c0 0..1 removed",
		),
	}})
}

// The certificates live six days, which are 24 rounds.
func TestCertificatesThatLiveLessThanCertWarning(t *testing.T) {
	runScenarios(t, 6*time.Hour, []scenario{{
		name: "one notice stands across renewals",
		steps: steps(
			issue(0, 24), issue(12, 36), issue(24, 48), rounds(12, serves(first)), rounds(12, serves(second)),
			rounds(12, serves(third)),
		),
		events: lines("0: cert.expiring certificate:shop.test 0.. on_time 5d [a b c]"),
	}, {
		name:  "an overdue one pages, and a renewal ends the page",
		steps: steps(issue(0, 24), issue(19, 43), rounds(19, serves(first)), rounds(12, serves(second))),
		events: lines(
			"0: cert.expiring certificate:shop.test 0.. on_time 5d [a b c]",
			"18: cert.expiring certificate:shop.test 0.. overdue 1d [a b c]",
			"28: cert.renewed certificate:shop.test 0..28",
			"29: cert.expiring certificate:shop.test 29.. on_time 3d [a b c]",
		),
	}, {
		name:  "a successor that is late too gets its own reminders",
		steps: steps(issue(0, 24), issue(4, 28), rounds(21, serves(first)), rounds(4, serves(second))),
		events: lines(
			"0: cert.expiring certificate:shop.test 0.. on_time 5d [a b c]",
			"18: cert.expiring certificate:shop.test 0.. overdue 1d [a b c]",
			"20: cert.expiring certificate:shop.test 0.. overdue 0d [a b c]",
			"24: cert.expiring certificate:shop.test 0.. overdue 0d [a b c]",
		),
	}, {
		name: "a host that is left behind with the old one pages",
		steps: steps(
			issue(0, 24), issue(12, 36), rounds(12, serves(first)),
			rounds(7, serves(second), serves(first, "c")),
		),
		events: lines(
			"0: cert.expiring certificate:shop.test 0.. on_time 5d [a b c]",
			"18: cert.expiring certificate:shop.test 0.. overdue 1d [c]",
		),
	}})
}
