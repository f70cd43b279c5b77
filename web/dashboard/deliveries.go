package dashboard

import (
	"strconv"

	"ajar/manage"
	"ajar/store"
	"ajar/web/view"
)

func showDeliveries(v *visit) error {
	deliveries, p, err := pageBefore(v, "/deliveries", v.caller.Deliveries, func(d manage.Delivery) int64 { return d.ID })
	if err != nil {
		return err
	}
	outdated, err := v.caller.Outdated(v.ctx, deliveries)
	if err != nil {
		return err
	}
	return v.show(screen{title: "Deliveries", section: "/deliveries", live: true}, deliveriesPage(v, deliveries, outdated, p))
}

func redeliver(v *visit) error {
	id, _ := strconv.ParseInt(v.c.Param("id"), 10, 64) // no delivery has the id 0
	if err := v.caller.Redeliver(v.ctx, id); err != nil {
		return err
	}
	return v.done(v.link("/deliveries"), "The alert is on its way again.")
}

var deliveryTones = map[store.DeliveryState]view.Tone{store.Delivered: view.Up, store.Waiting: view.Degraded, store.SetAside: view.Down}
