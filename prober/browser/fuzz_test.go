package browser

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"
	"time"
)

// canned is a server that sends the bytes, whatever it is asked.
type canned struct {
	io.Reader
	io.Writer
}

var home = URL{Secure: true, Name: "shop.test", Port: 443, Target: "/"}

func FuzzResponse(f *testing.F) {
	f.Add(false, []byte("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nSet-Cookie: a=b\r\n\r\n1\r\na\r\n0\r\n\r\n"))
	f.Add(false, []byte("\nhttp 403\nContent-Encoding: br, zstd, gzip\n folded\n\n\x1f\x8b\x08"))
	f.Add(true, []byte("\x00\x00\x01\x01\x04\x00\x00\x00\x01\x88\x00\x00\x02\x00\x01\x00\x00\x00\x01ok"))
	f.Fuzz(func(t *testing.T, http2 bool, sent []byte) {
		send := SendHTTP1
		if http2 {
			send = SendHTTP2
		}
		request := NewRequest(http.MethodPost, home, "ping")
		response, err := send(canned{bytes.NewReader(sent), io.Discard}, request)
		if err == nil {
			var jar Jar
			jar.Store(home, response)
			jar.AddTo(request)
			body := response.Body()
			defer body.Close()
			err = body.Finish(time.Minute, func(time.Time) error { return nil })
		}
		_, worded := errors.AsType[Error](err)
		if err != nil && !worded && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("the error %q is not one of ours, and may quote the server", err)
		}
		if cookie := request.Header.Get("Cookie"); strings.ContainsAny(cookie, "\r\n\x00") {
			t.Errorf("the next request has the cookie %q", cookie)
		}
	})
}

func FuzzSearch(f *testing.F) {
	f.Add("all is well", "well")
	f.Add("aab", "abb")
	f.Fuzz(func(t *testing.T, page, text string) {
		response := &Response{Header: http.Header{}, body: iotest.OneByteReader(strings.NewReader(page)), length: -1}
		found, err := response.Body().Search(text)
		if err != nil || text != "" && strings.Contains(page, text) && !found {
			t.Errorf("searching %q for %q gave %t, %v", page, text, found, err)
		}
	})
}

func FuzzResolve(f *testing.F) {
	for _, seed := range []string{
		"/a b?c d", "//bücher.test:8443/", "http://[::1]:0", "mailto:ann", "http:///x", "https:x",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, location string) {
		to, ok := home.Resolve(location)
		if ok && (to.Name == "" || !strings.HasPrefix(to.Target, "/") ||
			strings.ContainsAny(to.Target+to.authority(), " \r\n")) {
			t.Errorf("%q led to %+v", location, to)
		}
	})
}
