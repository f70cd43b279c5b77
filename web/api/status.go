package api

import (
	"context"
	"time"

	"ajar/fleet"
	"ajar/fleet/timeline"
	"ajar/manage"
	"ajar/web/statusjson"
)

func (r routes) status() {
	answer(r, operation("get-status", "GET /fleets/{name}/status", "Read a fleet's state, uptime and doors, with each region's result"), caller.getStatus)
	answer(r, operation("get-door", "GET /fleets/{name}/doors/{id}", "Read a door's timings from each region, and its last failure"), caller.getDoor)
	answer(r, operation("list-certificates", "GET /certificates", "List the certificates, the soonest to expire first"), caller.listCertificates)
	answer(r, operation("list-regions", "GET /regions", "List the regions, and what they cannot see"), caller.listRegions)
}

// FleetStatus is how a fleet is doing.
type FleetStatus struct {
	FleetSummary
	At              time.Time `json:"at" doc:"The server's clock."`
	CheckedAt       time.Time `json:"checked_at,omitzero" doc:"The start of the newest round judged."`
	CheckedRevision int64     `json:"checked_revision" doc:"The revision that was probed in that round."`
	IntervalSeconds float64   `json:"interval_seconds"`
	UpAfter         int       `json:"up_after"`

	Uptime       map[string]Uptime         `json:"uptime" doc:"By window: 24h, 7d, 30d, 90d, 365d and all."`
	Hosts        []HostState               `json:"hosts"`
	Doors        []Door                    `json:"doors"`
	Certificates []fleet.CertificateStatus `json:"certificates"`
	Warnings     []Warning                 `json:"warnings"`

	CheckedInAt time.Time `json:"checked_in_at,omitzero" doc:"A timer's latest success."`
	StartedAt   time.Time `json:"started_at,omitzero" doc:"When a timer's job last said that it had started."`
	FailedAt    time.Time `json:"failed_at,omitzero" doc:"When it last said that it had failed."`
	Failure     string    `json:"failure,omitempty" doc:"Its exit code or message then."`
	DueAt       time.Time `json:"due_at,omitzero" doc:"When a timer expects the next."`
	PingPath    string    `json:"ping_path,omitempty" doc:"Where a timer checks in, if Ajar made its token. Viewers do not get it."`
}

// Uptime is the figure for one window.
type Uptime struct {
	Percent     *float64 `json:"percent" doc:"It is null with no data."`
	Coverage    float64  `json:"coverage"`
	DownSeconds int64    `json:"down_seconds"`
}

// HostState is one host's doors, judged as if they were a fleet.
type HostState struct {
	Name    string `json:"name"`
	State   string `json:"state" enum:"up,degraded,down,unknown"`
	Standby bool   `json:"standby,omitempty"`
}

// Warning is something amiss that closes no door.
type Warning struct {
	Kind   fleet.WarningKind `json:"kind"`
	Detail string            `json:"detail"`
}

// moment turns never into the zero time, which is left out of JSON.
func moment(at fleet.Instant) time.Time {
	if at == 0 {
		return time.Time{}
	}
	return at.Time()
}

func (c caller) getStatus(ctx context.Context, in *byName) (FleetStatus, error) {
	o, f, err := c.fleet(ctx, in.Name)
	if err != nil {
		return FleetStatus{}, err
	}
	v := f.Verdict
	now := o.Live.At
	status := FleetStatus{
		FleetSummary: summarise(o, f), At: c.Service.Now().UTC(), CheckedAt: moment(f.Checked), CheckedRevision: v.Revision,
		IntervalSeconds: f.Config.Interval.Seconds(), UpAfter: f.Config.UpAfter, Uptime: uptimes(f),
		Hosts:        each(v.Hosts, func(h fleet.HostVerdict) HostState { return hostState(f, h) }),
		Doors:        each(v.Doors, func(d fleet.DoorVerdict) Door { return currentDoor(f, d) }),
		Certificates: each(v.Certificates, func(s fleet.Sighting) fleet.CertificateStatus { return s.Describe(now) }),
		Warnings:     each(v.WarningsAt(f.Config.CertWarning, now), func(w fleet.Warning) Warning { return Warning(w) }),
		CheckedInAt:  moment(f.CheckedIn), DueAt: moment(f.Due),
		StartedAt: moment(f.Started), FailedAt: moment(f.Failed), Failure: f.Reason,
	}
	if f.Ping != "" && f.Config.Timer != nil && f.Config.Timer.Token == "" {
		status.PingPath = "/ping/" + f.Ping
	}
	return status, nil
}

func hostState(f manage.FleetDetail, h fleet.HostVerdict) HostState {
	if f.Lapsed {
		h.State = fleet.Unknown
	}
	return HostState{Name: h.Name, State: h.State.String(), Standby: h.Standby}
}

func uptimes(f manage.FleetDetail) map[string]Uptime {
	figures := map[string]Uptime{}
	for _, window := range statusjson.Windows {
		u := f.Uptime(timeline.Fleet, window.Length)
		figure := Uptime{Coverage: u.Coverage(), DownSeconds: u.DownSeconds()}
		if percent, known := u.Percent(); known {
			figure.Percent = &percent
		}
		figures[window.Name] = figure
	}
	return figures
}

// Certificate is a certificate that one fleet serves.
type Certificate struct {
	Fleet string `json:"fleet"`
	fleet.CertificateStatus
	Expiring bool `json:"expiring" doc:"It is within the fleet's cert_warning."`
}

func (c caller) listCertificates(ctx context.Context, in *Paging) (List[Certificate], error) {
	o, err := c.Overview(ctx)
	if err != nil {
		return List[Certificate]{}, err
	}
	type served struct {
		by *fleet.Fleet
		*fleet.Sighting
	}
	var all []served
	for _, f := range o.Fleets {
		for i := range f.Verdict.Certificates {
			all = append(all, served{f.Config, &f.Verdict.Certificates[i]})
		}
	}
	return pageOf(in, all, func(s served) string { return oldestFirst(s.NotAfter, s.by.Name+" "+s.Fingerprint) }, func(s served) Certificate {
		return Certificate{s.by.Name, s.Describe(o.Live.At), s.by.CertWarning.Expiring(s.Certificate, o.Live.At)}
	})
}
