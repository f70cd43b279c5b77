package manage

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"ajar/alert/outbox"
	"ajar/fleet"
	"ajar/fleet/fleetfile"
	"ajar/internal/refusal"
	"ajar/store"
)

// MostDestinations is how many an organisation's members may add.
const MostDestinations = 20

// Destination is somewhere that alerts go, with its secrets hidden.
type Destination struct {
	fleet.Destination
	// ID is the stored destination's identity, and Label its name in a sentence.
	ID, Label string
}

func showDestination(to fleet.Destination) Destination {
	shown := Destination{Destination: fleetfile.HideDestination(to), ID: to.ID(), Label: outbox.Label(to)}
	shown.FromFile = to.FromFile
	return shown
}

// PutDestination adds a destination, given as one entry of the file's alerts in YAML or
// JSON, or replaces the one with the same channel and address.
func (d Desk) PutDestination(ctx context.Context, spec []byte) (Destination, error) {
	if err := d.need(store.Editor); err != nil {
		return Destination{}, err
	}
	o, err := d.Overview(ctx)
	if err != nil {
		return Destination{}, err
	}
	to, err := fleetfile.ParseDestination(spec, configsBut(o.stored, ""))
	if err != nil {
		return Destination{}, refusal.Invalid("%w", err)
	}
	if err := cmp.Or(checkTyped(to), d.checkRecipients(ctx, to)); err != nil {
		return Destination{}, err
	}
	err = d.edit(ctx, store.Editor, "destination.save", outbox.Label(to), func(setup *store.Setup) error {
		old, exists := outbox.Find(setup.Destinations, to.Key())
		switch {
		case old.FromFile:
			return readOnly("That destination")
		case exists:
			to = to.Replacing(old)
		default:
			to = to.Joining(setup.Destinations)
		}
		others := without(setup.Destinations, to.ID())
		if slices.ContainsFunc(others, to.SameName) {
			return refusal.Conflict("Another destination is named %s.", to.Name)
		}
		setup.Destinations = append(others, to)
		return checkDestinationCount(setup)
	})
	return showDestination(to), err
}

func without(destinations []fleet.Destination, id string) []fleet.Destination {
	return slices.DeleteFunc(destinations, func(to fleet.Destination) bool { return to.ID() == id })
}

func checkDestinationCount(setup *store.Setup) error {
	if len(slices.DeleteFunc(slices.Clone(setup.Destinations), func(to fleet.Destination) bool { return to.FromFile })) > MostDestinations {
		return refusal.Forbidden("An organisation has at most %d destinations.", MostDestinations)
	}
	return nil
}

// checkTyped refuses a destination that was read and sent back, whose alerts would never arrive.
func checkTyped(destinations ...fleet.Destination) error {
	for _, to := range destinations {
		values := slices.AppendSeq([]string{to.Address, to.Secret, to.Template}, maps.Values(to.Headers))
		if slices.Contains(values, fleetfile.Hidden) {
			return refusal.Invalid("A destination is saved whole. Type its secrets again in place of %s.", fleetfile.Hidden)
		}
	}
	return nil
}

// checkRecipients keeps tenants from mailing strangers through the operator's server.
func (d Desk) checkRecipients(ctx context.Context, destinations ...fleet.Destination) error {
	for _, to := range destinations {
		if to.Channel != fleet.Email {
			continue
		}
		if d.Senders.Tenant.Mail == nil {
			return refusal.Invalid("This Ajar has no mail server, so it cannot send alerts by email.")
		}
		if d.Org == store.Operator {
			continue
		}
		members, err := d.Store.VerifiedMembers(ctx, d.Org)
		if err != nil {
			return err
		}
		if !slices.Contains(members, strings.ToLower(to.Address)) {
			return refusal.Invalid("Alerts go by email only to members who have verified their address, and %s is not one.", to.Address)
		}
	}
	return nil
}

func (d Desk) destination(ctx context.Context, id string) (fleet.Destination, error) {
	org, err := d.Store.Org(ctx, d.Org)
	if err != nil {
		return fleet.Destination{}, orMissing(err, "destination")
	}
	i := fleet.IndexByID(org.Destinations, id)
	if i < 0 {
		return fleet.Destination{}, orMissing(store.ErrNotFound, "destination")
	}
	return org.Destinations[i], nil
}

// DeleteDestination removes a destination. Alerts that still wait for it are set aside.
func (d Desk) DeleteDestination(ctx context.Context, id string) error {
	if err := d.need(store.Editor); err != nil {
		return err
	}
	to, err := d.destination(ctx, id)
	if err != nil {
		return err
	}
	if to.FromFile {
		return readOnly("That destination")
	}
	return d.edit(ctx, store.Editor, "destination.delete", outbox.Label(to), func(setup *store.Setup) error {
		setup.Destinations = without(setup.Destinations, id)
		return nil
	})
}

// TestDestination sends a test alert now. Problem says why it did not arrive, or is empty.
func (d Desk) TestDestination(ctx context.Context, id string) (problem string, err error) {
	if err := d.errand(); err != nil {
		return "", err
	}
	to, err := d.destination(ctx, id)
	if err != nil {
		return "", err
	}
	if failure := d.Senders.Test(ctx, []fleet.Destination{to})[0]; failure != nil {
		problem = failure.Error()
	}
	return problem, nil
}

// Delivery is an alert on its way, and the label of where to.
type Delivery struct {
	store.Delivery
	To string
}

// Deliveries lists them newest first, from before the one with that id if it is not zero.
func (d Desk) Deliveries(ctx context.Context, before int64, most int) ([]Delivery, error) {
	if err := d.need(store.Viewer); err != nil {
		return nil, err
	}
	org, err := d.Store.Org(ctx, d.Org)
	if err != nil {
		return nil, err
	}
	stored, err := d.Store.Deliveries(ctx, d.Org, before, most)
	deliveries := make([]Delivery, len(stored))
	for i, delivery := range stored {
		to, _ := outbox.Find(org.Destinations, delivery.Destination)
		deliveries[i] = Delivery{Delivery: delivery, To: outbox.Label(to)}
	}
	return deliveries, err
}

// Redeliver sends a delivery again, under the same alert id.
func (d Desk) Redeliver(ctx context.Context, id int64) error {
	if err := d.errand(); err != nil {
		return err
	}
	return orMissing(d.audited("delivery.repeat", strconv.FormatInt(id, 10)).Redeliver(ctx, d.Org, id), "delivery")
}
