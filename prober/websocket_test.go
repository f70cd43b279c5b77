package prober_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"ajar/simnet"
)

// onSocket is a handler that accepts a WebSocket, acts, and then waits for the client to go.
func onSocket(act func(*http.Request, *websocket.Conn)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{"chat"}})
		if err != nil {
			return
		}
		act(r, socket)
		<-socket.CloseRead(r.Context()).Done()
	}
}

func pushes(messages ...string) http.HandlerFunc {
	return onSocket(func(r *http.Request, socket *websocket.Conn) {
		for _, message := range messages {
			_ = socket.Write(r.Context(), websocket.MessageText, []byte(message))
		}
	})
}

func TestWebSockets(t *testing.T) {
	t.Parallel()
	const badUpgrade = "2 closed:http " + alpha
	answers := func(status int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }
	}
	tests := []struct {
		name           string
		handler        http.HandlerFunc
		send, contains string
		want, says     string
	}{
		{name: "the upgrade alone", handler: pushes(), want: bothOpen},
		{name: "an echo", handler: simnet.EchoWebSocket, send: "hello", contains: "hell", want: bothOpen},
		{name: "a later message", handler: pushes("welcome", strings.Repeat("x", 1<<17)+"ready"), contains: "ready",
			want: bothOpen},
		{name: "other messages", handler: pushes("rea", "dy"), contains: "ready", want: bothReply,
			says: `lacks "ready"`},
		{name: "a flood", handler: pushes(strings.Repeat("x", 2<<20)), contains: "ready", want: bothReply,
			says: "first MiB"},
		{name: "no message", handler: pushes(), contains: "ready", want: bothReply, says: "did not answer in time"},
		{
			name: "closed at once", send: "hello", want: bothReply, says: "closed the WebSocket with code 1011",
			handler: onSocket(func(_ *http.Request, s *websocket.Conn) {
				_ = s.Close(websocket.StatusInternalError, "")
			}),
		},
		{name: "a proxy that drops the upgrade", handler: says("ok"), want: badUpgrade, says: "with status 200"},
		{name: "a redirect", handler: redirects(http.StatusFound, "/"), want: badUpgrade, says: "with status 302"},
		{name: "a false switch", handler: answers(http.StatusSwitchingProtocols), want: badUpgrade,
			says: "not as WebSocket"},
		{name: "a rate limit", handler: answers(http.StatusTooManyRequests), want: "2 unknown:rate_limited " + alpha},
	}
	for _, test := range tests {
		for _, scheme := range []string{"ws", "wss"} {
			t.Run(scheme+" with "+test.name, func(t *testing.T) {
				r := newRig(t).asTenant()
				r.www.ServeWeb(test.handler)
				f := hurried(talking(scheme+"://www.shop.test/live", test.send, test.contains))
				r.mentions(r.expect(f, test.want), test.says)
			})
		}
	}
}

func TestAWebSocketGetsTheTargetsRequestAndAGoodbye(t *testing.T) {
	r := newRig(t)
	closings := make(chan websocket.StatusCode, 2)
	r.www.ServeWeb(onSocket(func(request *http.Request, socket *websocket.Conn) {
		user, password, _ := request.BasicAuth()
		heard := []string{request.RequestURI, user, password, request.Header.Get("X-Key"), socket.Subprotocol()}
		_ = socket.Write(request.Context(), websocket.MessageBinary, []byte(strings.Join(heard, " ")))
		_, _, err := socket.Read(request.Context())
		closings <- websocket.CloseStatus(err)
	}))
	f := talking("wss://me:secret@www.shop.test/live?room=1", "", "/live?room=1 me secret k chat")
	f.Targets[0].Headers = map[string]string{"X-Key": "k", "Sec-Websocket-Protocol": "mqtt, chat"}
	r.expect(f, bothOpen)
	if code := <-closings; code != websocket.StatusNormalClosure {
		t.Errorf("the server saw the socket end with %v", code)
	}
}
