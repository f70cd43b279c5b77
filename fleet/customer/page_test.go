package customer_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/fleet/customer"
	"ajar/fleet/snapshot"
	"ajar/internal/xslices"
	"ajar/test/fixture"
)

const hour = time.Hour

var outage = fixture.Closed(fixture.Everywhere, fleet.StageConnect)

func ago(d time.Duration) fleet.Instant { return fixture.Now.Add(-d) }

// healthy has been up for 100 hours.
func healthy(id fleet.ID, name string) *fixture.Builder {
	return fixture.NewFleet(id, name, "", fixture.Hosts("a", "b"),
		"https://{host}.example.com/", "https://{host}.example.net/").Since(100 * hour)
}

// pageOf has one component, of all the fleets.
func pageOf(needAny bool, fleets ...*fixture.Builder) *snapshot.Page {
	page := fixture.Page(fleets...)
	names := xslices.Map(fleets, func(b *fixture.Builder) string { return b.Config.Name })
	page.Site.Components = []fleet.Component{{Name: "shop", Fleets: names, NeedAny: needAny}}
	return page
}

func shopOf(page *snapshot.Page) *customer.Component { return customer.NewPage(page).Component("shop") }

func TestAComponentShowsWhatCustomersWouldFeel(t *testing.T) {
	closed := func(doors fixture.Doors) fixture.Fault { return fixture.Closed(doors, fleet.StageConnect) }
	for name, c := range map[string]struct {
		fault fixture.Fault
		want  customer.State
	}{
		"a lost spare":        {closed(fixture.OnHosts("a")), customer.Operational},
		"a dark provider":     {closed(fixture.OnPath("route53")), customer.Operational},
		"no IPv6":             {closed(fixture.OnPath("IPv6")), customer.Partial},
		"a locked-out region": {closed(fixture.Doors(fixture.Everywhere).From("hetzner-fsn1")), customer.Partial},
		"slow answers":        {fixture.Slow(fixture.Everywhere), customer.Slow},
		"an outage":           {outage, customer.Down},
		"blind probers":       {fixture.Blind(fixture.Everywhere, fleet.NoIPv6), customer.Unknown},
	} {
		shop := shopOf(pageOf(false, healthy(1, "web").Since(hour, c.fault), healthy(2, "db")))
		if past := shop.History[len(shop.History)-1].State(); shop.State != c.want || past != c.want {
			t.Errorf("with %s it is %s and was %s, want %s", name, shop.State, past, c.want)
		}
	}
}

func TestANewTimerLeavesTheHeadlineAlone(t *testing.T) {
	page := pageOf(false, healthy(1, "web"))
	timer := &snapshot.FleetStatus{
		ID: 2, Config: &fleet.Fleet{Name: "backup", Timer: &fleet.Timer{Period: fleet.Day}}, Verdict: &fleet.Verdict{},
	}
	page.Fleets = append(page.Fleets, timer)
	page.Site.Components = append(page.Site.Components, fleet.Component{Name: "backup", Fleets: []string{"backup"}})
	want := func(when string, state customer.State) {
		t.Helper()
		p := customer.NewPage(page)
		if group := p.Groups[0].Whole().State; p.State() != state || group != state {
			t.Errorf("%s, the page is %s and the group %s, want %s", when, p.State(), group, state)
		}
		if own := p.Component("backup").State; own != customer.Unknown {
			t.Errorf("%s, the timer is %s", when, own)
		}
	}
	want("before its first check-in", customer.Operational)
	timer.Lapsed = true
	want("when nobody judges it", customer.Unknown)
	timer.Lapsed = false
	page.Site.Components = page.Site.Components[1:]
	want("alone", customer.Unknown)
}

// Each hour of each fleet is up, down or unwatched, and the component's figures are counted by hand.
func TestAComponentsFiguresFollowFromItsFleets(t *testing.T) {
	const hours = 30
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		var fleets []*fixture.Builder
		var up, down [hours]int
		for id := range fleet.ID(3) {
			b := fixture.NewFleet(id+1, fmt.Sprint("f", id), "", fixture.Hosts("a"))
			for h := range hours {
				switch roll := random.IntN(5); {
				case roll < 2:
					b.Run(time.Duration(hours-h)*hour, hour, outage)
					down[h]++
				case roll < 4 || h == 0:
					b.Run(time.Duration(hours-h)*hour, hour)
					up[h]++
				}
			}
			fleets = append(fleets, b)
		}
		count := func(of [hours]int, atLeast int) time.Duration {
			return hour * time.Duration(len(xslices.Filter(of[:], func(n int) bool { return n >= atLeast })))
		}
		if u := shopOf(pageOf(false, fleets...)).Uptime(0); u.Up != count(up, 3) || u.Down != count(down, 1) {
			t.Errorf("seed %d, needing all: %+v", seed, u)
		}
		if u := shopOf(pageOf(true, fleets...)).Uptime(0); u.Up != count(up, 1) || u.Down != count(down, 3) {
			t.Errorf("seed %d, needing any: %+v", seed, u)
		}
	}
}

