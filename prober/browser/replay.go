package browser

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"sync"
	"time"
)

// resettable is a decoder that can start again.
type resettable interface {
	io.Reader
	Reset(io.Reader) error
}

// A first pass waits for this much input, or for so long. Each later one waits for twice as much.
const (
	firstPassSize = 64 << 10
	firstPassWait = 500 * time.Millisecond
)

// replay decodes brotli or zstd. Their decoders hold megabytes, and thousands of bodies may be under
// way, so none is held while the network is awaited: input is gathered, and decoded again from its start.
type replay struct {
	from io.Reader
	pool *sync.Pool

	input    []byte
	inputErr error
	passes   int
	// decoder is set during a pass, and delivered is how much earlier reads have had.
	decoder   resettable
	delivered int64
}

func (r *replay) Read(into []byte) (int, error) {
	for {
		if r.decoder == nil {
			r.gather()
			r.rewind()
		}
		n, err := r.decoder.Read(into)
		r.delivered += int64(n)
		switch {
		case n > 0 || err == nil:
			return n, nil
		case r.inputErr != nil, !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF):
			return 0, err
		}
		r.release()
	}
}

func (r *replay) gather() {
	const maxDoublings = 10
	doublings := min(r.passes, maxDoublings)
	until := time.Now().Add(firstPassWait << doublings)
	for r.inputErr == nil && len(r.input) < firstPassSize<<doublings && time.Now().Before(until) {
		r.input = slices.Grow(r.input, 4096)
		var n int
		n, r.inputErr = r.from.Read(r.input[len(r.input):cap(r.input)])
		r.input = r.input[:len(r.input)+n]
	}
	r.passes++
}

// rewind starts a pass, and skips what has been delivered. Any error comes again at the next read.
func (r *replay) rewind() {
	r.decoder = r.pool.Get().(resettable)
	_ = r.decoder.Reset(bytes.NewReader(r.input))
	_, _ = io.CopyN(io.Discard, r.decoder, r.delivered)
}

func (r *replay) release() {
	if r.decoder != nil {
		r.pool.Put(r.decoder)
		r.decoder = nil
	}
}
