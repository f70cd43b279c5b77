package manage

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"ajar/alert/outbox"
	"ajar/config"
	"ajar/fleet"
	"ajar/internal/refusal"
	"ajar/store"
)

// MaxDestinations is how many an organisation's members may add.
const MaxDestinations = 20

// Destination is somewhere that alerts go.
type Destination struct {
	// DestinationSpec holds no secret.
	config.DestinationSpec
	Channel fleet.Channel
	// ID is the stored destination's identity, and Label its name in a sentence.
	ID, Label, Version string
	// Receiver is Label without the name.
	Receiver string
	// FromFile and Scope are as in fleet.Destination.
	FromFile bool
	Scope    string
	// Editable is the destination in the form that EditDestination takes back.
	Editable config.DestinationSpec
}

func showDestination(to fleet.Destination) Destination {
	spec := config.DescribeDestination(to)
	return Destination{
		DestinationSpec: config.Hide(spec),
		Channel:         to.Channel,
		ID:              to.ID(),
		Label:           to.Label(),
		Version:         destinationVersion(to),
		Receiver:        fleet.Destination{Channel: to.Channel, Address: to.Address}.Label(),
		FromFile:        to.FromFile,
		Scope:           to.Scope,
		Editable:        spec.ForEditing(),
	}
}

// destinationVersion counts edits, since what is shown says nothing of a change to a secret.
func destinationVersion(to fleet.Destination) string {
	shown := config.RevealJSON(config.DescribeDestination(to).ForEditing())
	return versionOf(fmt.Appendf(shown, "%s %d", to.ID(), to.Edits))
}

var errNoDestination = refusal.NotFound("There is no such destination.")

// Destination returns the destination with that identity.
func (o Overview) Destination(id string) (Destination, error) {
	if i := slices.IndexFunc(o.Destinations, func(to Destination) bool { return to.ID == id }); i >= 0 {
		return o.Destinations[i], nil
	}
	return Destination{}, errNoDestination
}

// PutDestination adds a destination, or replaces the one with the same channel and address.
func (c Caller) PutDestination(ctx context.Context, source config.Source[config.DestinationSpec]) (Destination, error) {
	to, err := c.compileDestination(ctx, source, fleet.Destination{})
	if err != nil {
		return Destination{}, err
	}
	err = c.edit(ctx, store.Editor, "destination.save", to.Label(), func(setup *store.Setup) error {
		const what = "a destination at that address"
		if i := slices.IndexFunc(setup.Destinations, to.SameAddress); i >= 0 {
			return c.replaceDestination(setup, i, &to, what)
		}
		to = to.Joining(setup.Destinations)
		setup.Destinations = append(setup.Destinations, to)
		return cmp.Or(c.checkVersion(what, Absent),
			checkDistinct(setup.Destinations, to), checkDestinationCount(setup))
	})
	return showDestination(to), err
}

// EditDestination replaces the destination with that identity. Hidden secrets that are left
// as they were shown are kept, unless they would go to another address.
func (c Caller) EditDestination(
	ctx context.Context, id string, source config.Source[config.DestinationSpec],
) (Destination, error) {
	stored, err := c.destination(ctx, id)
	if err != nil {
		return Destination{}, err
	}
	to, err := c.compileDestination(ctx, source, stored)
	if err != nil {
		return Destination{}, err
	}
	err = c.edit(ctx, store.Editor, "destination.save", to.Label(), func(setup *store.Setup) error {
		const what = "that destination"
		i := fleet.IndexByID(setup.Destinations, id)
		if i < 0 {
			return errNoDestination
		}
		// The secrets that are kept came from this version, whatever the caller expects.
		current := destinationVersion(setup.Destinations[i])
		if err := c.Expecting(destinationVersion(stored)).checkVersion(what, current); err != nil {
			return err
		}
		return c.replaceDestination(setup, i, &to, what)
	})
	return showDestination(to), err
}

