package respcache

import (
	"bytes"
	"errors"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
)

type renderer struct{ calls atomic.Int32 }

func (r *renderer) render() (Content, error) {
	r.calls.Add(1)
	return Content{Header: http.Header{"Content-Type": {"text/plain"}}, Body: bytes.Repeat([]byte("door "), 2000)}, nil
}

func TestACrowdRendersOncePerVersion(t *testing.T) {
	cache := New[string, int](1 << 20)
	var r renderer
	for version := range 3 {
		var crowd sync.WaitGroup
		for range 50 {
			crowd.Go(func() {
				if response, err := cache.Get("page", version, r.render); response == nil {
					t.Error(err)
				}
			})
		}
		crowd.Wait()
	}
	if r.calls.Load() != 3 || cache.entries.Len() != 1 || cache.used > 15_000 {
		t.Errorf("%d renderings, %d entries, %d bytes", r.calls.Load(), cache.entries.Len(), cache.used)
	}
}

func TestTheBudgetHoldsAndWhatIsPopularStays(t *testing.T) {
	cache := New[int, int](100_000)
	var popular, other renderer
	for key := 1; key < 500; key++ {
		_, _ = cache.Get(0, 0, popular.render)
		_, _ = cache.Get(key, 0, other.render)
	}
	if popular.calls.Load() != 1 || cache.used > cache.budget || cache.entries.Len() > 10 {
		t.Errorf("%d renderings, %d entries, %d bytes", popular.calls.Load(), cache.entries.Len(), cache.used)
	}
}

func TestErrorsAreNotKept(t *testing.T) {
	cache := New[int, int](100_000)
	missing := errors.New("no such thing")
	_, err := cache.Get(1, 0, func() (Content, error) { return Content{}, missing })
	if !errors.Is(err, missing) || cache.entries.Len() != 0 {
		t.Errorf("error %v, %d entries", err, cache.entries.Len())
	}
}

func TestNegotiation(t *testing.T) {
	content, _ := new(renderer).render()
	response := newResponse(content, newResponse(content, nil))
	for _, c := range []struct {
		name, method, accept, held string
		status                     int
		encoding                   string
		body                       []byte
	}{
		{"plain", "GET", "", "", 200, "", content.Body},
		{"compressed", "GET", "br, GZIP;q=0.5", "", 200, "gzip", compress(content.Body)},
		{"gzip refused", "GET", "gzip;q=0.0", "", 200, "", content.Body},
		{"head", "HEAD", "gzip", "", 200, "gzip", nil},
		{"current copy", "GET", "gzip", `"x", W/` + response.etag, 304, "", nil},
		{"old copy", "GET", "", `W/"x"`, 200, "", content.Body},
	} {
		request := httptest.NewRequest(c.method, "/", nil)
		reply := httptest.NewRecorder()
		request.Header.Set("Accept-Encoding", c.accept)
		request.Header.Set("If-None-Match", c.held)
		response.ServeHTTP(reply, request)
		header := reply.Header()
		if reply.Code != c.status || header.Get("Content-Encoding") != c.encoding ||
			!bytes.Equal(reply.Body.Bytes(), c.body) ||
			header.Get("Vary") != "Accept-Encoding" || header.Get("ETag") == "" {
			t.Errorf("%s: status %d, %d bytes, %v", c.name, reply.Code, reply.Body.Len(), header)
		}
	}
}
