package explain

import (
	"slices"
	"testing"
	"time"

	"ajar/fleet"
)

func TestDomainsThatShareAFateAreNamed(t *testing.T) {
	f, findings := redundant("aws", "gcp")
	f.Targets = []fleet.Target{
		{URL: "https://{host}.example.com"}, {URL: "https://{host}.example.co.uk"}, {URL: "mx:example.net"},
	}
	on := func(year, day int) fleet.Instant {
		return fleet.At(time.Date(year, time.May, day, 0, 0, 0, 0, time.UTC))
	}
	notes := func(registrations ...fleet.Registration) []string {
		return Analyse(f, judged(f, findings), registrations...).Notes
	}
	com := fleet.Registration{Domain: "example.com", Registrar: "Names", Expires: on(2028, 1)}
	got := notes(com, fleet.Registration{Domain: "example.co.uk", Registrar: "Names", Expires: on(2029, 1)},
		fleet.Registration{Domain: "example.net", Expires: on(2028, 31)})
	if want := []string{
		"The domains example.com and example.net expire in the same month, May 2028, so one missed renewal could take them together.",
		"The domains example.co.uk and example.com share one registrar (Names), so one locked account could take them together.",
	}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	stranger := fleet.Registration{Domain: "example.org", Registrar: com.Registrar, Expires: com.Expires}
	if got := notes(com, stranger, fleet.Registration{Domain: "example.net"},
		fleet.Registration{Domain: "example.co.uk"}); len(got) > 0 {
		t.Errorf("another fleet's domain, or what is not known, gave %q", got)
	}
}
