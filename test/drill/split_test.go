//go:build drill && linux

package drill_test

import (
	"encoding/pem"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"testing"

	"ajar/fleet"
	"ajar/test/pgtest"
	"ajar/test/rig"
)

// Whichever region comes back first after a break must not decide rounds alone.
func TestLockedOutRegion(t *testing.T) {
	target := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	target.Config.ErrorLog = log.New(io.Discard, "", 0)
	target.StartTLS()
	t.Cleanup(target.Close)
	cluster := pgtest.StartCluster(t)
	in := install(t, "AJAR_DB="+cluster.URL("postgres"), rig.FleetEntry("split", &rig.Target{URL: target.URL}))
	in.operator.Write("root.pem",
		string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: target.Certificate().Raw})))
	trust := []string{"SSL_CERT_FILE=" + in.operator.Path("root.pem")}
	in.regionEnv = map[string][]string{"aws": trust, "gcp": trust}
	in.probe(in.serve(3)...)
	in.receiver.Await(fleet.FleetPartial)

	in.injure(rand.New(rand.NewPCG(*seed, 0)), 20, in.aggregatorProcesses())
	in.crash(cluster)
	in.audit("pgx", cluster.URL("postgres"))
	if down := in.aggregators[0].Status().Fleet("split").Uptime["all"].DownSeconds; down > 0 {
		t.Errorf("a fleet that two regions of three could reach has %d s of downtime", down)
	}
	for _, a := range in.receiver.Alerted(fleet.FleetDown, fleet.FleetWasDown, fleet.FleetReachable) {
		t.Errorf("a false %s: %+v", a.Type, a.Data)
	}
}
