package view

import (
	"ajar/fleet"
	"ajar/fleet/snapshot"
)

// CertificateTone is Degraded under the fleet's warning threshold, and Down once expired or revoked.
func CertificateTone(page *snapshot.Page, f *snapshot.FleetStatus, c fleet.Certificate) Tone {
	switch {
	case c.Left(page.At) < 0, c.Revoked != 0:
		return Down
	case f.Config.CertWarning.Expiring(c, page.At):
		return Degraded
	}
	return Up
}

// CertificateLeft is the time that a certificate has left, in a few words.
func CertificateLeft(page *snapshot.Page, c fleet.Certificate) string {
	switch days := c.DaysLeft(page.At); {
	case c.Revoked != 0:
		return "revoked"
	case days < 0:
		return "expired"
	case days == 0:
		return "under a day left"
	default:
		return fleet.Count(days, "day") + " left"
	}
}
