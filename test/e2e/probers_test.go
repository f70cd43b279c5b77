package e2e_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"ajar/test/rig"
)

func TestOneOfARegionsProbersTakesOverFromAnother(t *testing.T) {
	t.Parallel()
	const fleets = 30
	target := rig.NewTarget(t)
	var file strings.Builder
	file.WriteString("fleets:\n")
	for i := range fleets {
		fmt.Fprintf(&file, "  f%d: {interval: 2s, targets: [%q]}\n", i, target.URL)
	}
	operator := rig.NewMachine(t)
	operator.Write("ajar.yaml", file.String())
	server := operator.Serve("--no-local-probe")
	token := operator.Must("region", "add", "aws")
	// freshlyUp reports whether every fleet has been found up in a round that began after that time.
	freshlyUp := func(since time.Time) func() bool {
		return func() bool {
			for _, f := range server.Status().Fleets {
				if f.State != "up" || !f.CheckedAt.After(since) {
					return false
				}
			}
			return true
		}
	}
	first := rig.NewMachine(t).Probe(token, server.URL)
	first.AwaitOutput(fmt.Sprint("fleets=", fleets))
	second := rig.NewMachine(t).Probe(token, server.URL)
	rig.Await(t, "the first to hand some over", func() bool {
		return strings.Count(first.Output(), "received the fleets") > 1
	})
	rig.Await(t, "the two to probe every fleet", freshlyUp(time.Now().Add(6*time.Second)))

	second.Kill()
	rig.Await(t, "the other to probe every fleet", freshlyUp(time.Now().Add(4*time.Second)))
	wantNoText(t, server.Output(), "fleet.down", "region.silent")
}
