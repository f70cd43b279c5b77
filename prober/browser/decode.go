package browser

import (
	"bufio"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

const errEncoding Error = "it does not match its Content-Encoding"

// maxLayers is more encodings than any real body has.
const maxLayers = 3

// decoder undoes a body's Content-Encoding. The zero value starts at the first read.
type decoder struct {
	decoded io.Reader
	// releases give the layers' buffers back.
	releases []func()
	// work counts the bytes that every layer has put out.
	work int64
}

// encodings holds how to open each one that browsers know.
var encodings = map[string]func(*decoder, io.Reader) (io.Reader, error){
	"gzip":    (*decoder).gzip,
	"x-gzip":  (*decoder).gzip,
	"deflate": (*decoder).deflate,
	"br":      (*decoder).brotli,
	"zstd":    (*decoder).zstd,
}

func (d *decoder) read(raw io.Reader, header http.Header, into []byte) (int, error) {
	if d.decoded == nil {
		if err := d.open(raw, headerList(header, "Content-Encoding")); err != nil {
			return 0, err
		}
	}
	return d.decoded.Read(into)
}

func (d *decoder) open(from io.Reader, names []string) error {
	// Given a name that they do not know, such as "UTF-8" or "none", browsers take the body as it is.
	if slices.ContainsFunc(names, func(name string) bool { return encodings[name] == nil }) {
		names = nil
	}
	if len(names) > maxLayers {
		return errEncoding
	}
	for _, name := range slices.Backward(names) {
		layer, err := encodings[name](d, from)
		if err != nil {
			return err
		}
		from = &countedLayer{from: layer, decoder: d}
	}
	d.decoded = from
	return nil
}

func (d *decoder) close() {
	for _, release := range d.releases {
		release()
	}
	d.releases = nil
}

// countedLayer bounds the work of all layers together, since an inner one may swallow any amount.
type countedLayer struct {
	from    io.Reader
	decoder *decoder
}

func (l *countedLayer) Read(into []byte) (int, error) {
	if l.decoder.work > maxRawBody {
		return 0, errEncoding
	}
	n, err := l.from.Read(into)
	l.decoder.work += int64(n)
	return n, err
}

// endsBody reports whether browsers take a decoder's error as the end of the body. They
// check no checksum, and leave it to HTTP to say whether anything is missing.
func endsBody(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, gzip.ErrChecksum) ||
		strings.HasSuffix(err.Error(), "excessive input") // package brotli does not export it
}

// A decoder's tables cost more to make than a small body does to decode.
var (
	gzipReaders   = sync.Pool{New: func() any { return new(gzip.Reader) }}
	brotliReaders = sync.Pool{New: func() any { return new(brotli.Reader) }}
	zstdReaders   = sync.Pool{New: func() any {
		// The window is the one that browsers allow (RFC 9659). These options are valid.
		reader, _ := zstd.NewReader(nil,
			zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(8<<20), zstd.WithDecoderLowmem(true))
		return reader
	}}
)

func (d *decoder) gzip(from io.Reader) (io.Reader, error) {
	reader := gzipReaders.Get().(*gzip.Reader)
	d.releases = append(d.releases, func() { gzipReaders.Put(reader) })
	err := reader.Reset(from)
	reader.Multistream(false)
	return reader, err
}

// deflate should be wrapped as zlib, but browsers also take it bare, as some servers send it.
func (d *decoder) deflate(from io.Reader) (io.Reader, error) {
	in := bufio.NewReader(from)
	start, err := in.Peek(2)
	if err != nil {
		return nil, err
	}
	// RFC 1950 §2.2.
	if start[0]&0x0f == 8 && (int(start[0])<<8|int(start[1]))%31 == 0 {
		_, _ = in.Discard(2)
	}
	return flate.NewReader(in), nil
}

func (d *decoder) brotli(from io.Reader) (io.Reader, error) {
	return d.replay(from, &brotliReaders), nil
}

func (d *decoder) zstd(from io.Reader) (io.Reader, error) { return d.replay(from, &zstdReaders), nil }

func (d *decoder) replay(from io.Reader, pool *sync.Pool) io.Reader {
	r := &replay{from: from, pool: pool}
	d.releases = append(d.releases, r.release)
	return r
}
