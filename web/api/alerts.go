package api

import (
	"context"
	"time"

	"ajar/config"
	"ajar/fleet"
	"ajar/manage"
	"ajar/store"
)

func (r routes) alerts() {
	answer(r, operation("list-destinations", "GET /destinations", "List where alerts go, with the secrets hidden"), caller.listDestinations)
	answer(r, creating(operation("save-destination", "POST /destinations", "Add a destination, or replace the one with its channel and address")), caller.saveDestination)
	documentFileBody[config.DestinationSpec](r, "POST /destinations")
	add(r, operation("get-destination", "GET /destinations/{id}", "Read a destination, with its secrets hidden"), caller.getDestination)
	add(r, operation("put-destination", "PUT /destinations/{id}", "Edit a destination, keeping what is left hidden"), caller.putDestination)
	documentFileBody[config.DestinationSpec](r, "PUT /destinations/{id}")
	act(r, operation("delete-destination", "DELETE /destinations/{id}", "Remove a destination"), caller.deleteDestination)
	answer(r, operation("test-destination", "POST /destinations/{id}/test", "Send a test alert now"), caller.testDestination)
	answer(r, operation("list-deliveries", "GET /deliveries", "List the deliveries, newest first"), caller.listDeliveries)
	act(r, operation("redeliver", "POST /deliveries/{id}/redeliver", "Send a delivery again, unless it is out of date"), caller.redeliver)
}

// Destination is somewhere that alerts go.
type Destination struct {
	ID       string `json:"id"`
	Label    string `json:"label"`
	FromFile bool   `json:"from_file" doc:"It comes from the operator's file, and is read-only here."`
	Scope    string `json:"scope,omitempty" doc:"The scope of the apply that made it, and may remove it."`
	config.DestinationSpec
}

func showDestination(d manage.Destination) Destination {
	return Destination{
		ID: d.ID, Label: d.Label, FromFile: d.FromFile, Scope: manage.ShownScope(d.Scope, d.FromFile),
		DestinationSpec: config.DescribeDestination(d.Destination),
	}
}

func (c caller) listDestinations(ctx context.Context, in *Paging) (List[Destination], error) {
	o, err := c.Overview(ctx)
	if err != nil {
		return List[Destination]{}, err
	}
	return pageOf(in, o.Destinations, func(d manage.Destination) string { return d.ID }, showDestination)
}

type newDestination struct {
	Precondition
	RawBody []byte
}

func (c caller) saveDestination(ctx context.Context, in *newDestination) (Destination, error) {
	var saved manage.Destination
	err := in.on(c.Caller, func(d manage.Caller) (err error) {
		saved, err = d.PutDestination(ctx, in.RawBody)
		return err
	})
	return showDestination(saved), err
}

func (c caller) getDestination(ctx context.Context, in *byID) (*versioned[config.DestinationSpec], error) {
	o, err := c.Overview(ctx)
	if err != nil {
		return nil, err
	}
	to, err := o.Destination(in.ID)
	return withVersion(to.Version, to.Editable), err
}

type destinationEdit struct {
	ID string `path:"id"`
	Precondition
	RawBody []byte
}

func (c caller) putDestination(ctx context.Context, in *destinationEdit) (*versioned[config.DestinationSpec], error) {
	var saved manage.Destination
	err := in.on(c.Caller, func(d manage.Caller) (err error) {
		saved, err = d.EditDestination(ctx, in.ID, in.RawBody)
		return err
	})
	return withVersion(saved.Version, saved.Editable), err
}

type destinationDeletion struct {
	ID string `path:"id"`
	Precondition
}

func (c caller) deleteDestination(ctx context.Context, in *destinationDeletion) error {
	return in.on(c.Caller, func(d manage.Caller) error { return d.DeleteDestination(ctx, in.ID) })
}

// TestResult says whether a test alert arrived.
type TestResult struct {
	Delivered bool   `json:"delivered"`
	Problem   string `json:"problem,omitempty"`
}

func (c caller) testDestination(ctx context.Context, in *byID) (TestResult, error) {
	problem, err := c.TestDestination(ctx, in.ID)
	return TestResult{Delivered: problem == "", Problem: problem}, err
}

// Delivery is an alert on its way to one destination.
type Delivery struct {
	ID          int64               `json:"id"`
	To          string              `json:"to"`
	Destination string              `json:"destination,omitempty" doc:"The destination's id, unless it has been removed or has left this address."`
	State       store.DeliveryState `json:"state"`
	Attempts    int                 `json:"attempts"`
	FirstAt     time.Time           `json:"first_at,omitzero" doc:"When it was first tried."`
	NextAt      time.Time           `json:"next_at,omitzero" doc:"When a waiting delivery is due again."`
	Problem     string              `json:"problem,omitempty" doc:"Why the last attempt at it, or at its destination, failed."`
	Event       fleet.Event         `json:"event"`
}

func showDelivery(d manage.Delivery) Delivery {
	shown := Delivery{ID: d.ID, To: d.To, Destination: d.DestinationID, State: d.State, Attempts: d.Attempts,
		FirstAt: moment(d.First), Problem: d.Problem, Event: d.Event}
	if d.State == store.Waiting {
		shown.NextAt = moment(d.Next)
	}
	return shown
}

func (c caller) listDeliveries(ctx context.Context, in *Paging) (List[Delivery], error) {
	read := func(before int64, most int) ([]manage.Delivery, error) { return c.Deliveries(ctx, before, most) }
	return pageOfLog(in, read, func(d manage.Delivery) int64 { return d.ID }, showDelivery)
}

type deliveryInput struct {
	ID int64 `path:"id"`
}

func (c caller) redeliver(ctx context.Context, in *deliveryInput) error {
	return c.Redeliver(ctx, in.ID)
}
