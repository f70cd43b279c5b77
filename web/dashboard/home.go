package dashboard

import (
	"cmp"
	"slices"
	"strings"

	"ajar/fleet"
	"ajar/manage"
	"ajar/store"
	"ajar/web/view"
)

const (
	// maxOfAKind keeps one kind of trouble from burying the others.
	maxOfAKind = 6
	// maxOnHome is how many fleets Home lists.
	maxOnHome = 8
	// Home looks this far back for alerts that did not arrive, so that it does not nag for ever.
	recentDeliveries, recently = 200, 7 * fleet.Day
)

// concern is something that needs attention, and where to give it.
type concern struct {
	tone                   view.Tone
	title, detail, address string
}

func showHome(v *visit) error {
	deliveries, err := v.caller.Deliveries(v.ctx, 0, recentDeliveries)
	if err != nil {
		return err
	}
	fleets := v.byUrgency(v.org.Fleets)
	concerns := slices.Concat(v.fleetConcerns(fleets), v.incidentConcerns(), v.deliveryConcerns(deliveries), v.certificateConcerns(), v.domainConcerns(), v.regionConcerns())
	slices.SortStableFunc(concerns, func(a, b concern) int { return cmp.Compare(a.tone.Urgency(), b.tone.Urgency()) })
	if len(fleets) > 0 && len(v.org.Destinations) == 0 {
		concerns = append(concerns, concern{view.Degraded, "Nobody is told when something breaks", "There is no alert destination yet.", v.link("/destinations")})
	}
	headline := view.NewHeadline(v.org.Live, v.org.Live.Fleets)
	return v.show(screen{title: headline.Text, tone: headline.Tone, live: len(fleets) > 0}, homePage(v, headline, concerns, fleets))
}

// few words the first of some troubles, and counts the rest.
func few[Item any](items []Item, noun, address string, word func(Item) concern) (concerns []concern) {
	for _, item := range items[:min(len(items), maxOfAKind)] {
		concerns = append(concerns, word(item))
	}
	if rest := len(items) - maxOfAKind; rest > 0 {
		concerns = append(concerns, concern{tone: word(items[maxOfAKind]).tone, title: "And " + fleet.Count(rest, "more "+noun), address: address})
	}
	return concerns
}

func only[Item any](items []Item, keep func(Item) bool) (kept []Item) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// fleetConcerns leaves out a fleet that is too new to have been checked.
func (v *visit) fleetConcerns(fleets []manage.FleetDetail) []concern {
	troubled := only(fleets, func(f manage.FleetDetail) bool {
		return v.toneOf(f).Urgency() <= view.Degraded.Urgency() && (f.Checked != 0 || f.Lapsed)
	})
	return few(troubled, "fleet", v.link("/fleets"), func(f manage.FleetDetail) concern {
		c := concern{tone: v.toneOf(f), title: titleOf(f.Config) + " is " + strings.ToLower(v.toneOf(f).Word()), address: v.fleetLink(f.Config.Name, "")}
		c.detail = v.parts.Summary(f.Fleet)
		if f.Config.Timer != nil {
			c.detail = v.checkInWords(f)
		}
		return c
	})
}

func (v *visit) incidentConcerns() []concern {
	return few(only(v.org.Live.Incidents, fleet.Incident.Ongoing), "open incident", v.link("/incidents"), func(source fleet.Incident) concern {
		i := view.NewIncident(v.org.Live, source)
		said := "No update has been posted."
		if len(i.Updates) > 0 {
			said = "The last update was " + v.relative(i.Updates[len(i.Updates)-1].At) + "."
		}
		return concern{i.Tone(), "Open incident: " + i.Title, "It began " + v.relative(i.Start) + ". " + said, v.link("/" + i.Path())}
	})
}

func (v *visit) deliveryConcerns(deliveries []manage.Delivery) (concerns []concern) {
	deliveries = only(deliveries, func(d manage.Delivery) bool {
		return d.DestinationID != "" && v.Service.Now().Sub(d.Event.Timestamp) < recently
	})
	add := func(tone view.Tone, fate string, failed []manage.Delivery) {
		if len(failed) > 0 {
			concerns = append(concerns, concern{tone, fleet.Count(len(failed), "recent alert") + fate, sentence("The latest was for the " + failed[0].To + ": " + failed[0].Problem), v.link("/deliveries")})
		}
	}
	add(view.Down, " set aside, undelivered", only(deliveries, func(d manage.Delivery) bool { return d.State == store.SetAside }))
	add(view.Degraded, " still being tried", only(deliveries, func(d manage.Delivery) bool { return d.State == store.Waiting && d.Problem != "" }))
	return concerns
}

func (v *visit) certificateConcerns() []concern {
	return few(only(v.certificates(), func(c certificate) bool { return c.tone != view.Up }), "certificate", v.link("/certificates"), func(c certificate) concern {
		return concern{c.tone, "The certificate for " + c.Subject() + " " + c.Condition(v.org.Live.At), "It is served by " + fleet.List(c.fleets) + ".", v.link("/certificates")}
	})
}

func (v *visit) domainConcerns() []concern {
	return few(only(v.domains(), func(d domain) bool { return d.tone == view.Down || d.tone == view.Degraded }), "domain", v.link("/certificates#domains"), func(d domain) concern {
		title := "The domain " + d.Domain + " " + cmp.Or(d.Status.Trouble(), "needs renewing")
		return concern{d.tone, title, view.Capital(d.left) + ".", v.link("/certificates#domains")}
	})
}

func (v *visit) regionConcerns() []concern {
	if !slices.ContainsFunc(v.org.Regions, func(r store.Region) bool { return r.Seen != 0 }) && len(v.org.Fleets) > 0 {
		return []concern{{view.Unknown, "No region is probing", "Nothing can be checked until a prober has started.", v.link("/regions")}}
	}
	return few(only(v.org.Regions, func(r store.Region) bool { return r.Silent != 0 }), "silent region", v.link("/regions"), func(r store.Region) concern {
		return concern{view.Degraded, "Region " + r.Name + " is silent", "It was last heard from " + v.relative(r.Seen) + ", and casts no vote.", v.link("/regions")}
	})
}
