package browser

import (
	"errors"
	"io"
	"os"
	"strings"
	"time"
)

const (
	// MaxSearch is how much of a body is searched, in bytes once decoded.
	MaxSearch = 8 << 20
	// maxCheck is how much is read only to see that it is not cut short.
	maxCheck = 256 << 10
)

// errFlowing ends the reading of a body that is still coming when its time is up.
var errFlowing = errors.New("the body is still flowing")

// Body reads a response's body, decoded. Call Close afterwards.
type Body struct {
	response *Response
	wire     wire
	decoder  decoder
	// size is how many decoded bytes have been read.
	size int64
	err  error
}

// Body starts reading. It may be called once.
func (r *Response) Body() *Body {
	return &Body{response: r, wire: wire{from: r.body, last: time.Now()}}
}

// Close frees the decoder. It leaves the connection alone.
func (b *Body) Close() { b.decoder.close() }

// wire is a body as it was sent. It keeps the first error, which decoders disguise.
type wire struct {
	from io.Reader
	size int64
	// last is when bytes last came. Once that is after until, if set, no more are read.
	last, until time.Time
	err         error
}

func (w *wire) Read(into []byte) (int, error) {
	if w.err == nil && !w.until.IsZero() && w.last.After(w.until) {
		w.err = errFlowing
	}
	if w.err != nil {
		return 0, w.err
	}
	var n int
	n, w.err = w.from.Read(into)
	if n > 0 {
		w.size += int64(n)
		w.last = time.Now()
	}
	return n, w.err
}

// Read ends in io.EOF only if a browser would take the body as whole.
func (b *Body) Read(into []byte) (int, error) {
	if b.err != nil {
		return 0, b.err
	}
	n, err := b.decoder.read(&b.wire, b.response.Header, into)
	b.size += int64(n)
	if err != nil {
		b.err = b.ending(err)
	}
	return n, b.err
}

// ending says how the body ended, given how its decoder did.
func (b *Body) ending(decoded error) error {
	if !passedOver(decoded) && !errors.Is(decoded, b.wire.err) {
		return errEncoding
	}
	// What follows a compressed stream is ignored, but must all arrive.
	_, _ = io.Copy(io.Discard, &b.wire)
	length := b.response.length
	switch {
	// Some proxies compress a body and leave its length as it was.
	case errors.Is(b.wire.err, io.ErrUnexpectedEOF) && b.size == length:
		return io.EOF
	case errors.Is(b.wire.err, io.EOF) && b.wire.size < length && b.size != length:
		return io.ErrUnexpectedEOF
	}
	return b.wire.err
}

// Finish reads on, within a small bound of size and the given time, to see that the body is not cut
// short. One that is still flowing then is sound. A page that has stopped is awaited until the
// connection's own deadline; a stream may be quiet, and setDeadline ends the wait for it.
func (b *Body) Finish(within time.Duration, setDeadline func(time.Time) error) error {
	b.wire.until = time.Now().Add(within)
	stream := b.response.mayBeStream()
	if stream {
		_ = setDeadline(b.wire.until) // if the connection is gone, the read says so
	}
	_, err := io.CopyN(io.Discard, b, maxCheck-b.size)
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, errFlowing):
		return nil
	case errors.Is(err, os.ErrDeadlineExceeded) && (stream || time.Since(b.wire.last) < within):
		return nil
	}
	return err
}

func (r *Response) mayBeStream() bool {
	isPage := strings.HasPrefix(strings.ToLower(r.Header.Get("Content-Type")), "text/html")
	return r.untilClose || r.length < 0 && !isPage
}
