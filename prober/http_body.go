package prober

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"io"
	"net/http"
	"net/netip"
	"strings"

	"ajar/fleet"
)

// maxBody is how much of a body is searched, in bytes after decompression.
const maxBody = 8 << 20

func searchBody(peer netip.AddrPort, response *http.Response, text string) *problem {
	body, err := io.Reader(response.Body), error(nil)
	switch strings.ToLower(response.Header.Get("Content-Encoding")) {
	case "gzip", "x-gzip":
		body, err = gzip.NewReader(body)
	case "deflate":
		body, err = zlib.NewReader(body)
	case "br", "zstd":
		return closed(fleet.StageHTTP, "%s compressed the body in a way that Ajar cannot search; leave out Accept-Encoding", peer)
	}
	limited := &io.LimitedReader{R: body, N: maxBody}
	found := false
	if err == nil {
		found, err = search(limited, []byte(text))
	}
	switch {
	case found:
		return nil
	case err != nil:
		return broken(fleet.StageHTTP, peer, "finish the body", withoutPeersWords(err))
	case limited.N == 0:
		return closed(fleet.StageHTTP, "%s sent a body whose first 8 MiB lack %q", peer, text)
	}
	return closed(fleet.StageHTTP, "%s sent a body that lacks %q", peer, text)
}

// search reads until it finds the text, holding only a window of the stream.
func search(stream io.Reader, text []byte) (bool, error) {
	window := make([]byte, 0, 2*len(text)+4096)
	for {
		n, err := stream.Read(window[len(window):cap(window)])
		window = window[:len(window)+n]
		switch {
		case bytes.Contains(window, text):
			return true, nil
		case errors.Is(err, io.EOF):
			return false, nil
		case err != nil:
			return false, err
		}
		window = append(window[:0], window[max(len(window)-len(text), 0):]...)
	}
}
