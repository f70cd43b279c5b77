package prober

import (
	"bufio"
	"bytes"
	"net/url"
	"strings"
	"testing"
	"testing/iotest"
)

func FuzzReadReply(f *testing.F) {
	for _, seed := range []string{"220 hi\r\n", "250-a\r\n250-b\n250\r\n", "22\r\n", "-20 x\r\n", "220-\r\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r, err := readReply(bufio.NewReader(strings.NewReader(text)))
		if err == nil && (r.code < 200 || r.code > 599 || len(r.lines) == 0 || len(r.lines) > min(maxReplyLines, strings.Count(text, "\n"))) {
			t.Errorf("%q gave %+v", text, r)
		}
	})
}

func FuzzSearch(f *testing.F) {
	f.Add([]byte("all is well"), []byte("well"))
	f.Add([]byte("aab"), []byte("abb"))
	f.Fuzz(func(t *testing.T, body, text []byte) {
		found, err := search(iotest.OneByteReader(bytes.NewReader(body)), text)
		if err != nil || found != bytes.Contains(body, text) {
			t.Errorf("searching %q for %q gave %t, %v", body, text, found, err)
		}
	})
}

func FuzzRedirect(f *testing.F) {
	for _, seed := range []string{"/a b?c d", "//bücher.test:8443/", "http://[::1]:0", "mailto:ann", "http:///x", "https:x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, location string) {
		h := hop{url: &url.URL{Scheme: "https", Host: "shop.test", Path: "/"}}
		if h.moveTo(location) && (h.name == "" || strings.ContainsAny(h.url.RequestURI(), " \r\n")) {
			t.Errorf("%q led to %q at %q", location, h.url, h.name)
		}
	})
}
