package e2e_test

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"ajar/fleet"
	"ajar/fleet/wire"
	"ajar/test/fleettest"
	"ajar/test/rig"
)

func TestARegionIsAddedAndRevokedWhileServing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	server := s.Serve("--no-local-probe")
	token := s.Must("region", "add", "aws")
	wantExit(t, s.Run("region", "add", "aws"), 1, "exists already")
	awaitListed(t, s.Machine, "region list", "aws", "not started")

	prober := rig.NewMachine(t).Probe(token, server.URL)
	server.AwaitState("web", "up")
	rig.Await(t, "aws to report", func() bool {
		return slices.Equal(server.Status().Fleet("web").Reporting(), []string{"aws"})
	})
	awaitListed(t, s.Machine, "region list", "aws", "live")

	s.Must("region", "revoke", "aws")
	prober.AwaitOutput("mistyped or revoked")
	awaitListed(t, s.Machine, "region list", "aws", "revoked")
	server.AwaitState("web", "unknown")
	s.receiver.Await(fleet.FleetUnknown)
	wantNoText(t, server.Output()+prober.Output(), token)
}

func TestAnOutageWhileTheAggregatorWasDeadIsAnnouncedAsPast(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	server := s.Serve("--no-local-probe")
	prober := rig.NewMachine(t).Probe(s.Must("region", "add", "aws"), server.URL)
	server.AwaitState("web", "up")
	s.target.AwaitRequests(t, 2)
	server.Kill()
	prober.Kill()
	prober.Start()
	s.target.AwaitRequests(t, 1)

	s.target.Die()
	died := time.Now()
	s.target.AwaitRequests(t, 8) // a failure is tried twice
	s.target.Revive()
	lasted := time.Since(died)
	s.target.AwaitRequests(t, 4)
	prober.Kill()
	server.Restart()
	prober.Start()

	past := s.receiver.Await(fleet.FleetWasDown).Data
	if told := past.Until.Sub(past.Since); (told - lasted).Abs() > 3*time.Second {
		t.Errorf("an outage of %v was announced as one of %v", lasted, told)
	}
	wantTypes(t, s.receiver.Alerted(fleet.FleetDown, fleet.FleetWasDown), fleet.FleetWasDown)
}

// uploader speaks the probers' protocol by hand.
type uploader struct {
	url, token string
	assignment wire.Assignment
}

func newUploader(t *testing.T, server *rig.Server, token string) uploader {
	t.Helper()
	u := uploader{url: server.URL, token: token}
	rig.Await(t, "an assignment", func() bool {
		response := rig.Fetch(http.MethodGet, u.url+wire.AssignmentPath,
			http.Header{"Authorization": {"Bearer " + token}}, "")
		return json.Unmarshal([]byte(response.Body), &u.assignment) == nil && len(u.assignment.Fleets) > 0
	})
	return u
}

// batch holds a report, with every door closed, for the round at each of those times from now.
func (u uploader) batch(offsets ...time.Duration) *wire.Upload {
	revision := u.assignment.Fleets[0]
	doors := fleettest.Doors(fleettest.Fleet("web", time.Second, "a"))
	upload := &wire.Upload{Installation: u.assignment.Installation,
		Findings: [][]byte{wire.EncodeFindings(fleettest.Findings(doors, fleettest.Closed()))}}
	for _, offset := range offsets {
		upload.Reports = append(upload.Reports, wire.Report{Fleet: revision.ID, Revision: revision.Number,
			Round:   revision.RoundAt(fleet.At(time.Now().Add(offset))),
			Timings: wire.EncodeTimings(make([]fleet.Timing, len(doors)))})
	}
	return upload
}

func (u uploader) post(body string) rig.Response {
	return rig.Fetch(http.MethodPost, u.url+wire.UploadPath,
		http.Header{"Authorization": {"Bearer " + u.token}, "Expect": {"100-continue"}}, body)
}

func (u uploader) send(upload *wire.Upload) rig.Response { return u.post(string(wire.Marshal(upload))) }

