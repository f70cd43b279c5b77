package client

import (
	"context"
	"net/url"
	"time"

	"ajar/fleet"
)

// Alarm is one that stands.
type Alarm struct {
	ID             string      `json:"id" doc:"That of its event."`
	Fleet          string      `json:"fleet,omitempty"`
	AcknowledgedAt time.Time   `json:"acknowledged_at,omitzero"`
	AcknowledgedBy string      `json:"acknowledged_by,omitempty"`
	MutedUntil     time.Time   `json:"muted_until,omitzero"`
	Event          fleet.Event `json:"event" doc:"With only the subjects that have not ended."`
}

// Mute holds a fleet's alerts, or all of the organisation's.
type Mute struct {
	Fleet  string    `json:"fleet,omitempty" doc:"A mute of the whole organisation has none."`
	Since  time.Time `json:"since"`
	Until  time.Time `json:"until"`
	By     string    `json:"by"`
	Reason string    `json:"reason,omitempty"`
}

// MuteScope is some fleets, or the whole organisation.
type MuteScope struct {
	Fleets []string `json:"fleets,omitempty" maxItems:"10000"`
	All    bool     `json:"all,omitempty" doc:"The whole organisation, with its alerts about no fleet."`
}

// NewMute starts a mute now.
type NewMute struct {
	MuteScope
	Duration string `json:"duration" doc:"Such as 30m, and at most 7d."`
	Reason   string `json:"reason,omitempty" doc:"For members. No status page shows it."`
}

// Alarms lists those that stand.
func (c *Client) Alarms(ctx context.Context) ([]Alarm, error) {
	return listAll[Alarm](ctx, c, "/alarms")
}

// Acknowledge takes the alarms that an id names: that of an alarm, an incident or a cause.
func (c *Client) Acknowledge(ctx context.Context, id string) ([]Alarm, error) {
	return postForItems[Alarm](ctx, c, "/alarms/"+url.PathEscape(id)+"/acknowledge", struct{}{})
}

// Unacknowledge takes back what Acknowledge did.
func (c *Client) Unacknowledge(ctx context.Context, id string) ([]Alarm, error) {
	return postForItems[Alarm](ctx, c, "/alarms/"+url.PathEscape(id)+"/unacknowledge", struct{}{})
}

// Mutes lists those in force.
func (c *Client) Mutes(ctx context.Context) ([]Mute, error) { return listAll[Mute](ctx, c, "/mutes") }

// Mute starts a mute for each of the fleets, or one for the organisation.
func (c *Client) Mute(ctx context.Context, mute NewMute) ([]Mute, error) {
	return postForItems[Mute](ctx, c, "/mutes", mute)
}

// Unmute ends the mutes of that scope, or with an empty one all, and returns them.
func (c *Client) Unmute(ctx context.Context, scope MuteScope) ([]Mute, error) {
	return postForItems[Mute](ctx, c, "/mutes/end", scope)
}
