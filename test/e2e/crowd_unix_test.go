//go:build unix

package e2e_test

import (
	"io"
	"net"
	"net/http"
	"net/smtp"
	"strings"
	"testing"

	"ajar/fleet"
	"ajar/test/rig"
)

// crowd opens more connections than the server has descriptors, says something on each, and stays.
func crowd(t *testing.T, address, said string) {
	for range 300 {
		conn, err := net.Dial("tcp", address)
		rig.Check(t, err)
		t.Cleanup(func() { conn.Close() })
		_, _ = io.WriteString(conn, said) // the server may have hung up already
	}
}

func TestACrowdSilencesNothing(t *testing.T) {
	t.Parallel()
	const get = "GET / HTTP/1.1\r\nHost: ajar\r\n"
	for name, said := range map[string]string{
		"idle":         get + "\r\n",
		"silent":       "",
		"slow headers": get,
		"slow body":    "POST /app/sign-in HTTP/1.1\r\nHost: ajar\r\nContent-Type: application/x-www-form-urlencoded\r\nContent-Length: 900\r\n\r\n",
		"not reading":  strings.Repeat(get+"\r\n", 20),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, fleet.FleetDown)
			mail := rig.FreeAddress(t)
			metrics := rig.FreeAddress(t)
			s.Write("ajar.yaml", "timers:\n  job: {period: 1h, token: "+timerToken+"}\n"+s.file)
			s.MaxFiles = 256
			server := s.Serve("--check-in-listen", mail, "--metrics-listen", metrics)
			server.AwaitState("web", "up")
			token := s.Must("region", "add", "aws")
			crowd(t, strings.TrimPrefix(server.URL, "http://"), said)
			crowd(t, metrics, said)
			crowd(t, mail, "")

			wantStatus(t, server.Get("/ping/"+timerToken), http.StatusOK)
			rig.Check(t, smtp.SendMail(mail, nil, "cron@example.com", []string{timerToken + "@example.com"},
				[]byte("\r\n")))
			if len(rig.Metrics(metrics)) == 0 {
				t.Error("there are no metrics")
			}
			rig.NewMachine(t).Probe(token, server.URL)
			rig.Await(t, "both regions", func() bool { return len(server.Status().Fleet("web").Reporting()) == 2 })
			s.target.Die()
			s.receiver.Await(fleet.FleetDown)
			wantNoText(t, server.Output(), "too many open files", "database is failing")
		})
	}
}