func TestAFleetThatJoinsLaterLeavesThePastAlone(t *testing.T) {
	young := fixture.NewFleet(2, "new", "", fixture.Hosts("a")).Since(hour)
	if u := shopOf(pageOf(false, healthy(1, "web"), young)).Uptime(0); u.Up != 100*hour || u.Unknown != 0 {
		t.Errorf("%+v", u)
	}
}

func TestOneFleetsWindowDoesNotExcuseAComponentThatNeedsAny(t *testing.T) {
	eu := healthy(1, "eu").RunUnder(fleet.Windows{{}}, 5*hour, 2*hour, outage)
	eu.Maintenance = fleet.Windows{{Start: ago(-hour), End: ago(-2 * hour)}}
	us := healthy(2, "us").Run(4*hour, hour, outage)
	either := customer.NewPage(pageOf(true, eu, us))
	if u := either.Components[0].Uptime(0); u.Down != hour || u.Maintenance != 0 || len(either.Windows) != 0 {
		t.Errorf("needing any: %+v, with %d windows", u, len(either.Windows))
	}
	both := customer.NewPage(pageOf(false, eu, us))
	if u := both.Components[0].Uptime(0); u.Down != hour || u.Maintenance != hour || len(both.Windows) != 1 {
		t.Errorf("needing all: %+v, with %d windows", u, len(both.Windows))
	}
}

func describe(incidents []customer.Incident) string {
	return strings.Join(xslices.Map(incidents, func(i customer.Incident) string {
		return fmt.Sprint(i.ID, i.Merged, " ", fixture.Now.Sub(i.Start).Hours(), "-", fixture.Now.Sub(i.End).Hours())
	}), ", ")
}

func TestAnOutageIsOneIncidentAndALostSpareIsNone(t *testing.T) {
	eu := healthy(1, "eu").Run(20*hour, hour, outage).Run(10*hour, 4*hour, outage)
	us := healthy(2, "us").Run(8*hour, 4*hour, outage)
	for needAny, want := range map[bool]string{false: "first[second] 10-4, alone[] 20-19", true: "first[second] 8-6"} {
		page := pageOf(needAny, eu, us)
		page.Incidents = []fleet.Incident{
			{ID: "host", Fleet: 1, Host: "a", Start: ago(2 * hour), End: ago(hour)},
			{ID: "second", Fleet: 2, Start: ago(8 * hour), End: ago(4 * hour)},
			{ID: "first", Fleet: 1, Cause: "8 doors took no connection.", Start: ago(10 * hour), End: ago(6 * hour)},
			{ID: "alone", Fleet: 1, Start: ago(20 * hour), End: ago(19 * hour)},
			{ID: "elsewhere", Fleet: 9, Start: ago(30 * hour), End: ago(29 * hour)},
		}
		view := customer.NewPage(page)
		if got := describe(view.Incidents); got != want {
			t.Errorf("needing any is %t: got %s, want %s", needAny, got, want)
		}
		if i, _ := view.Incident("second"); i.ID != "first" || i.Cause != "" || i.Fleet != 0 {
			t.Errorf("the second's permalink leads to %+v", i)
		}
	}
}

func TestIncidentsByHandMakeComponentsWorseAndNeverBetter(t *testing.T) {
	page := pageOf(false, healthy(1, "web").Run(9*hour, hour, outage))
	page.Site.Components = append(page.Site.Components, fleet.Component{Name: "support"})
	page.Incidents = []fleet.Incident{
		{ID: "phones", Manual: true, Components: []string{"support"}, Impact: fleet.Major, Start: ago(hour)},
		{ID: "orders", Manual: true, Fleet: 1, Impact: fleet.Critical, Start: ago(5 * hour), End: ago(3 * hour)},
		{ID: "all", Manual: true, Shows: fleet.ShowDegraded, Start: ago(10 * hour), End: ago(7 * hour)},
	}
	view := customer.NewPage(page)
	shop := view.Component("shop")
	if u := shop.Uptime(0); shop.State != customer.Operational || u.Down != 3*hour || u.Degraded != 2*hour {
		t.Errorf("the shop is %s, with %+v", shop.State, u)
	}
	support := view.Component("support")
	if u := support.Uptime(0); support.State != customer.Partial || support.Measured || u.Degraded != 4*hour {
		t.Errorf("support is %s, with %+v", support.State, u)
	}
	if whole := view.Groups[0].Whole(); whole.State != customer.Partial || whole.Uptime(0).Down != 3*hour {
		t.Errorf("together they are %s, with %+v", whole.State, whole.Uptime(0))
	}
}

func TestComponentsKeepTheirOrderWithinGroups(t *testing.T) {
	page := fixture.Page()
	for pair := range strings.FieldsSeq("a/ b/One c/Two d/One e/ f/") {
		name, group, _ := strings.Cut(pair, "/")
		page.Site.Components = append(page.Site.Components, fleet.Component{Name: name, Group: group})
	}
	got := xslices.Map(customer.NewPage(page).Groups, func(g *customer.Group) string {
		return g.Title + fmt.Sprint(xslices.Map(g.Components, func(c *customer.Component) string { return c.Name }))
	})
	if want := []string{"[a]", "One[b d]", "Two[c]", "[e f]"}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
