package fleet_test

import (
	"strings"
	"testing"

	"ajar/fleet"
)

func TestDomainsAreThoseThatTheOwnerMustRenew(t *testing.T) {
	f := &fleet.Fleet{Hosts: []fleet.Host{{Name: "a"}, {Name: "b"}}}
	for url := range strings.FieldsSeq(`https://shop.example.com.br https://{host}.Example.COM mx:example.com dns:_dmarc.bücher.example?type=TXT
		https://me.github.io https://github.io https://co.uk http://localhost tcp://192.0.2.1:22 tcp://[2001:db8::1]:22`) {
		f.Targets = append(f.Targets, fleet.Target{URL: url})
	}
	want := "example.com example.com.br xn--bcher-kva.example"
	if got := strings.Join(f.Domains(), " "); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
