package browser

import (
	"bufio"
	"io"
	"strconv"
	"strings"
)

// sizedBody is a body, or a chunk, of a stated length.
type sizedBody struct {
	in   io.Reader
	left int64
}

func (b *sizedBody) Read(into []byte) (int, error) {
	if b.left == 0 {
		return 0, io.EOF
	}
	n, err := b.in.Read(into[:min(int64(len(into)), b.left)])
	b.left -= int64(n)
	if b.left == 0 {
		return n, nil
	}
	return n, unexpected(err)
}

const errChunks Error = "its chunks are malformed"

// chunkedBody reads chunks as browsers do, which take a bare LF and spaces after a size.
type chunkedBody struct {
	in    *bufio.Reader
	chunk sizedBody
	// started means that a chunk has been read, whose line end comes before the next size.
	started bool
}

// Read must not be called again after an error.
func (b *chunkedBody) Read(into []byte) (int, error) {
	if b.chunk.left == 0 {
		if err := b.next(); err != nil {
			return 0, err
		}
	}
	return b.chunk.Read(into)
}

func (b *chunkedBody) next() error {
	if b.started {
		end, err := b.line()
		if err != nil {
			return err
		}
		if end != "" {
			return errChunks
		}
	}
	line, err := b.line()
	if err != nil {
		return err
	}
	digits, _, _ := strings.Cut(line, ";")
	size, err := strconv.ParseUint(strings.TrimRight(digits, " "), 16, 63)
	if err != nil {
		return errChunks
	}
	if size == 0 {
		return b.skipTrailers()
	}
	b.chunk = sizedBody{in: b.in, left: int64(size)}
	b.started = true
	return nil
}

func (b *chunkedBody) skipTrailers() error {
	for {
		line, err := b.line()
		if err != nil {
			return err
		}
		if line == "" {
			return io.EOF
		}
	}
}

// maxChunkLine is the limit that browsers have.
const maxChunkLine = 16 << 10

func (b *chunkedBody) line() (string, error) {
	var line []byte
	for len(line) <= maxChunkLine {
		c, err := b.in.ReadByte()
		if err != nil {
			return "", unexpected(err)
		}
		if c == '\n' {
			return strings.TrimSuffix(string(line), "\r"), nil
		}
		line = append(line, c)
	}
	return "", errChunks
}
