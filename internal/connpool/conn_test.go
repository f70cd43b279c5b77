package connpool

import (
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestACheckInOverTLSOutlastsACrowd(t *testing.T) {
	for name, http2 := range map[string]bool{"HTTP/1": false, "HTTP/2": true} {
		t.Run(name, func(t *testing.T) {
			const size = 4
			server := httptest.NewUnstartedServer(nil)
			server.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				MarkRequest(r, CheckIn)
				displace(t, server.Listener.Addr().String(), 2*size)
				_, _ = io.WriteString(w, "ok")
			})
			quiet := slog.New(slog.DiscardHandler)
			server.Listener = New(size, quiet).Listen(server.Listener)
			server.Config.ConnState = ConnState
			server.Config.ConnContext = ConnContext
			server.Config.ErrorLog = slog.NewLogLogger(quiet.Handler(), slog.LevelDebug)
			server.EnableHTTP2 = http2
			server.StartTLS()
			defer server.Close()

			response, err := server.Client().Get(server.URL)
			if err != nil {
				t.Fatal(err)
			}
			defer response.Body.Close()
			if body, err := io.ReadAll(response.Body); string(body) != "ok" || (response.ProtoMajor == 2) != http2 {
				t.Errorf("%s gave %q, %v", response.Proto, body, err)
			}
		})
	}
}

// displace opens silent connections, and returns once the first has been closed to make room.
func displace(t *testing.T, address string, count int) {
	var conns []net.Conn
	for range count {
		conn, err := net.Dial("tcp", address)
		if err != nil {
			t.Error(err)
			return
		}
		t.Cleanup(func() { conn.Close() })
		conns = append(conns, conn)
	}
	_, _ = io.Copy(io.Discard, conns[0])
}
