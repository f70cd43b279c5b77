package dashboard

import (
	"slices"
	"strings"

	"ajar/fleet"
	"ajar/fleet/snapshot"
	"ajar/internal/refusal"
	"ajar/manage"
	"ajar/web/view"
)

func (v *visit) toneOf(f manage.FleetDetail) view.Tone { return view.FleetTone(v.org.Live, f.Fleet) }

// byUrgency keeps the file's order among fleets in the same state.
func (v *visit) byUrgency(fleets []manage.FleetDetail) (sorted []manage.FleetDetail) {
	byTone := make([][]manage.FleetDetail, len(view.Tones))
	for _, f := range fleets {
		place := v.toneOf(f).Urgency()
		byTone[place] = append(byTone[place], f)
	}
	return slices.Concat(byTone...)
}

func snapshots(fleets []manage.FleetDetail) []*snapshot.Fleet {
	all := make([]*snapshot.Fleet, len(fleets))
	for i, f := range fleets {
		all[i] = f.Fleet
	}
	return all
}

// listing is one page of the fleets or the timers that match ?q= and ?state=.
type listing struct {
	shown        []manage.FleetDetail
	all, matches int
	paging
}

func (v *visit) list(timers bool) listing {
	all := only(v.org.Fleets, func(f manage.FleetDetail) bool { return (f.Config.Timer != nil) == timers })
	text := strings.ToLower(strings.TrimSpace(v.c.QueryParam("q")))
	state := view.Tone(v.c.QueryParam("state"))
	matching := only(all, func(f manage.FleetDetail) bool {
		return (state == "" || v.toneOf(f) == state) && strings.Contains(strings.ToLower(f.Config.Name+"\n"+f.Config.Title), text)
	})
	l := listing{all: len(all), matches: len(matching)}
	l.shown, l.paging = pageOf(v, v.byUrgency(matching))
	return l
}

func showFleets(v *visit) error {
	return v.show(screen{title: "Fleets", section: "/fleets", live: true}, fleetsPage(v, v.list(false)))
}

func showTimers(v *visit) error {
	return v.show(screen{title: "Timers", section: "/timers", live: true}, timersPage(v, v.list(true)))
}

// fleet is the one that the address names.
func (v *visit) fleet() (manage.FleetDetail, error) { return v.org.Fleet(v.c.Param("fleet")) }

func sectionOf(f manage.FleetDetail) (path, label string) {
	if f.Config.Timer != nil {
		return "/timers", "Timers"
	}
	return "/fleets", "Fleets"
}

func (v *visit) fleetScreen(f manage.FleetDetail, title string, live bool) screen {
	section, _ := sectionOf(f)
	return screen{title: title, section: section, tone: v.toneOf(f), live: live}
}

func showFleet(v *visit) error {
	f, err := v.fleet()
	if err != nil {
		return err
	}
	return v.show(v.fleetScreen(f, titleOf(f.Config), true), fleetPage(v, f))
}

func showDay(v *visit) error {
	f, err := v.fleet()
	if err != nil {
		return err
	}
	day, found := v.parts.Day(f.Fleet, v.c.Param("date"))
	if !found {
		return refusal.NotFound("This fleet has no record of that day.")
	}
	return v.show(v.fleetScreen(f, titleOf(f.Config)+" on "+v.c.Param("date"), true), day)
}

func deleteFleet(v *visit) error {
	name := v.c.Param("fleet")
	if err := v.caller.DeleteFleet(v.ctx, name); err != nil {
		return err
	}
	return v.done(v.link(""), "Ajar no longer watches "+name+". Its history comes back if you add that name again.")
}

func (v *visit) checkInWords(f manage.FleetDetail) string {
	words := "It has never checked in."
	if f.CheckedIn != 0 {
		words = "It last checked in " + v.relative(f.CheckedIn) + "."
	}
	switch {
	case f.Running():
		return words + " It started " + v.relative(f.Started) + ", and has not finished."
	case f.Failing():
		return words + " It reported a failure " + v.relative(f.Failed) + "."
	case f.Due == 0:
		return words
	case f.Due < v.now():
		return words + " A check-in was due " + v.relative(f.Due) + "."
	}
	return words + " The next is due " + v.relative(f.Due) + "."
}

func scheduleWords(t *fleet.Timer) string {
	if t.Cron != "" {
		return t.Cron + " in " + fleet.Site{Zone: t.Zone}.Location().String()
	}
	return "Every " + fleet.Lasting(t.Period)
}

func (v *visit) pingAddress(f manage.FleetDetail) string {
	return v.public.String() + "/ping/" + f.Ping
}
