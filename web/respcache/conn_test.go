package respcache

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"
)

func TestResponsesOfEverySizeArriveWholeOnOneConnection(t *testing.T) {
	body := func(size int) []byte { return bytes.Repeat([]byte{byte(size)}, size) }
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		size, _ := strconv.Atoi(r.URL.RawQuery)
		w.Header().Set("Content-Length", r.URL.RawQuery)
		writeOnce(w, r, body(size))
	}))
	server.Listener = Listener{server.Listener}
	server.Config.ConnContext = ConnContext
	server.Start()
	defer server.Close()
	for _, size := range []int{0, 2047, 2048, 3990, 4096, 14_000, 100, maxBufferedBytes, maxBufferedBytes + 1, 5000} {
		response, err := server.Client().Get(server.URL + "?" + strconv.Itoa(size))
		if err != nil {
			t.Fatal(err)
		}
		got, err := io.ReadAll(response.Body)
		response.Body.Close()
		if err != nil || !bytes.Equal(got, body(size)) {
			t.Errorf("of %d bytes, %d arrived: %v", size, len(got), err)
		}
	}
}
