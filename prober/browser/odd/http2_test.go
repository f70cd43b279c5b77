package odd_test

import (
	"bytes"
	"crypto/tls"
	"io"
	"net"
	"strings"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"
)

// h2 is the answer to one request.
type h2 struct {
	*http2.Framer
	stream uint32
}

// headers sends a status and pairs of names and values.
func (h h2) headers(status string, pairs ...string) {
	var block bytes.Buffer
	encoder := hpack.NewEncoder(&block)
	pairs = append([]string{":status", status, "content-type", "text/html"}, pairs...)
	for i := 0; i < len(pairs); i += 2 {
		_ = encoder.WriteField(hpack.HeaderField{Name: pairs[i], Value: pairs[i+1], Sensitive: true})
	}
	_ = h.WriteHeaders(http2.HeadersFrameParam{StreamID: h.stream, BlockFragment: block.Bytes(), EndHeaders: true})
}

func (h h2) page(pairs ...string) {
	h.headers("200", pairs...)
	_ = h.WriteData(h.stream, true, []byte(welcome))
}

func offerHTTP2(c *tls.Config) { c.NextProtos = []string{"h2", "http/1.1"} }

// speakHTTP2 has a sound HTTP/1.1 for clients that do not ask for HTTP/2.
func speakHTTP2(answer func(h2)) func(net.Conn) {
	return func(conn net.Conn) {
		if conn.(*tls.Conn).ConnectionState().NegotiatedProtocol != "h2" {
			raw(page(welcome))(conn)
			return
		}
		_, _ = io.CopyN(io.Discard, conn, int64(len(http2.ClientPreface)))
		framer := http2.NewFramer(conn, conn)
		_ = framer.WriteSettings()
		_ = framer.WriteSettingsAck()
		for {
			frame, err := framer.ReadFrame()
			if err != nil {
				return
			}
			if frame.Header().Type == http2.FrameHeaders {
				answer(h2{framer, frame.Header().StreamID})
			}
		}
	}
}

func overHTTP2(name, closed string, answer func(h2)) server {
	return server{
		name:   name,
		secure: true,
		serve:  overTLS(offerHTTP2, speakHTTP2(answer)),
		text:   "welcome",
		closed: closed,
	}
}

func http2Servers() []server {
	const onlyHTTP1 = "HTTP/2 fails; HTTP/1.1 works"
	started := func(h h2, pairs ...string) {
		h.headers("200", pairs...)
		_ = h.WriteData(h.stream, false, []byte(welcome+strings.Repeat(" ", 2000)))
	}
	weak := func(c *tls.Config) {
		onlyCipher(tls.TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA)(c)
		offerHTTP2(c)
	}
	answersInHTTP1 := func(conn net.Conn) {
		_, _ = conn.Read(make([]byte, 4096))
		_, _ = io.WriteString(conn, page(welcome))
	}
	return []server{
		overHTTP2("HTTP/2", "", func(h h2) { h.page() }),
		overHTTP2("HTTP/2 with hints, a ping and an unknown frame", "", func(h h2) {
			h.headers("103")
			_ = h.WritePing(false, [8]byte{})
			_ = h.WriteRawFrame(0x4b, 0, 0, []byte("?"))
			h.page()
		}),
		overHTTP2("HTTP/2 that is about to go away", "", func(h h2) {
			_ = h.WriteGoAway(h.stream, http2.ErrCodeNo, nil)
			h.page()
		}),
		overHTTP2("HTTP/2 with a Connection header", "", func(h h2) { h.page("connection", "keep-alive") }),
		overHTTP2("HTTP/2 with a Transfer-Encoding", onlyHTTP1, func(h h2) { h.page("transfer-encoding", "chunked") }),
		overHTTP2("HTTP/2 with a capital in a header", onlyHTTP1, func(h h2) { h.page("X-Id", "1") }),
		overHTTP2("HTTP/2 with a space in a header's name", onlyHTTP1, func(h h2) { h.page("cache control", "none") }),
		overHTTP2("HTTP/2 with a control byte in a cookie", onlyHTTP1,
			func(h h2) { h.page("set-cookie", "id=a\x01b") }),
		overHTTP2("HTTP/2 with a line break in a header", onlyHTTP1, func(h h2) { h.page("x-policy", "a\nb") }),
		overHTTP2("HTTP/2 that ends short of its stated length", "did not finish the body",
			func(h h2) { h.page("content-length", "20000") }),
		overHTTP2("HTTP/2 that is reset midway", "INTERNAL_ERROR", func(h h2) {
			started(h)
			_ = h.WriteRSTStream(h.stream, http2.ErrCodeInternal)
		}),
		overHTTP2("HTTP/2 that ends with a reset and no error", "", func(h h2) {
			started(h)
			_ = h.WriteRSTStream(h.stream, http2.ErrCodeNo)
		}),
		overHTTP2("HTTP_1_1_REQUIRED for a request", "",
			func(h h2) { _ = h.WriteRSTStream(h.stream, http2.ErrCodeHTTP11Required) }),
		overHTTP2("HTTP_1_1_REQUIRED for the connection", "",
			func(h h2) { _ = h.WriteGoAway(0, http2.ErrCodeHTTP11Required, nil) }),
		{name: "HTTP/2 agreed, and HTTP/1.1 spoken", secure: true, serve: overTLS(offerHTTP2, answersInHTTP1),
			closed: onlyHTTP1},
		{name: "HTTP/2 over a weak cipher", secure: true, serve: overTLS(weak, speakHTTP2(func(h h2) { h.page() })),
			closed: "refuse HTTP/2"},
	}
}
