package survey_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ajar/config"
	"ajar/fleet"
	"ajar/internal/refusal"
	"ajar/manage/survey"
	"ajar/prober"
	"ajar/simnet"
)

type shop struct {
	*simnet.World
	zone *simnet.Zone
	host *simnet.Host
}

// newShop has a web and mail server, at which no name points yet.
func newShop(t *testing.T, domain string) shop {
	s := shop{World: simnet.NewWorld()}
	t.Cleanup(s.Close)
	s.zone = s.AddZone(domain, s.Alpha, s.Beta)
	s.host = s.AddHost("shop")
	s.host.SetCertificate(s.CA.Issue(40*fleet.Day, domain, "*."+domain))
	s.host.ServeWeb(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	s.host.ServeMail(simnet.Mail{})
	return s
}

func (s shop) publish(names ...string) {
	for _, name := range names {
		s.Publish(name, s.host)
	}
}

func (s shop) survey(t *testing.T, domain string) (survey.Survey, error) {
	p, err := prober.New(prober.Options{Network: s.Network("here"), AllowNet: simnet.Ranges})
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	return survey.Run(t.Context(), p, prober.Job{}, domain)
}

func targets(s survey.Survey) string {
	var words []string
	for _, f := range s.Fleets {
		words = append(words, f.Name+":")
		for _, target := range f.Value.Targets {
			words = append(words, string(target.URL))
		}
	}
	return strings.Join(words, " ")
}

func TestWhatADomainShows(t *testing.T) {
	s := newShop(t, "shop.test")
	s.publish("shop.test", "www.shop.test", "mx.shop.test")
	s.zone.Add("shop.test MX 10 mx.shop.test", "shop.test MX 20 a.triple.test")
	found, err := s.survey(t, "shop.test")
	if err != nil {
		t.Fatal(err)
	}
	got := []string{
		targets(found), strings.Join(found.Providers, " "), strings.Join(found.Sites[1].Addresses, " "),
		strings.Join(found.Notes, " "),
	}
	for _, e := range found.Exchangers {
		got = append(got, e.Name+" "+e.State.String())
	}
	for _, c := range found.Certificates {
		got = append(got, c.Subject())
	}
	want := []string{"shop.test: https://shop.test/ https://www.shop.test/ shop.test-mail: mx:shop.test",
		"alpha-dns.test beta-dns.example",
		s.host.IPv4.String() + " " + s.host.IPv6.String(), "", "a.triple.test open", "mx.shop.test open",
		"shop.test (and 1 more name)"}
	if diff := cmp.Diff(want, got); diff != "" || !found.WWW {
		t.Errorf("www: %t (-want +got):\n%s", found.WWW, diff)
	}
}

func TestTheFileLoadsWithItsAdviceTaken(t *testing.T) {
	s := newShop(t, "shop.test")
	s.publish("shop.test")
	s.zone.Add("shop.test MX 10 a.triple.test")
	found, err := s.survey(t, "shop.test")
	if err != nil {
		t.Fatal(err)
	}
	text := string(found.YAML())
	cfg, err := config.Parse("x", []byte(text), config.Options{})
	if err != nil || !cmp.Equal(cfg.Spec.Fleets, found.Fleets) ||
		!strings.Contains(text, "# Mail goes to a.triple.test.") {
		t.Fatalf("%v in:\n%s", err, text)
	}
	text = strings.NewReplacer("# alerts:\n# ", "alerts:\n", "# timers:\n# ", "timers:\n").Replace(text)
	cfg, err = config.Parse("x", []byte(text), config.Options{
		LookupEnv: func(string) (string, bool) { return "https://a.example/", true },
	})
	if err != nil || len(cfg.Alerts) != 1 || len(cfg.Fleets) != 3 {
		t.Errorf("%v in:\n%s", err, text)
	}
}

func TestTheFleetsFitTheDomain(t *testing.T) {
	const web = "shop.test: https://shop.test/"
	refuse := func(port uint16) func(shop) {
		return func(s shop) { s.Block(simnet.Fault{Port: port, Effect: simnet.Refuse}) }
	}
	mail := func(record string) func(shop) { return func(s shop) { s.zone.Add("shop.test MX " + record) } }
	for name, c := range map[string]struct {
		arrange     func(shop)
		want, noted string
	}{
		"no MX record, though port 25 answers": {func(shop) {}, web, ""},
		"a null MX":                            {mail("0 ."), web, ""},
		"its own exchanger":                    {mail("10 shop.test"), web + " shop.test-mail: mx:shop.test", ""},
		"mail alone":                           {mail("10 a.triple.test"), "shop.test-mail: mx:shop.test", ""},
		"www alone": {func(s shop) { s.publish("www.shop.test") },
			"shop.test: https://www.shop.test/", ""},
		"www with no server": {func(s shop) { s.Publish("www.shop.test", s.AddHost("idle")) }, web,
			"left out"},
		"no HTTPS": {refuse(443), "shop.test: http://shop.test/", "not over HTTPS"},
		"a bad certificate": {func(s shop) {
			s.host.SetCertificate(simnet.SelfSigned(fleet.Day,
				"shop.test"))
		}, web, "not working now"},
		"dead over IPv6": {func(s shop) {
			s.Block(simnet.Fault{Target: "shop", Family: fleet.IPv6,
				Effect: simnet.Refuse})
		}, web, "only partly"},
		"port 25 blocked here": {func(s shop) {
			mail("10 a.triple.test")(s)
			s.Block(simnet.Fault{Port: 25})
		}, web + " shop.test-mail: mx:shop.test", "cannot reach port 25"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newShop(t, "shop.test")
			if !strings.HasSuffix(name, " alone") {
				s.publish("shop.test")
			}
			c.arrange(s)
			found, err := s.survey(t, "shop.test")
			notes := strings.Join(found.Notes, " ")
			if err != nil || targets(found) != c.want || !strings.Contains(notes, c.noted) ||
				c.noted == "" && notes != "" {
				t.Errorf("got %q, %q, %v", targets(found), notes, err)
			}
		})
	}
}

