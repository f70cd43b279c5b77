package aggregator_test

import (
	"net/netip"
	"testing"

	"ajar/fleet/wire"
)

func TestACallDoesNotUndoTheSourcesOfTheOneJustBefore(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, trio())
	asLastRead := r.regions[0]
	r.a.Ingester.NoteCall(t.Context(), asLastRead, wire.Caller{Sources: wire.ParseAddrs("2001:db8::8")},
		netip.MustParseAddr("100.0.0.1"))
	r.a.Ingester.NoteCall(t.Context(), asLastRead, wire.Caller{Sources: wire.ParseAddrs("2001:db8::9")}, netip.Addr{})

	got := wire.FormatAddrs(must(r.db.Regions(t.Context()))[0].Sources)
	if want := "100.0.0.1 2001:db8::9"; got != want {
		t.Errorf("the sources are %q, want %q", got, want)
	}
}
