// Package manage is all that people can do to an organisation. The command line, the API and
// the dashboard go through it, so that roles, quotas, validation and the audit log have one home.
// Its errors are refusals, unless the database failed.
package manage

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unicode"
	"unicode/utf8"

	"ajar/aggregator/publish"
	"ajar/alert/outbox"
	"ajar/fleet"
	"ajar/internal/guard"
	"ajar/internal/ratelimit"
	"ajar/internal/refusal"
	"ajar/prober"
	"ajar/store"
)

// Service is what every caller shares. Commands that run beside `ajar serve` set only Store and
// Now, which is enough for incidents, maintenance, deliveries and quotas.
type Service struct {
	Store *store.Store
	Now   func() time.Time
	Live  *publish.Publisher
	// Senders sends test alerts.
	Senders outbox.Senders
	// Prober looks at domains that members ask about, or want to prove, and runs their trials.
	Prober *prober.Prober
	// AllowNet are the private ranges that members may reach.
	AllowNet []netip.Prefix

	limiter ratelimit.Limiter[store.OrgID]
	// trials gives each organisation one at a time.
	trials guard.Turns
	// links does the same for the links in its alerts, which anybody may open.
	links guard.Turns
	// uploads does the same for uploads, and uploading counts those under way.
	uploads   guard.Turns
	uploading atomic.Int32
}

// Caller acts for one actor in one organisation.
type Caller struct {
	*Service
	Org store.OrgID
	// Actor is who the audit log says it was.
	Actor string
	Role  store.Role

	// expected is set by Expecting.
	expected []string
}

// As returns the caller for an actor whose role is already established.
func (s *Service) As(org store.OrgID, actor string, role store.Role) Caller {
	return Caller{Service: s, Org: org, Actor: actor, Role: role}
}

func (c Caller) now() fleet.Instant { return fleet.At(c.Now()) }

func (c Caller) need(role store.Role) error {
	if c.Role < role {
		return refusal.Forbidden("That takes the %s role, and this is the %s role.", role, c.Role)
	}
	return nil
}

func (c Caller) audited(action, subject string) *store.Store {
	return c.Store.Audited(c.auditEntry(action, subject))
}

// log is for what Ajar is about to do that stores nothing else.
func (c Caller) log(ctx context.Context, action, subject string) error {
	return c.Store.Log(ctx, c.auditEntry(action, subject))
}

func (c Caller) auditEntry(action, subject string) store.AuditEntry {
	return store.AuditEntry{Org: c.Org, At: c.now(), Actor: c.Actor, Action: action, Subject: subject}
}

// edit changes the organisation, if the role allows and the result is within its quota.
func (c Caller) edit(
	ctx context.Context, role store.Role, action, subject string, change func(*store.Setup) error,
) error {
	if err := c.allowEdit(role); err != nil {
		return err
	}
	err := c.audited(action, subject).Edit(ctx, c.Org, c.now(), func(setup *store.Setup) error {
		before := slices.Clone(setup.Fleets)
		if err := change(setup); err != nil {
			return err
		}
		if err := cmp.Or(checkFleets(setup, before), checkSlugs(setup.Pages)); err != nil {
			return err
		}
		if c.Org == store.Operator {
			return nil
		}
		return c.throttle(newFleetRate(setup.Quota), len(store.NewNames(before, setup.Fleets)))
	})
	return refuseAddress(err)
}

// orMissing words the store's ErrNotFound.
func orMissing(err error, what string) error {
	if errors.Is(err, store.ErrNotFound) {
		return refusal.NotFound("There is no such %s.", what)
	}
	return err
}

// The limits on people's text, in bytes.
const (
	MaxTitleBytes = 200
	MaxBodyBytes  = 64 << 10
)

func checkTitle(title string) error {
	if len(title) > MaxTitleBytes || !isOneLine(title) {
		return refusal.Invalid("A title or name is one line of UTF-8 text, of at most %d bytes.", MaxTitleBytes)
	}
	return nil
}

func isOneLine(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
}

// findFleet also finds a fleet by a former name.
func findFleet(fleets []store.FleetRecord, name string) (store.FleetRecord, error) {
	var names []string
	for _, f := range fleets {
		if f.Removed() {
			continue
		}
		if f.Fleet.Name == name || slices.Contains(f.FormerNames, name) {
			return f, nil
		}
		names = append(names, f.Fleet.Name)
	}
	if len(names) == 0 {
		return store.FleetRecord{}, refusal.NotFound("There is no fleet %.80q, nor any other.", name)
	}
	return store.FleetRecord{}, refusal.NotFound("There is no fleet %.80q. The fleets are %s.", name, fleet.List(names))
}
