package dashboard_test

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"

	"ajar/cmd/ajar/serve"
)

// slowLine stands between a browser and the server. It shows the answers to a form, and can hold back the first.
type slowLine struct {
	proxy   *httputil.ReverseProxy
	answers chan answer

	mu sync.Mutex // guards the rest
	// watched is the address whose posts are answered into answers.
	watched string
	stall   bool
}

// answer is what tells one response from another.
type answer struct {
	status                  int
	location, cookies, body string
}

func (a answer) String() string {
	return fmt.Sprintf("%d %s %s %.300s", a.status, a.location, a.cookies, markup.ReplaceAllString(a.body, " "))
}

// insert makes the line the server's public address, under a name, which passkeys need.
func (l *slowLine) insert(t *testing.T) func(*serve.Options) {
	return func(o *serve.Options) {
		l.proxy = httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: o.Listener.Addr().String()})
		l.proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) {
			w.WriteHeader(http.StatusBadGateway)
		}
		l.answers = make(chan answer, 8)
		front := httptest.NewServer(l)
		t.Cleanup(front.Close)
		t.Cleanup(front.CloseClientConnections) // a test that fails may leave an answer waiting
		o.URL = strings.Replace(front.URL, "127.0.0.1", "localhost", 1) + "/"
	}
}

// watch has the next post to an address take effect, while its answer waits until the browser hangs up.
func (l *slowLine) watch(address string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.watched = address
	l.stall = true
}

func (l *slowLine) take(r *http.Request) (watched, stall bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if r.Method != http.MethodPost || r.URL.RequestURI() != l.watched {
		return false, false
	}
	stall = l.stall
	l.stall = false
	return true, stall
}

func (l *slowLine) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// net/http closes a request's body as the answer begins. If the proxy has yet to read that body's end,
	// it takes this for a failed request, and cuts off the answer.
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the browser hung up
	}
	r = r.Clone(r.Context())
	r.Body = io.NopCloser(bytes.NewReader(body))
	watched, stall := l.take(r)
	if !watched {
		l.proxy.ServeHTTP(w, r)
		return
	}
	r.Header.Del("Accept-Encoding")
	got := httptest.NewRecorder()
	l.proxy.ServeHTTP(got, r)
	header := got.Header()
	l.answers <- answer{got.Code, header.Get("Location"), strings.Join(header["Set-Cookie"], "\n"), got.Body.String()}
	if stall {
		<-r.Context().Done()
		return
	}
	maps.Copy(w.Header(), header)
	w.WriteHeader(got.Code)
	_, _ = got.Body.WriteTo(w) // the browser may be gone
}