func TestWhatPeoplePaste(t *testing.T) {
	const ascii = "xn--bcher-kva.test"
	s := newShop(t, ascii)
	s.publish(ascii, "app."+ascii, "www.app."+ascii)
	for pasted, want := range map[string]string{
		"BÜCHER.test.": "https://" + ascii + "/", "HTTP://www.Bücher.test": "https://" + ascii + "/",
		"<ops@bücher.test>": "https://" + ascii + "/",
		"https://u:secret@app.bücher.test:443/health?key=secret#top": "https://app." + ascii + ":443/health",
	} {
		found, err := s.survey(t, " "+pasted+"\n")
		_, got, _ := strings.Cut(targets(found), ": ")
		if err != nil || got != want || !strings.HasSuffix(found.Fleets[0].Value.Title, "bücher.test") {
			t.Errorf("%q gave %q, %v", pasted, got, err)
		}
	}
}

func TestNothingToProbeIsARefusalThatSaysWhy(t *testing.T) {
	s := newShop(t, "shop.test")
	refused := func(pasted, want string) {
		_, err := s.survey(t, pasted)
		if _, ok := refusal.Of(err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", pasted, err)
		}
	}
	for pasted, want := range map[string]string{
		"": "not a domain", "two words": "not a domain", "ftp://shop.test": "not a domain",
		"shop.test:99999": "not a domain", "{host}.test": "not a domain",
		"192.0.2.1": "IP address", "shop.test": "no address and no mail exchanger",
		"missing.test": "check its spelling",
	} {
		refused(pasted, want)
	}
	s.Block(simnet.Fault{Effect: simnet.Refuse})
	refused("shop.test", "could not be looked up")
}
