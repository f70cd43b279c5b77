package prober_test

import (
	"bytes"
	"compress/gzip"
	"crypto/tls"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"ajar/fleet"
	"ajar/fleet/wire"
	"ajar/simnet"
)

func TestATenantsBombsSpendOnlyItsOwnBudget(t *testing.T) {
	r := newLoneRig(t)
	r.options.AllowNet = simnet.Ranges
	r.useSmallShare()
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = packer.Write(bytes.Repeat([]byte("wel"), 3<<20))
	_ = packer.Close()
	var served atomic.Int32
	r.site("bomb.shop.test", func(w http.ResponseWriter, _ *http.Request) {
		served.Add(1)
		w.Header().Set("Content-Encoding", "gzip")
		_, _ = w.Write(packed.Bytes())
	})
	hostile := fleetOf()
	for i := range 50 {
		hostile.Targets = append(hostile.Targets, fleet.Target{
			URL:      fmt.Sprint("http://bomb.shop.test/", i),
			Status:   fleet.Statuses{{From: 200, To: 200}},
			Contains: "well",
		})
	}
	r.tenant = 2
	// Searched and retried, all 100 would be closed, for many times the CPU that the quota allows.
	found := r.probe(hostile)
	if !strings.Contains(fmt.Sprint(tally(found)), "unknown:limit") || served.Load() >= 200 {
		t.Errorf("after %d requests, got %q", served.Load(), tally(found))
	}
	r.tenant = 3
	r.expect(fleetOf(shopURL), "2 open "+alpha)
}

func TestRoundsHoldNoMoreSocketsThanTheProberHas(t *testing.T) {
	r := newRig(t)
	r.options.Sockets = 10
	r.Block(simnet.Fault{Target: r.www.Name})
	f := fleetOf()
	for port := range 30 {
		f.Targets = append(f.Targets, fleet.Target{URL: fmt.Sprintf("tcp://%s:%d", r.www.IPv4, 1000+port)})
	}
	overloaded := 0
	for _, d := range r.probe(hurried(f)).Doors {
		if d.Blindness == fleet.Overloaded {
			overloaded++
		}
	}
	if overloaded < 20 {
		t.Errorf("%d of 30 doors went without a socket", overloaded)
	}
}

// Each of the 200 questions has eight tries waiting at once.
func TestADarkProviderIsToldWithFewSockets(t *testing.T) {
	r := newRig(t)
	r.options.Sockets = 400
	f := fleetOf()
	for i := range 100 {
		f.Targets = append(f.Targets, fleet.Target{URL: fmt.Sprintf("tcp://host%d.shop.test:80", i)})
	}
	r.Block(simnet.Fault{Target: "alpha"})
	r.verdict(f, r.expect(hurried(f), "100 closed:dns "+alpha), fleet.Down)
}

func TestCertificatesCannotSwellAReport(t *testing.T) {
	r := newLoneRig(t)
	names := make([]string, 100)
	for i := range names {
		names[i] = fmt.Sprintf("%s.%d.test", strings.Repeat("x", 200), i)
	}
	config := &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		return simnet.SelfSigned(fleet.Day, names...), nil
	}}
	r.www.ServeHTTP(443, &http.Server{TLSConfig: config})
	f := fleetOf()
	for i := range 20 {
		f.Targets = append(f.Targets, fleet.Target{URL: fmt.Sprint(shopURL, "/", i)})
	}
	found := r.expect(f, "40 closed:tls "+alpha)
	if size := len(wire.EncodeFindings(found)); size > 200<<10 || len(found.Certificates) != 40 {
		t.Errorf("the findings have %d bytes, with %d certificates", size, len(found.Certificates))
	}
}