// compileDestination comes before the transaction, which every other organisation's edits wait for.
func (c Caller) compileDestination(
	ctx context.Context, source config.Source[config.DestinationSpec], stored fleet.Destination,
) (fleet.Destination, error) {
	o, err := c.overviewToEdit(ctx)
	if err != nil {
		return fleet.Destination{}, err
	}
	to, err := config.CompileDestination(source, configsOf(o.stored), stored)
	if err != nil {
		return fleet.Destination{}, refusal.Invalid("%w", err)
	}
	return to, c.checkRecipients(ctx, to)
}

// replaceDestination leaves in to what will be stored.
func (c Caller) replaceDestination(setup *store.Setup, i int, to *fleet.Destination, what string) error {
	old := setup.Destinations[i]
	if old.FromFile {
		return readOnly("That destination")
	}
	*to = to.Replacing(old)
	to.Edits++
	setup.Destinations[i] = *to
	return cmp.Or(c.checkVersion(what, destinationVersion(old)), checkDistinct(setup.Destinations, *to))
}

func checkDistinct(all []fleet.Destination, to fleet.Destination) error {
	for _, other := range all {
		switch {
		case other.ID() == to.ID():
		case other.SameName(to):
			return refusal.Conflict("Another destination is named %s. Choose another name.", other.Name)
		case other.SameAddress(to):
			return refusal.Conflict("The %s has that address already.", other.Label())
		}
	}
	return nil
}

func checkDestinationCount(setup *store.Setup) error {
	added := fleet.Without(setup.Destinations, func(to fleet.Destination) bool { return to.FromFile })
	if len(added) > MaxDestinations {
		return refusal.Forbidden("An organisation has at most %d destinations.", MaxDestinations)
	}
	return nil
}

func (c Caller) checkRecipients(ctx context.Context, destinations ...fleet.Destination) error {
	for _, to := range destinations {
		if to.Channel == fleet.Email && c.Senders.Tenant.Mail == nil {
			return refusal.Invalid("This Ajar has no mail server, so it cannot send alerts by email.")
		}
		allowed, err := outbox.MayMail(ctx, c.Store, c.Org, to)
		if err != nil {
			return err
		}
		if !allowed {
			return refusal.Invalid("Alerts go by email only to members who have verified their address, "+
				"and %s is not one.", to.Address)
		}
	}
	return nil
}

// destination reads one with its secrets, for an editor.
func (c Caller) destination(ctx context.Context, id string) (fleet.Destination, error) {
	if err := c.need(store.Editor); err != nil {
		return fleet.Destination{}, err
	}
	org, err := c.Store.Org(ctx, c.Org)
	if err != nil {
		return fleet.Destination{}, orMissing(err, "destination")
	}
	i := fleet.IndexByID(org.Destinations, id)
	if i < 0 {
		return fleet.Destination{}, errNoDestination
	}
	return org.Destinations[i], nil
}

// DeleteDestination removes a destination. What waits for it is set aside,
// but it still gets the ends of the alarms that it heard.
func (c Caller) DeleteDestination(ctx context.Context, id string) error {
	to, err := c.destination(ctx, id)
	if err != nil {
		return err
	}
	return c.edit(ctx, store.Editor, "destination.delete", to.Label(), func(setup *store.Setup) error {
		i := fleet.IndexByID(setup.Destinations, id)
		if i < 0 {
			return errNoDestination
		}
		old := setup.Destinations[i]
		if old.FromFile {
			return readOnly("That destination")
		}
		setup.Destinations = slices.Delete(setup.Destinations, i, i+1)
		return c.checkVersion("that destination", destinationVersion(old))
	})
}

// TestDestination sends a test alert now. Problem says why it did not arrive, or is empty.
func (c Caller) TestDestination(ctx context.Context, id string) (problem string, err error) {
	if err := c.allowOutbound(); err != nil {
		return "", err
	}
	to, err := c.destination(ctx, id)
	if err != nil {
		return "", err
	}
	if err := c.checkRecipients(ctx, to); err != nil {
		return "", err
	}
	if err := c.log(ctx, "destination.test", to.Label()); err != nil {
		return "", err
	}
	if failure := c.Senders.Test(ctx, []fleet.Destination{to})[0]; failure != nil {
		problem = failure.Error()
	}
	return problem, nil
}
