package manage

import "ajar/fleet"

// ServedCertificate is a certificate, and one fleet that serves it.
type ServedCertificate struct {
	*fleet.Sighting
	By *FleetDetail
}

// Certificates lists what each fleet was last seen to serve.
func (o Overview) Certificates() []ServedCertificate {
	var served []ServedCertificate
	for i := range o.Fleets {
		f := &o.Fleets[i]
		for j := range f.Verdict.Certificates {
			served = append(served, ServedCertificate{Sighting: &f.Verdict.Certificates[j], By: f})
		}
	}
	return served
}
