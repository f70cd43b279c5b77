package dashboard

import (
	"cmp"
	"slices"
	"strings"

	"ajar/fleet"
	"ajar/internal/xslices"
	"ajar/manage"
	"ajar/store"
	"ajar/web/view"
)

const (
	// maxPerKind keeps one kind of trouble from burying the others.
	maxPerKind = 6
	// maxOnHome is how many fleets Home lists.
	maxOnHome = 8
	// Home reports failures among this many deliveries, and none older than this, so that old ones drop out.
	maxRecentDeliveries = 200
	maxDeliveryAge      = 7 * fleet.Day
)

// concern is something that needs attention, and where to give it.
type concern struct {
	tone                   view.Tone
	title, detail, address string
	// dismiss has the ids of the deliveries that it is about, if they can be dismissed.
	dismiss string
}

func showHome(r *request) error {
	deliveries, err := r.caller.Messages(r.ctx, maxRecentDeliveries)
	if err != nil {
		return err
	}
	alarms, err := r.caller.Alarms(r.ctx)
	if err != nil {
		return err
	}
	fleets := r.byUrgency(r.org.Fleets)
	concerns := slices.Concat(r.alarmConcerns(alarms),
		r.fleetConcerns(fleets), r.agreeConcerns(fleets), r.incidentConcerns(),
		r.deliveryConcerns(deliveries), r.certificateConcerns(), r.domainConcerns(), r.regionConcerns())
	slices.SortStableFunc(concerns, func(a, b concern) int { return cmp.Compare(a.tone.Urgency(), b.tone.Urgency()) })
	if len(fleets) > 0 && len(r.org.Destinations) == 0 {
		concerns = append(concerns, concern{
			tone:    view.Degraded,
			title:   "Nobody is told when something breaks",
			detail:  "There is no alert destination yet.",
			address: r.link("/destinations"),
		})
	}
	headline := view.NewHeadline(r.org.Live, r.org.Live.Fleets)
	body := homePage(r, headline, concerns, fleets)
	return r.show(screen{title: headline.Text, tone: headline.Tone, live: len(fleets) > 0}, body)
}

// topConcerns describes the first maxPerKind items, and adds a concern that counts the rest.
// Each leads to address, unless describe gives it another.
func topConcerns[Item any](items []Item, noun, address string, describe func(Item) concern) (concerns []concern) {
	for i, item := range items[:min(len(items), maxPerKind+1)] {
		c := describe(item)
		if i == maxPerKind {
			c = concern{tone: c.tone, title: "And " + fleet.Count(len(items)-maxPerKind, "more "+noun)}
		}
		c.address = cmp.Or(c.address, address)
		concerns = append(concerns, c)
	}
	return concerns
}

// fleetConcerns leaves out a fleet that is too new to have been checked.
func (r *request) fleetConcerns(fleets []manage.FleetDetail) []concern {
	unhealthy := xslices.Filter(fleets, func(f manage.FleetDetail) bool {
		lags := len(f.Lagging) > 0 && r.toneOf(f) == view.Up
		isNew := f.Checked == 0 && !f.Lapsed || f.AwaitsFirstCheckIn()
		return lags || r.toneOf(f).Urgency() <= view.Degraded.Urgency() && !isNew
	})
	return topConcerns(unhealthy, "fleet", r.link("/fleets"), func(f manage.FleetDetail) concern {
		tone := r.toneOf(f)
		c := concern{
			tone:    tone,
			title:   titleOf(f.Config) + " is " + strings.ToLower(tone.Word()),
			detail:  r.parts.Summary(f.FleetStatus),
			address: r.fleetLink(f.Config.Name, ""),
		}
		if tone == view.Up {
			c.tone = view.Degraded
			c.title = titleOf(f.Config) + " has a host that lags"
		}
		if len(f.ExplainedBy(r.org.Live.At)) > 0 {
			c.tone = view.Maintenance
			c.title += ", during planned maintenance"
		}
		if f.Config.Timer != nil {
			c.detail = r.checkInSummary(f)
		}
		return c
	})
}

