package odd_test

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"crypto/md5"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/textproto"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
)

const (
	ok      = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
	welcome = "<p>welcome</p>"
)

// request is one as it came, unparsed.
type request struct {
	target string
	header textproto.MIMEHeader
}

// answering reads one request, and sends what the function makes of it.
func answering(answer func(request) string) func(net.Conn) {
	return func(conn net.Conn) {
		in := textproto.NewReader(bufio.NewReader(conn))
		line, _ := in.ReadLine()
		header, err := in.ReadMIMEHeader()
		if parts := strings.Fields(line); err == nil && len(parts) == 3 {
			_, _ = io.WriteString(conn, answer(request{parts[1], header}))
		}
	}
}

func raw(response string) func(net.Conn) { return answering(func(request) string { return response }) }

func page(body string, headers ...string) string { return reply("200 OK", body, headers...) }

func reply(status, body string, headers ...string) string {
	headers = append(headers, "Connection: close", "Content-Length: "+strconv.Itoa(len(body)))
	if !strings.Contains(strings.Join(headers, ""), "Content-Type") {
		headers = append(headers, "Content-Type: text/html")
	}
	return "HTTP/1.1 " + status + "\r\n" + strings.Join(headers, "\r\n") + "\r\n\r\n" + body
}

func withHeaders(name, closed string, headers ...string) server {
	return server{name: name, serve: raw(page(welcome, headers...)), text: "welcome", closed: closed}
}

func sending(name, closed, response string) server {
	return server{name: name, serve: raw(response), text: "welcome", closed: closed}
}

func headServers() []server {
	rest := "\r\nContent-Type: text/html\r\n\r\n" + welcome
	return []server{
		withHeaders("An ordinary page", ""),
		withHeaders("A control byte in a cookie", "", "Set-Cookie: id=ab\x01cd; Max-Age=900"),
		withHeaders("A space in a header's name", "", "Cache Control: no-store"),
		withHeaders("A space before a colon", "", "X-Served-By : a"),
		withHeaders("A header with no colon", "", "Powered by pixies"),
		withHeaders("A header with no name", "", ": nothing"),
		withHeaders("A folded header", "", "X-Long: one", "\ttwo"),
		withHeaders("A first header that is indented", "", " X-Early: yes"),
		withHeaders("Latin-1 in a header", "", "X-Town: K\xf6ln"),
		withHeaders("A bare CR in a header", "", "X-One: a\rX-Two: b"),
		withHeaders("100 KB of headers", "", "X-Filler: "+strings.Repeat("x", 100_000)),
		withHeaders("300 KB of headers", "over 256 KiB", "X-Filler: "+strings.Repeat("x", 300_000)),
		withHeaders("A NUL in a header", "NUL", "X-Id: a\x00b"),
		withHeaders("The same length twice", "", "Content-Length: 14"),
		withHeaders("Two lengths", "Content-Length headers disagree", "Content-Length: 15"),
		withHeaders("Two dispositions", "Content-Disposition", "Content-Disposition: inline",
			"Content-Disposition: inline; filename=a"),
		withHeaders("Two locations", "Location headers disagree", "Location: /a", "Location: /b"),
		withHeaders("An unknown transfer encoding", "", "Transfer-Encoding: identity"),
		sending("A length that is no number", "", ok+"Content-Length: many\r\n\r\n"+welcome),
		sending("A negative length", "", ok+"Content-Length: -1\r\n\r\n"+welcome),
		sending("Bare line feeds", "", strings.ReplaceAll(page(welcome), "\r\n", "\n")),
		sending("No reason phrase", "", "HTTP/1.1 200"+rest),
		sending("No status code", "", "HTTP/1.1"+rest),
		sending("Spaces around the status", "", "HTTP/1.1   200  OK"+rest),
		sending("A status line in lower case", "", "http/1.1 200 ok"+rest),
		sending("A blank line before the status", "", "\r\nHTTP/1.1 200 OK"+rest),
		sending("HTTP/1.0 with no length", "", "HTTP/1.0 200 OK"+rest),
		sending("Early hints", "", "HTTP/1.1 103 Early Hints\r\nLink: </a.css>; rel=preload\r\n\r\n"+page(welcome)),
		sending("An unasked 100 Continue", "", "HTTP/1.1 100 Continue\r\n\r\n"+page(welcome)),
		sending("No status line", "not HTTP", welcome+"\r\n\r\n"),
		sending("No answer", "hung up", ""),
		sending("Status 503", "status 503", reply("503 Busy", welcome)),
		{name: "Headers cut short over plain HTTP", serve: raw(ok + "X-Cut: of"), closed: "hung up"},
	}
}

