// Package e2e_test uses Ajar as its users do: through the command line and HTTP.
package e2e_test

import (
	"slices"
	"strings"
	"testing"

	"ajar/fleet"
	"ajar/test/pgtest"
	"ajar/test/rig"
)

func TestMain(m *testing.M) {
	defer pgtest.RemoveShared()
	rig.Main(m)
}

// site is one machine whose file has the fleet "web" and a webhook.
type site struct {
	*rig.Machine
	target   *rig.Target
	receiver *rig.Receiver
	file     string
}

func newSite(t *testing.T, events ...fleet.EventType) site {
	s := site{Machine: rig.NewMachine(t), target: rig.NewTarget(t), receiver: rig.NewReceiver(t)}
	s.file = "fleets:\n" + rig.FleetEntry("web", s.target) + s.receiver.Alerts(events...)
	s.Write("ajar.yaml", s.file)
	return s
}

func (s site) retitle(title string) { s.Write("ajar.yaml", "title: "+title+"\n"+s.file) }

// awaitListed waits for a line of a command's output that holds all the words.
func awaitListed(t *testing.T, m *rig.Machine, command string, words ...string) {
	t.Helper()
	rig.Await(t, command+" to show "+strings.Join(words, ", "), func() bool {
		return slices.ContainsFunc(strings.Split(m.Must(strings.Fields(command)...), "\n"), func(line string) bool {
			return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(line, word) })
		})
	})
}

func awaitTitle(t *testing.T, server *rig.Server, title string) {
	t.Helper()
	rig.Await(t, "the title "+title, func() bool { return server.Status().Title == title })
}

// awaitNextRound waits until the page shows a later round of "web" than it does now.
func awaitNextRound(t *testing.T, server *rig.Server) {
	t.Helper()
	last := server.Status().Fleet("web").CheckedAt
	rig.Await(t, "another round", func() bool { return server.Status().Fleet("web").CheckedAt.After(last) })
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%.3000s", part, text)
		}
	}
}

func wantNoText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%.3000s", part, text)
		}
	}
}

func wantExit(t *testing.T, result rig.Result, code int, said ...string) {
	t.Helper()
	if result.Code != code {
		t.Errorf("exit code %d, want %d: %s%s", result.Code, code, result.Stdout, result.Stderr)
	}
	wantText(t, result.Stdout+result.Stderr, said...)
}

func wantStatus(t *testing.T, response rig.Response, status int, said ...string) {
	t.Helper()
	if response.Status != status {
		t.Errorf("status %d, want %d: %.500s", response.Status, status, response.Body)
	}
	wantText(t, response.Body, said...)
}

func wantTypes(t *testing.T, attempts []rig.Attempt, want ...fleet.EventType) {
	t.Helper()
	var got []fleet.EventType
	for _, a := range attempts {
		got = append(got, a.Type)
	}
	if !slices.Equal(got, want) {
		t.Errorf("the alerts were %v, want %v", got, want)
	}
}

func listsWaiting(m *rig.Machine) bool { return strings.Contains(m.Must("alert", "list"), "waiting") }