// agreeConcerns waits for the alarm, so that a rolling deploy needs no attention.
func (r *request) agreeConcerns(fleets []manage.FleetDetail) []concern {
	split := xslices.Filter(fleets, func(f manage.FleetDetail) bool { return f.Judged.Disagrees && !f.Lapsed })
	return topConcerns(split, "fleet", r.link("/fleets"), func(f manage.FleetDetail) concern {
		c := concern{
			tone:    view.Degraded,
			title:   titleOf(f.Config) + " has hosts that disagree",
			address: r.fleetLink(f.Config.Name, "#agree"),
		}
		comparisons := f.Verdict.Compare(nil)
		if i := slices.IndexFunc(comparisons, fleet.Comparison.Differs); i >= 0 {
			c.detail = strings.ReplaceAll(comparisons[i].String(), "`", "") + "."
		}
		return c
	})
}

func (r *request) incidentConcerns() []concern {
	open := xslices.Filter(r.org.Live.Incidents, fleet.Incident.Ongoing)
	held := r.heldIncidents()
	return topConcerns(open, "open incident", r.link("/incidents"), func(source fleet.Incident) concern {
		i := view.NewIncident(r.org.Live, source)
		lastUpdate := "No update has been posted."
		if held[source.ID] {
			lastUpdate = "It is waiting to be published."
		}
		if len(i.Updates) > 0 {
			lastUpdate = "The last update was " + r.relative(i.Updates[len(i.Updates)-1].At) + "."
		}
		return concern{
			tone:    i.Tone(),
			title:   "Open incident: " + i.Title,
			detail:  "It began " + r.relative(i.Start) + ". " + lastUpdate,
			address: r.link("/" + i.Path()),
		}
	})
}

func (r *request) deliveryConcerns(deliveries []manage.Delivery) (concerns []concern) {
	failed := map[store.DeliveryState][]manage.Delivery{}
	for _, d := range deliveries {
		recent := r.Service.Now().Sub(d.Event.Timestamp) < maxDeliveryAge
		if recent && needsAttention(d) {
			failed[d.State] = append(failed[d.State], d)
		}
	}
	add := func(state store.DeliveryState, outcome string) {
		if list := failed[state]; len(list) > 0 {
			concerns = append(concerns, concern{
				tone:    deliveryTones[state],
				title:   fleet.Count(len(list), "recent alert") + outcome,
				detail:  sentence("The latest was for the " + list[0].To + ": " + list[0].Problem),
				address: r.link("/deliveries"),
			})
		}
	}
	add(store.SetAside, " set aside, undelivered")
	if len(concerns) > 0 && r.canEdit() {
		concerns[0].dismiss = deliveryIDs(failed[store.SetAside])
	}
	add(store.Waiting, " still being tried")
	return concerns
}

func (r *request) certificateConcerns() []concern {
	failing := xslices.Filter(r.certificates(), func(c certificate) bool { return c.tone != view.Up })
	return topConcerns(failing, "certificate", r.link("/certificates"), func(c certificate) concern {
		title := "The " + c.Title() + " " + c.Condition(r.org.Live.At)
		hosts := someOf(xslices.Set(c.hosts), "host")
		detail := "It is " + c.Use([]string{hosts}) + ", and affects " + someOf(c.fleets, "fleet") + "."
		return concern{tone: c.tone, title: title, detail: detail}
	})
}

func (r *request) domainConcerns() []concern {
	failing := xslices.Filter(r.domains(), func(d domain) bool {
		return d.tone == view.Down || d.tone == view.Degraded
	})
	return topConcerns(failing, "domain", r.link("/certificates#domains"), func(d domain) concern {
		title := "The domain " + d.Domain + " " + cmp.Or(d.Status.Trouble(), "needs renewing")
		return concern{tone: d.tone, title: title, detail: view.Capital(d.left) + "."}
	})
}

func (r *request) regionConcerns() []concern {
	probing := slices.ContainsFunc(r.org.Regions, func(region store.Region) bool { return region.Seen != 0 })
	if !probing && len(r.org.Fleets) > 0 {
		return []concern{{
			tone:    view.Unknown,
			title:   "No region is probing",
			detail:  "Nothing can be checked until a prober has started.",
			address: r.link("/regions"),
		}}
	}
	silent := xslices.Filter(r.org.Regions, func(region store.Region) bool { return region.Silent != 0 })
	return topConcerns(silent, "silent region", r.link("/regions"), func(region store.Region) concern {
		detail := "It was last heard from " + r.relative(region.Seen) + ", and casts no vote."
		return concern{tone: view.Degraded, title: "Region " + region.Name + " is silent", detail: detail}
	})
}