func packed(open func(io.Writer) io.WriteCloser, text string) string {
	var out bytes.Buffer
	w := open(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

func asGzip(w io.Writer) io.WriteCloser   { return gzip.NewWriter(w) }
func asZlib(w io.Writer) io.WriteCloser   { return zlib.NewWriter(w) }
func asBrotli(w io.Writer) io.WriteCloser { return brotli.NewWriterLevel(w, 1) }
func asFlate(w io.Writer) io.WriteCloser  { return must(flate.NewWriter(w, 1)) }
func asZstd(w io.Writer) io.WriteCloser   { return must(zstd.NewWriter(w)) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func encoded(name, closed, encoding, body string) server {
	serve := overTLS(nil, raw(page(body, "Content-Encoding: "+encoding)))
	return server{name: name, secure: true, serve: serve, text: "welcome", closed: closed}
}

// noise is a comment that hardly compresses.
func noise(size int) string {
	random := make([]byte, size/2)
	_, _ = rand.NewChaCha8([32]byte{}).Read(random)
	return fmt.Sprintf("<!-- %x -->", random)
}

// dripping sends a start, and then a piece now and then until the client hangs up.
func dripping(start, piece string) func(net.Conn) {
	return func(conn net.Conn) {
		raw(start)(conn)
		go func() {
			_, _ = io.Copy(io.Discard, conn)
			_ = conn.Close()
		}()
		for {
			time.Sleep(50 * time.Millisecond)
			if _, err := io.WriteString(conn, piece); err != nil {
				return
			}
		}
	}
}

func bodyServers() []server {
	const chunked = ok + "Transfer-Encoding: chunked\r\n\r\n"
	zipped := packed(asGzip, welcome)
	long := welcome + strings.Repeat(" ", 2000)
	padding := strings.Repeat(" ", 2000)
	return []server{
		{name: "A body cut short", serve: raw(ok + "Content-Length: 20000\r\n\r\n" + long),
			closed: "hung up and did not finish the body"},
		sending("A body cut short after the text", "did not finish the body", ok+"Content-Length: 20000\r\n\r\n"+long),
		{name: "A body cut short after 1 MB",
			serve: raw(ok + "Content-Length: 2000000\r\n\r\n" + strings.Repeat(" ", 1_000_000))},
		sending("A body longer than it says", "", ok+"Content-Length: 14\r\n\r\n"+long),
		sending("Chunks", "", chunked+"5\r\n<p>we\r\n9\r\nlcome</p>\r\n0\r\n\r\n"),
		sending("Chunks with extensions, spaces and trailers", "",
			chunked+"5;a=b\r\n<p>we\r\n9  \r\nlcome</p>\r\n0\r\nX: y\r\n\r\n"),
		sending("Chunks with bare line feeds", "", chunked+"e\n"+welcome+"\n0\n\n"),
		sending("Chunks and a wrong length", "",
			ok+"Content-Length: 3\r\nTransfer-Encoding: chunked\r\n\r\ne\r\n"+welcome+"\r\n0\r\n\r\n"),
		sending("Chunks announced twice", "",
			ok+"Transfer-Encoding: chunked\r\nTransfer-Encoding: chunked\r\n\r\ne\r\n"+welcome+"\r\n0\r\n\r\n"),
		sending("No last chunk", "did not finish the body", chunked+"e\r\n"+welcome+"\r\n"),
		sending("Chunks announced and not used", "chunks are malformed", chunked+welcome+"\r\n"),
		{name: "A page that stops coming", serve: dripping(ok+"Content-Length: 20000\r\n\r\n"+long, ""), stalls: true,
			closed: "in time"},
		{name: "A page that keeps coming", serve: dripping(ok+"Content-Length: 20000000\r\n\r\n"+long, padding),
			stalls: true},
		{name: "A stream that has gone quiet",
			serve: dripping("HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n\r\n"+long, ""), stalls: true},

		encoded("gzip", "", "gzip", zipped),
		encoded("gzip with no checksum", "", "gzip", zipped[:len(zipped)-8]),
		encoded("gzip with a wrong checksum", "", "gzip", zipped[:len(zipped)-8]+"12345678"),
		encoded("gzip and then rubbish", "", "gzip", zipped+"<!-- cached -->"),
		encoded("gzip twice, and said twice", "", "gzip, gzip", packed(asGzip, zipped)),
		encoded("gzip announced and not used", "Content-Encoding", "gzip", welcome),
		encoded("deflate", "", "deflate", packed(asZlib, welcome)),
		encoded("deflate with no wrapper", "", "deflate", packed(asFlate, welcome)),
		encoded("brotli", "", "br", packed(asBrotli, welcome)),
		encoded("brotli with the text at the end of a long page", "", "br", packed(asBrotli, noise(600_000)+welcome)),
		encoded("brotli announced and not used", "Content-Encoding", "br", long),
		encoded("zstd", "", "zstd", packed(asZstd, welcome)),
		encoded("zstd with the text at the end of a long page", "", "zstd", packed(asZstd, noise(600_000)+welcome)),
		encoded("zstd announced and not used", "Content-Encoding", "zstd", welcome),
		encoded("A character set as the encoding", "", "UTF-8", welcome),
		sending("gzip under the length of the plain page", "",
			ok+"Content-Encoding: gzip\r\nContent-Length: "+strconv.Itoa(len(long))+"\r\n\r\n"+packed(asGzip, long)),

		{name: "GBK", serve: raw(page("\xb7\xfe\xce\xf1", "Content-Type: text/html; charset=gbk")), text: "服务"},
		{name: "Latin-1 named in the page", serve: raw(page("<meta charset=iso-8859-1>K\xf6ln")), text: "Köln"},
		{name: "UTF-16 with a byte order mark", serve: raw(page("\xff\xfeo\x00k\x00")), text: "ok"},
		{name: "JSON with a late accent", serve: raw(page(`[`+padding+`"Köln"]`, "Content-Type: application/json")),
			text: "Köln"},
	}
}

// cookieGate redirects until it gets the cookie back as wanted.
func cookieGate(name, closed, set, want string) server {
	return server{name: name, text: "welcome", closed: closed, serve: answering(func(r request) string {
		if r.header.Get("Cookie") == want {
			return page(welcome)
		}
		return reply("302 Found", "", "Set-Cookie: "+set, "Location: /home")
	})}
}

// leading redirects from the root, and has only the wanted target. HOST stands for its own.
func leading(name, location, want string) server {
	return server{name: name, text: "welcome", serve: answering(func(r request) string {
		switch r.target {
		case "/":
			return reply("302 Found", "", "Location: "+strings.ReplaceAll(location, "HOST", r.header.Get("Host")))
		case want:
			return page(welcome)
		}
		return reply("404 Not Found", r.target)
	})}
}

func typed(name, path, want string) server {
	s := leading(name, "", want)
	s.path = path
	return s
}

func chain(name, closed string, redirects int) server {
	return server{name: name, closed: closed, path: "/" + strings.Repeat("x", redirects),
		serve: answering(func(r request) string {
			if r.target == "/" {
				return page(welcome)
			}
			return reply("302 Found", "", "Location: "+strings.TrimSuffix(r.target, "x"))
		})}
}

var digestField = regexp.MustCompile(`(\w+)="?([^",]*)`)

func digestGate(r request) string {
	hash := func(parts ...string) string { return fmt.Sprintf("%x", md5.Sum([]byte(strings.Join(parts, ":")))) }
	f := map[string]string{}
	for _, match := range digestField.FindAllStringSubmatch(r.header.Get("Authorization"), -1) {
		f[match[1]] = match[2]
	}
	if f["response"] == hash(hash("ann", "camera", "sesame"), "n1", f["nc"], f["cnonce"], "auth",
		hash(http.MethodGet, r.target)) {
		return page(welcome)
	}
	return reply("401 Unauthorized", "who?", `WWW-Authenticate: Digest realm="camera", nonce="n1", qop="auth"`)
}

func hopServers() []server {
	return []server{
		cookieGate("A cookie", "", "seen=1; Path=/", "seen=1"),
		cookieGate("A cookie that holds JSON", "", `seen={"a":[1,"b c"]}`, `seen={"a":[1,"b c"]}`),
		cookieGate("A cookie with brackets and accents", "", "user[name]=Zoë", "user[name]=Zoë"),
		cookieGate("A cookie in quotes", "", `seen="a b"`, `seen="a b"`),
		cookieGate("A cookie with no name", "", "seen", "seen"),
		cookieGate("A secure cookie over plain HTTP", "loop", "seen=1; Secure", "seen=1"),
		cookieGate("SameSite=None without Secure", "loop", "seen=1; SameSite=None", "seen=1"),
		cookieGate("A cookie for another domain", "loop", "seen=1; Domain=example.org", "seen=1"),
		cookieGate("A cookie of 5 KB", "loop", "seen="+strings.Repeat("x", 5000), "seen="+strings.Repeat("x", 5000)),

		leading("A location with no scheme", "//HOST/app", "/app"),
		leading("A location with three slashes", "http:///HOST/app", "/app"),
		leading("A location with backslashes and dots", `\a\..\app`, "/app"),
		leading("A location with spaces and angle brackets", "/my app?v=<a b>", "/my%20app?v=%3Ca%20b%3E"),
		leading("A location in UTF-8", "/thé?q=é", "/th%C3%A9?q=%C3%A9"),
		leading("A location in Latin-1", "/th\xe9", "/th%E9"),
		leading("A location with a lone percent sign", "/50%-off", "/50%-off"),
		leading("A location with an escaped slash and a pipe", "/a%2Fb|c#top", "/a%2Fb%7Cc"),
		typed("A URL with an escaped slash and a pipe", "/a%2Fb|c", "/a%2Fb%7Cc"),
		typed("A URL with accents", "/año?q=é|x", "/a%C3%B1o?q=%C3%A9|x"),
		sending("A redirect with no location", "", reply("302 Found", welcome)),
		sending("A redirect to a file", "not a web address", reply("302 Found", "", "Location: file:///")),
		chain("10 redirects", "", 10),
		chain("15 redirects", "more than 10", 15),
		chain("25 redirects", "more than 10", 25),

		{name: "Digest authentication", user: "ann:sesame@", serve: answering(digestGate), text: "welcome"},
		{name: "Text that a script writes", serve: raw(page(`<script>document.write("wel" + "come")</script>`)),
			text: "welcome", closed: "lacks"},
	}
}
