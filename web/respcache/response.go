// Package respcache keeps responses rendered, compressed and tagged, so that answering
// a crowd costs one lookup and one write each.
package respcache

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"
)

// minCompressBytes is about one packet: below it, compression saves a client nothing.
const minCompressBytes = 1200

// Content is a rendered body and the headers that describe it.
type Content struct {
	Header http.Header
	Body   []byte
}

// Response is content that is ready to send. It never changes.
type Response struct {
	plain, gzipped variant
	etag           string
}

type variant struct {
	header http.Header
	body   []byte
}

// newResponse prepares content. It borrows the compressed form from the previous
// response, if there is one with the same body.
func newResponse(content Content, previous *Response) *Response {
	// The tag is the body's hash, so it holds across snapshots, restarts and aggregators.
	// It is weak because both encodings share it.
	hash := sha256.Sum256(content.Body)
	r := &Response{etag: `"` + base64.RawURLEncoding.EncodeToString(hash[:12]) + `"`}
	r.plain = r.newVariant(content.Header, content.Body)
	switch {
	case len(content.Body) < minCompressBytes:
		return r
	case previous != nil && previous.etag == r.etag:
		r.gzipped = r.newVariant(content.Header, previous.gzipped.body)
	default:
		r.gzipped = r.newVariant(content.Header, compress(content.Body))
	}
	r.gzipped.header.Set("Content-Encoding", "gzip")
	r.gzipped.header.Set("Vary", "Accept-Encoding")
	r.plain.header.Set("Vary", "Accept-Encoding")
	return r
}

func (r *Response) newVariant(header http.Header, body []byte) variant {
	header = header.Clone()
	header.Set("Etag", "W/"+r.etag)
	header.Set("Content-Length", strconv.Itoa(len(body)))
	// Anyone may keep a copy, but must ask before using it: an old green is a wrong answer.
	header.Set("Cache-Control", "no-cache")
	return variant{header: header, body: body}
}

var gzipWriters = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

func compress(body []byte) []byte {
	var compressed bytes.Buffer
	w := gzipWriters.Get().(*gzip.Writer)
	defer gzipWriters.Put(w)
	w.Reset(&compressed)
	_, _ = w.Write(body) // a buffer cannot fail
	_ = w.Close()
	return compressed.Bytes()
}

func (r *Response) size() int { return cap(r.plain.body) + cap(r.gzipped.body) }

// ServeHTTP answers a GET or HEAD request, with 304 if the client's copy is current.
func (r *Response) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	v := &r.plain
	if r.gzipped.body != nil && acceptsGzip(req.Header.Get("Accept-Encoding")) {
		v = &r.gzipped
	}
	maps.Copy(w.Header(), v.header)
	etags := req.Header.Get("If-None-Match")
	switch {
	case etags == "*" || strings.Contains(etags, r.etag):
		w.Header().Del("Content-Encoding")
		w.WriteHeader(http.StatusNotModified)
	case req.Method == http.MethodHead:
		w.WriteHeader(http.StatusOK)
	default:
		writeOnce(w, req, v.body)
	}
}

// acceptsGzip reads Accept-Encoding, in which a weight of zero refuses (RFC 9110, 12.5.3).
func acceptsGzip(accepted string) bool {
	for coding := range strings.SplitSeq(accepted, ",") {
		name, weight, hasWeight := strings.Cut(coding, ";")
		if strings.EqualFold(strings.TrimSpace(name), "gzip") {
			return !hasWeight || strings.ContainsAny(weight, "123456789")
		}
	}
	return false
}
