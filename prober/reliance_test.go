package prober_test

import (
	"fmt"
	"slices"
	"testing"

	"ajar/fleet"
	"ajar/fleet/explain"
	"ajar/simnet"
)

// singlePoints lists the providers and domains that would each take the fleet down.
func singlePoints(f *fleet.Fleet, found *fleet.Findings) string {
	var names []string
	for _, point := range explain.Analyse(f, fleet.Judge(f, []fleet.Report{{Findings: found}})).SinglePoints {
		if point.Failure.Kind == explain.Provider || point.Failure.Kind == explain.Domain {
			names = append(names, point.Failure.Name)
		}
	}
	slices.Sort(names)
	return fmt.Sprint(names)
}

func TestWhatHasToFailFollowsAliasesExchangersAndSubzones(t *testing.T) {
	r := newRig(t)
	r.www.ServeMail(simnet.Mail{})
	zone, _ := r.dual()
	gamma := r.AddProvider("gamma", "gamma-dns.test")
	r.AddZone("cdn.example", gamma).Add("edge.cdn.example CNAME www.shop.test")
	r.AddZone("both.example", r.Alpha, r.Beta).Add(r.www.Records("both.example")...)
	r.AddZone("lb.dual.test", gamma).Add(r.www.Records("www.lb.dual.test")...)
	r.AddZone("eu.shop.test", r.Beta, gamma).Add(r.www.Records("www.eu.shop.test")...)
	zone.Add(r.www.Records("www.dual.test")...)
	zone.Add("near.dual.test CNAME www.dual.test", "one.dual.test CNAME www.shop.test",
		"chain.dual.test CNAME edge.cdn.example",
		"safe.dual.test CNAME both.example", "down.dual.test CNAME www.lb.dual.test",
		"dual.test MX 10 www.shop.test", "sub.dual.test MX 10 www.lb.dual.test", "two.dual.test MX 10 www.shop.test",
		"two.dual.test MX 20 www.dual.test")
	for target, want := range map[string]string{
		"http://near.dual.test":   "[dual.test]",
		"http://one.dual.test":    "[alpha-dns.test dual.test shop.test]",
		"http://chain.dual.test":  "[alpha-dns.test cdn.example dual.test gamma-dns.test shop.test]",
		"http://safe.dual.test":   "[both.example dual.test]",
		"http://down.dual.test":   "[dual.test gamma-dns.test]",
		"http://www.eu.shop.test": "[alpha-dns.test shop.test]",
		"dns:one.dual.test":       "[alpha-dns.test dual.test shop.test]",
		"mx:dual.test":            "[alpha-dns.test dual.test shop.test]",
		"mx:sub.dual.test":        "[dual.test gamma-dns.test]",
		"mx:two.dual.test":        "[dual.test]",
	} {
		f := fleetOf(target)
		found := r.probe(f)
		if got := singlePoints(f, found); got != want {
			t.Errorf("%s relies on %s, want %s\n%s", target, got, want, details(found))
		}
		r.steady(f, found, 2)
	}
}

func TestAnAliasKeepsItsZonesWhileTheyCannotBeAsked(t *testing.T) {
	r := newRig(t)
	r.shop.Add("out.shop.test CNAME a.triple.example")
	f := fleetOf("http://out.shop.test")
	found := r.expect(f, "2 open "+alpha)
	r.Block(simnet.Fault{Target: "beta", Region: region, Effect: simnet.Refuse})
	r.steady(f, found, 1)
	r.restart()
	r.steady(f, found, 1)
}

func TestOnlyZonesOfThePublicDNSAreNamed(t *testing.T) {
	r, _ := newTenantRig(t)
	r.shop.Add("old.shop.test CNAME www.secret.example")
	r.AddZone("secret.example", r.Beta).Add(r.www.Records("www.secret.example")...)
	// The resolver alone knows secret.example: the registry that the prober asks does not.
	public := simnet.NewWorld()
	defer public.Close()
	public.AddZone("shop.test", public.Alpha).Add("old.shop.test CNAME www.secret.example")
	r.splitView(public)
	for _, r.tenant = range []fleet.OrgID{2, 0} {
		r.keepsSecrets(r.expect(fleetOf("http://old.shop.test"), "2 open "+alpha), "secret", beta)
	}
}

func TestAnOperatorUnderSeveralTLDsIsOneProvider(t *testing.T) {
	r := newRig(t)
	net := r.AddProvider("one", "acme.test")
	com := r.AddProvider("two", "acme.example")
	r.AddZone("cloud.test", net, com, r.Alpha).Add(r.www.Records("cloud.test")...)
	f := fleetOf("http://cloud.test")
	r.expect(f, "2 open acme.example", "2 open "+alpha)

	t.Log("the fleet's own names can keep them apart")
	f.Providers = []fleet.Provider{{Name: "ours", Nameservers: []string{"ns1.acme.example", "ns2.acme.example"}}}
	r.expect(f, "2 open ours", "2 open acme.test", "2 open "+alpha)
}

func TestADarkProviderOfAnotherZoneIsNoSpare(t *testing.T) {
	r := newRig(t)
	gamma := r.AddProvider("gamma", "gamma-dns.test")
	r.AddZone("cdn.example", r.Beta, gamma).Add(r.www.Records("cdn.example")...)
	r.AddZone("eu.cdn.example", r.Alpha).Add(r.www.Records("www.eu.cdn.example")...)
	r.shop.Add("out.shop.test CNAME cdn.example")
	for target, domains := range map[string]string{
		"http://out.shop.test":      "cdn.example shop.test",
		"http://www.eu.cdn.example": "cdn.example",
	} {
		f := fleetOf(target)
		r.restart()
		want := "[" + alpha + " " + domains + "]"
		if got := singlePoints(f, r.probe(f)); got != want {
			t.Errorf("%s relies on %s, want %s", target, got, want)
		}
		lift := r.Block(simnet.Fault{Target: "gamma", Effect: simnet.Refuse})
		r.restart()
		found := r.probe(f)
		want = "[" + alpha + " " + beta + " " + domains + "]"
		if got := singlePoints(f, found); got != want {
			t.Errorf("with gamma dark, %s relies on %s, want %s", target, got, want)
		}
		r.steady(f, found, 2)
		lift()
	}
}