func TestABadUploadIsRefusedAndHarmsNoOtherReport(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	metrics := rig.FreeAddress(t)
	server := s.Serve("--no-local-probe", "--metrics-listen", metrics)
	u := newUploader(t, server, s.Must("region", "add", "aws"))
	spoilt := func(spoil func(*wire.Upload)) rig.Response {
		upload := u.batch(0)
		spoil(upload)
		return u.send(upload)
	}

	wantStatus(t, u.post("not CBOR"), http.StatusBadRequest, "CBOR")
	wantStatus(t, u.post(strings.Repeat("x", wire.MaxUploadBytes+1)), http.StatusRequestEntityTooLarge, "at most")
	wantStatus(t, u.send(u.batch(make([]time.Duration, wire.MaxUploadReports+1)...)), http.StatusRequestEntityTooLarge,
		"at most")
	wantStatus(t, u.send(u.batch(time.Hour)), http.StatusUnprocessableEntity, "future")
	wantStatus(t, u.send(u.batch(-15*fleet.Day)), http.StatusGone, "older")
	wantStatus(t, spoilt(func(u *wire.Upload) { u.Installation = "other" }), http.StatusConflict,
		"another installation")
	wantStatus(t, spoilt(func(u *wire.Upload) { u.Findings[0] = []byte("junk") }), http.StatusUnprocessableEntity,
		"findings")
	wantStatus(t, spoilt(func(u *wire.Upload) { u.Reports[0].Findings = 7 }), http.StatusUnprocessableEntity,
		"findings")
	wantStatus(t, spoilt(func(u *wire.Upload) { u.Reports[0].Revision = 1 << 40 }), http.StatusUnprocessableEntity,
		"no revision")
	wantStatus(t, spoilt(func(u *wire.Upload) { u.Reports[0].Round.End++ }), http.StatusUnprocessableEntity, "slots")
	for _, token := range []string{"", "ajar_region_WRONG"} {
		wantStatus(t, uploader{url: u.url, token: token}.send(u.batch(0)), http.StatusUnauthorized, "ajar region add")
	}
	wantStatus(t, server.Get("/probe/v2/fleets"), http.StatusNotFound, "version 1")
	if stored := rig.Metrics(metrics)["ajar_reports_total"]; stored != 0 {
		t.Errorf("%v refused reports were stored", stored)
	}

	var receipt wire.Receipt
	rig.Check(t, json.Unmarshal([]byte(u.send(u.batch(time.Hour, 0, -15*fleet.Day)).Body), &receipt))
	if r := receipt.Refused; len(r) != 2 || r[0].Report != 0 || r[0].Expired || r[1].Report != 2 || !r[1].Expired {
		t.Errorf("the receipt is %+v", receipt)
	}
	rig.Await(t, "the good report to be judged", func() bool {
		return server.Status().Fleet("web").Uptime["all"].DownSeconds > 0
	})
}

func TestARegionsSourceAddressesAreListed(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	server := s.Serve("--source-address", "192.0.2.1", "--trusted-proxy", "127.0.0.0/8")
	rig.NewMachine(t, "AJAR_SOURCE_ADDRESS=2001:db8::7,192.0.2.7").Probe(s.Must("region", "add", "aws"), server.URL)
	awaitListed(t, s.Machine, "region list", "local", "192.0.2.1")
	awaitListed(t, s.Machine, "region list", "aws", "192.0.2.7 2001:db8::7")

	// These addresses are only written in headers, as a proxy would.
	token := s.Must("region", "add", "nat")
	call := func(forwarded, told string) {
		header := http.Header{
			"Authorization":    {"Bearer " + token},
			"X-Forwarded-For":  {forwarded},
			wire.SourcesHeader: {told},
		}
		response := rig.Fetch(http.MethodGet, server.URL+wire.AssignmentPath, header, "")
		if response.Status != http.StatusOK {
			t.Fatalf("got %d %s", response.Status, response.Body)
		}
	}
	call("100.0.0.1", "2001:db8::8")
	awaitListed(t, s.Machine, "region list", "nat", "100.0.0.1 2001:db8::8")
	call("100.0.0.1, 100.0.0.99", "2001:db8::9") // the last is a proxy that nobody named
	awaitListed(t, s.Machine, "region list", "nat", "100.0.0.1 2001:db8::9")
}
