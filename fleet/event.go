package fleet

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"time"
)

// EventType is an alert's fixed name.
type EventType string

// The event types.
const (
	FleetDown        EventType = "fleet.down"
	FleetUp          EventType = "fleet.up"
	FleetWasDown     EventType = "fleet.was_down"
	FleetWasUp       EventType = "fleet.was_up"
	FleetPartial     EventType = "fleet.partial"
	FleetReachable   EventType = "fleet.reachable"
	FleetAtRisk      EventType = "fleet.at_risk"
	FleetRedundant   EventType = "fleet.redundant"
	FleetUnknown     EventType = "fleet.unknown"
	FleetSeen        EventType = "fleet.seen"
	PathDown         EventType = "path.down"
	PathUp           EventType = "path.up"
	HostDown         EventType = "host.down"
	HostUp           EventType = "host.up"
	HostWasUp        EventType = "host.was_up"
	DoorClosed       EventType = "door.closed"
	DoorOpen         EventType = "door.open"
	CertExpiring     EventType = "cert.expiring"
	CertRevoked      EventType = "cert.revoked"
	CertRenewed      EventType = "cert.renewed"
	DomainExpiring   EventType = "domain.expiring"
	DomainRenewed    EventType = "domain.renewed"
	BudgetBurning    EventType = "budget.burning"
	BudgetSteady     EventType = "budget.steady"
	RegionSilent     EventType = "region.silent"
	RegionBack       EventType = "region.back"
	MonitorDegraded  EventType = "monitor.degraded"
	MonitorRecovered EventType = "monitor.recovered"
	BackupFailed     EventType = "backup.failed"
	BackupSucceeded  EventType = "backup.succeeded"
	// Notice is mail to a page's subscribers. No destination can ask for it.
	Notice EventType = "notice"
	// AlertTest is what `ajar alert test` sends.
	AlertTest EventType = "alert.test"
)

// recoveries pairs each alarm with the event that ends it.
var recoveries = [][2]EventType{
	{FleetDown, FleetUp}, {FleetPartial, FleetReachable}, {FleetAtRisk, FleetRedundant}, {FleetUnknown, FleetSeen},
	{PathDown, PathUp}, {HostDown, HostUp}, {DoorClosed, DoorOpen}, {CertExpiring, CertRenewed}, {CertRevoked, CertRenewed},
	{DomainExpiring, DomainRenewed}, {BudgetBurning, BudgetSteady}, {RegionSilent, RegionBack}, {MonitorDegraded, MonitorRecovered},
	{BackupFailed, BackupSucceeded},
}

// corrections holds the event that takes back an alarm which has ended already.
var corrections = map[EventType]EventType{FleetDown: FleetWasUp, HostDown: HostWasUp}

// Correction returns the type that takes t back, if there is one.
func (t EventType) Correction() (EventType, bool) {
	correction, found := corrections[t]
	return correction, found
}

// Corrects returns the alarm that t takes back, if t is a correction.
func (t EventType) Corrects() (EventType, bool) {
	for alarm, correction := range corrections {
		if correction == t {
			return alarm, true
		}
	}
	return "", false
}

// EventTypes lists the types that a destination can ask for.
func EventTypes() []EventType {
	types := []EventType{FleetWasDown, FleetWasUp, HostWasUp}
	for _, pair := range recoveries {
		types = appendNew(appendNew(types, pair[0]), pair[1])
	}
	return types
}

// Recovery returns the type that ends t, if t is an alarm.
func (t EventType) Recovery() (EventType, bool) { return t.partner(0) }

// Ends returns the alarm that t ends, if t is a recovery. Where it ends several, that is the first.
func (t EventType) Ends() (EventType, bool) { return t.partner(1) }

// Matter is what an alarm, its recovery and any other alarm with that recovery have in common: the first of those alarms.
func (t EventType) Matter() EventType {
	if recovery, raises := t.Recovery(); raises {
		t = recovery
	}
	if alarm, ends := t.Ends(); ends {
		return alarm
	}
	return t
}

func (t EventType) partner(side int) (EventType, bool) {
	for _, pair := range recoveries {
		if pair[side] == t {
			return pair[1-side], true
		}
	}
	return "", false
}

