package watch

import (
	"slices"

	"ajar/fleet"
)

// Stands reports whether an alarm about that subject has been announced and not yet ended.
func (s *State) Stands(alarm fleet.EventType, subject string) bool {
	switch alarm {
	case fleet.FleetUnknown:
		return s.Lost != 0
	case fleet.BudgetBurning:
		return s.Burning != 0
	case fleet.CertExpiring:
		return slices.ContainsFunc(s.Certificates, func(e Expiring) bool { return "certificate:"+e.Key == subject })
	default:
		return s.Alarms[string(alarm)+" "+subject].Announced
	}
}
