package store

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ajar/aggregator/watch"
	"ajar/fleet"
	"ajar/fleet/fleetfile"
	"ajar/fleet/wire"
)

func configWith(secret string) *fleet.Config {
	const file = `fleets: {web: {hosts: {a: {}, b: {}, c: {standby: true}}, need: 2, targets: [{url: "{host}.test/?key=X", body: "X"}]}}`
	return must(fleetfile.Parse("", []byte(strings.ReplaceAll(file, "X", secret)), fleetfile.Options{}))
}

func TestAReplacedSecretLeavesTheFileAndItsRevisionStays(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ajar.db")
	s := migrated(t, opener(t, OpenSQLite, path))
	first := configWith(strings.Repeat("first-secret", 150)) // long enough for pages of its own
	apply(t, s, first, noon)
	apply(t, s, configWith("second-secret"), noon)
	equal(t, "what late reports are judged by", must(s.Revision(t.Context(), 1, 1)).Fleet, fleetfile.Hide(first.Fleets[0]))
	check(t, s.Close())
	file := must(os.ReadFile(path))
	equal(t, "the secrets in the file", []bool{bytes.Contains(file, []byte("first-secret")), bytes.Contains(file, []byte("second-secret"))}, []bool{false, true})
}

func TestUpgradingKeepsTheAlarmsOfADoorWithAQuery(t *testing.T) {
	s := migrated(t, newSQLite(t))
	door := fleet.Door{Endpoint: "https://a.test/?key=secret", Host: "a", Name: "a.test", Protocol: fleet.HTTPS, Family: fleet.IPv4}
	findings := &fleet.Findings{Doors: []fleet.DoorResult{{Door: door, State: fleet.Closed}}}
	standing := &Standing{Watch: watch.State{
		Alarms:       map[string]watch.Alarm{"key": {Subject: watch.Subject{Type: fleet.DoorClosed, Door: door}, Announced: true}},
		Certificates: []watch.Expiring{{Servers: []watch.Server{{Service: door.Service()}}}},
	}}
	evidence := &Evidence{Doors: []fleet.DoorVerdict{{DoorResult: findings.Doors[0]}}}
	check(t, s.write(t.Context(), "upgrading", func(q *queries) {
		q.run(`INSERT INTO standings (fleet_id, body, seq) VALUES (1, ?, 1)`, wire.Marshal(standing))
		q.run(`INSERT INTO evidence (fleet_id, round_start, body) VALUES (1, 1, ?)`, wire.Marshal(evidence))
		q.eraseOldSecrets()
	}))

	reported := must(wire.DecodeFindings(wire.EncodeFindings(findings))).Doors[0].Door
	equal(t, "the reported door's id", reported.ID(), door.ID())
	equal(t, "it has the key", strings.Contains(reported.Endpoint, "secret"), false)
	upgraded := must(s.ChangesSince(t.Context(), 0)).Standings[0].Value.Watch
	equal(t, "the alarm's door", upgraded.Alarms["key"].Door, reported)
	equal(t, "the certificate's server", upgraded.Certificates[0].Servers[0].Service, reported.Service())
	equal(t, "the evidence's door", must(s.Evidence(t.Context(), 1, 0, 2))[0].Doors[0].Door, reported)
}
