package rig

import "time"

// Status is status.json or `check --json`, read as a user's script would read it.
type Status struct {
	Title  string
	At     time.Time
	Stale  bool
	Fleets []FleetStatus
}

// FleetStatus is one fleet of a Status.
type FleetStatus struct {
	Timer struct {
		CheckedInAt time.Time `json:"checked_in_at"`
	}
	Name, State string
	CheckedAt   time.Time `json:"checked_at"`
	Uptime      map[string]struct {
		Coverage    float64
		DownSeconds int `json:"down_seconds"`
	}
	Regions []struct {
		Name      string
		Reporting bool
	}
	Doors       []struct{ Host, State, Stage, Detail string }
	Maintenance []struct{ Title string }
}

// Fleet returns the fleet with that name, or an empty one.
func (s Status) Fleet(name string) FleetStatus {
	for _, f := range s.Fleets {
		if f.Name == name {
			return f
		}
	}
	return FleetStatus{}
}

// Reporting names the regions that are reporting on the fleet.
func (f FleetStatus) Reporting() (names []string) {
	for _, region := range f.Regions {
		if region.Reporting {
			names = append(names, region.Name)
		}
	}
	return names
}