// Event is one alert. Its JSON is the body of a webhook.
type Event struct {
	// ID is the same on every attempt to deliver it, and has no dots.
	ID        string    `json:"id"`
	Type      EventType `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Data      EventData `json:"data"`
}

// NewEvent names an event by what it is about, so that an aggregator that works it out
// again after a failover gives it the same id. Mark tells apart events that are otherwise alike.
func NewEvent(kind EventType, now Instant, data EventData, about ID, mark string) Event {
	hash := sha256.Sum256(fmt.Appendf(nil, "%s %d %q %d %q %q", kind, about, data.Fleet, data.Since.UnixMilli(), data.Subjects, mark))
	return Event{ID: "evt_" + hex.EncodeToString(hash[:12]), Type: kind, Timestamp: now.Time(), Data: data}
}

// Supersedes reports whether the event has later news of something that an earlier one is about.
func (e Event) Supersedes(earlier Event) bool {
	sameKind := e.Type.Matter() == earlier.Type.Matter()
	return sameKind && e.Type != FleetWasDown && e.Data.Fleet == earlier.Data.Fleet &&
		slices.ContainsFunc(e.Data.Subjects, func(subject string) bool { return slices.Contains(earlier.Data.Subjects, subject) })
}

// EventData says what changed. It is for the fleet's owner, not the public.
type EventData struct {
	// Fleet is the fleet's name, and empty for events about Ajar itself.
	Fleet string `json:"fleet,omitempty"`
	// Summary is one sentence that stands by itself.
	Summary string `json:"summary"`
	// Notes are further sentences: since when, seen from where, why, and what is still open.
	Notes []string `json:"notes,omitempty"`
	// Subjects name the things that the event is about, such as "host:a". A recovery names
	// them as their alarms did, though one event may end parts of several, or part of one.
	Subjects []string `json:"subjects"`
	// URL leads to the incident or the status page, when the page's address is known.
	URL      string `json:"url,omitempty"`
	Incident string `json:"incident,omitempty"`

	State string `json:"state,omitempty"`
	// Ending says why an alarm ended, if that was no recovery.
	Ending Ending `json:"ending,omitempty"`
	// Since is the start of the first bad round, and Until that of the first good one after it.
	Since time.Time `json:"since,omitzero"`
	Until time.Time `json:"until,omitzero"`
	// DownSeconds is the downtime that the timeline holds between the two.
	DownSeconds int64 `json:"down_seconds,omitempty"`

	Hosts []string `json:"hosts,omitempty"`
	Paths []Path   `json:"paths,omitempty"`
	// Doors are the ones that changed, or the closed ones behind a wider event.
	Doors []DoorStatus `json:"doors,omitempty"`
	// Untested are the doors that nobody could test.
	Untested []DoorStatus `json:"untested,omitempty"`
	// Witnesses are the regions that saw the failure.
	Witnesses []string   `json:"witnesses,omitempty"`
	DoorCount *DoorCount `json:"door_count,omitempty"`
	// RestsOnMemory means that silence on port 25 counted only because of an earlier greeting.
	RestsOnMemory bool `json:"rests_on_memory,omitempty"`

	Certificate *CertificateStatus `json:"certificate,omitempty"`
	Region      string             `json:"region,omitempty"`
	// Domain and Expires are those of a registration.
	Domain  string    `json:"domain,omitempty"`
	Expires time.Time `json:"expires,omitzero"`
}

// DoorCount counts a fleet's doors by state.
type DoorCount struct {
	Open    int `json:"open"`
	Closed  int `json:"closed"`
	Unknown int `json:"unknown"`
}

// DoorStatus is a door as alerts and JSON show it.
type DoorStatus struct {
	ID       string   `json:"id"`
	Host     string   `json:"host"`
	Name     string   `json:"name"`
	Protocol Protocol `json:"protocol"`
	Provider string   `json:"provider"`
	// IP is 4 or 6, or 0 when the door's addresses were never learned.
	IP     Family `json:"ip"`
	State  string `json:"state"`
	Stage  Stage  `json:"stage,omitempty"`
	Detail string `json:"detail,omitempty"`
}

// Describe returns the result as alerts and JSON show it.
func (r *DoorResult) Describe() DoorStatus {
	d := r.Door
	return DoorStatus{ID: d.ID(), Host: d.Host, Name: d.Name, Protocol: d.Protocol, Provider: d.Provider,
		IP: d.Family, State: r.State.String(), Stage: r.Stage, Detail: r.Detail}
}

// CertificateStatus is a certificate as alerts and JSON show it.
type CertificateStatus struct {
	Names       []string  `json:"names"`
	Issuer      string    `json:"issuer"`
	NotAfter    time.Time `json:"not_after"`
	DaysLeft    int       `json:"days_left"`
	Renewal     Renewal   `json:"renewal" enum:"on_time,overdue" doc:"It is overdue with less than a quarter of the lifetime left."`
	RevokedAt   time.Time `json:"revoked_at,omitzero"`
	Fingerprint string    `json:"fingerprint"`
	Hosts       []string  `json:"hosts"`
}

// Describe returns the sighting as alerts and JSON show it.
func (s Sighting) Describe(now Instant) CertificateStatus {
	status := CertificateStatus{
		Names: append([]string{}, s.Names...), Issuer: s.Issuer, NotAfter: s.NotAfter.Time(), DaysLeft: s.DaysLeft(now),
		Renewal: s.Renewal(now), Fingerprint: s.Fingerprint, Hosts: append([]string{}, s.Hosts...),
	}
	if s.Revoked != 0 {
		status.RevokedAt = s.Revoked.Time()
	}
	return status
}

// Early reports whether the event only says that a certificate's renewal is near. It should page nobody.
func (e Event) Early() bool {
	return e.Type == CertExpiring && e.Data.Certificate != nil && e.Data.Certificate.Renewal == OnTime
}
