package prober_test

import (
	"crypto/tls"
	"net"
	"net/http"
	"net/netip"
	"sync/atomic"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/simnet"
)

func TestABadCertificateClosesTheDoorAndIsStillListed(t *testing.T) {
	r := newRig(t)
	var requests atomic.Int32
	r.www.ServeWeb(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	f := fleetOf(shopURL, "tls://www.shop.test")
	for words, certificate := range map[string]*tls.Certificate{
		"expired on": r.CA.Issue(-time.Hour, r.www.Name),
		"not valid until": r.CA.IssueBetween(time.Now().Add(time.Hour), time.Now().Add(fleet.Day),
			r.www.Name),
		"is for other.test, not www.": r.CA.Issue(fleet.Day, "other.test"),
		"self-signed":                 simnet.SelfSigned(fleet.Day, r.www.Name),
		"is not trusted":              simnet.NewAuthority().Issue(fleet.Day, r.www.Name),
	} {
		r.www.SetCertificate(certificate)
		found := r.expect(f, "4 closed:tls "+alpha)
		r.mentions(found, words)
		if len(found.Certificates) != 1 || found.Certificates[0].NotAfter != fleet.At(certificate.Leaf.NotAfter) {
			t.Errorf("%s: listed %v", words, found.Certificates)
		}
		r.steady(f, found, 1)
	}
	if requests.Load() > 0 {
		t.Error("a request went to a server that had not proved itself")
	}
}

func TestANewCertificateIsSeenInTheNextRound(t *testing.T) {
	r := newRig(t)
	r.probe(fleetOf(shopURL))
	r.www.SetCertificate(r.CA.Issue(12*time.Hour, r.www.Name))
	found := r.expect(fleetOf(shopURL), "2 open "+alpha)
	if c := found.Certificates[0]; c.DaysLeft(fleet.At(time.Now())) != 0 || c.Issuer != "Simulated E1" {
		t.Errorf("got %+v", c)
	}
}

func TestAWildcardOnManyHostsIsListedOnce(t *testing.T) {
	r := newRig(t)
	wildcard := r.CA.Issue(fleet.Day, "*.triple.test")
	r.Host("a").SetCertificate(wildcard)
	r.Host("b").SetCertificate(wildcard)
	found := r.expect(fleetOf("https://a.triple.test", "https://b.triple.test"), "4 open "+alpha)
	if len(found.Certificates) != 1 {
		t.Errorf("got %v", found.Certificates)
	}
}

func TestARememberedChainStillNeedsItsKeyAndItsDates(t *testing.T) {
	r := newRig(t)
	var ahead atomic.Int64
	r.options.Now = func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }
	good := r.CA.Issue(fleet.Day, r.www.Name)
	r.www.SetCertificate(good)
	r.expect(fleetOf(shopURL), "2 open "+alpha)

	r.www.SetCertificate(&tls.Certificate{
		Certificate: good.Certificate,
		PrivateKey:  r.CA.Issue(fleet.Day, r.www.Name).PrivateKey,
	})
	r.mentions(r.expect(fleetOf(shopURL), "2 closed:tls "+alpha), "signature")

	r.www.SetCertificate(good)
	ahead.Store(int64(2 * fleet.Day))
	r.mentions(r.expect(fleetOf(shopURL), "2 closed:tls "+alpha), "expired")
}

func TestChoosyServersStayOpen(t *testing.T) {
	t.Parallel()
	onlyHTTP2 := func(s *http.Server) {
		s.Protocols = new(http.Protocols)
		s.Protocols.SetHTTP2(true)
	}
	for name, narrow := range map[string]func(*http.Server){
		"TLS 1.2":      func(s *http.Server) { s.TLSConfig.MaxVersion = tls.VersionTLS12 },
		"P-384":        func(s *http.Server) { s.TLSConfig.CurvePreferences = []tls.CurveID{tls.CurveP384} },
		"post-quantum": func(s *http.Server) { s.TLSConfig.CurvePreferences = []tls.CurveID{tls.X25519MLKEM768} },
		"HTTP/2":       onlyHTTP2,
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			server := &http.Server{TLSConfig: r.www.TLSConfig(),
				Handler: http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
					if request.TLS.DidResume || request.ProtoMajor != 2 {
						w.WriteHeader(http.StatusHTTPVersionNotSupported)
					}
					says("well")(w, request)
				})}
			narrow(server)
			r.www.ServeHTTP(443, server)
			var dials atomic.Int32
			r.onDial(func(_ string, to netip.AddrPort) error {
				if to.Port() == 443 {
					dials.Add(1)
				}
				return nil
			})
			f := fleetOf(shopURL)
			f.Targets[0].Contains = "well"
			found := r.expect(f, "2 open "+alpha)
			dials.Store(0)
			r.steady(f, found, 1)
			if dials.Load() != 2 {
				t.Errorf("the second round made %d connections for two doors", dials.Load())
			}
		})
	}
}

func TestAPortThatDoesNotSpeakTLS(t *testing.T) {
	r := newRig(t)
	f := fleetOf("tls://www.shop.test:80")
	r.steady(f, r.expect(f, "2 closed:tls "+alpha), 2)
}

func TestMailOnPort465SpeaksTLSFirst(t *testing.T) {
	r := newRig(t)
	r.www.Serve(465, func(conn net.Conn) { script("220 hi", "250 hi", "221 bye")(tls.Server(conn, r.www.TLSConfig())) })
	if found := r.expect(fleetOf("smtp://www.shop.test:465"), "2 open "+alpha); len(found.Certificates) != 1 {
		t.Errorf("got %v", found.Certificates)
	}
}
