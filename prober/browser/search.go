package browser

import (
	"bytes"
	"errors"
	"io"

	"golang.org/x/net/html/charset"
)

// ErrSearchTooLong means that a body goes on after MaxSearch bytes that lack the text.
var ErrSearchTooLong = errors.New("the body is too long to search")

// errFound stops the reading.
var errFound = errors.New("found")

// Search reads until it finds the text: as UTF-8, which data such as JSON is without saying so,
// or in the character set that a browser would take the page to have.
func (b *Body) Search(text string) (bool, error) {
	raw := io.TeeReader(io.LimitReader(b, MaxSearch), &finder{text: []byte(text)})
	decoded, err := charset.NewReader(raw, b.response.Header.Get("Content-Type"))
	if err == nil {
		_, err = io.CopyBuffer(&finder{text: []byte(text)}, decoded, make([]byte, 4096))
	}
	switch {
	case errors.Is(err, errFound):
		return true, nil
	case b.err == nil:
		return false, ErrSearchTooLong
	case errors.Is(b.err, io.EOF):
		return false, nil
	}
	return false, b.err
}

// finder fails with errFound once its text has been written, in any pieces.
type finder struct {
	text []byte
	// tail is the end of what was written, where a match may have begun.
	tail []byte
}

func (f *finder) Write(piece []byte) (int, error) {
	f.tail = append(f.tail, piece...)
	if bytes.Contains(f.tail, f.text) {
		// A count short of the piece keeps io.ReadFull from dropping the error.
		return 0, errFound
	}
	kept := min(len(f.tail), len(f.text))
	f.tail = append(f.tail[:0], f.tail[len(f.tail)-kept:]...)
	return len(piece), nil
}
