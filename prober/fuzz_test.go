package prober

import (
	"bufio"
	"strings"
	"testing"
)

func FuzzReadReply(f *testing.F) {
	for _, seed := range []string{"220 hi\r\n", "250-a\r\n250-b\n250\r\n", "22\r\n", "-20 x\r\n", "220-\r\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r, err := readReply(bufio.NewReader(strings.NewReader(text)))
		if err == nil && (r.code < 200 || r.code > 599 || len(r.lines) == 0 ||
			len(r.lines) > min(maxReplyLines, strings.Count(text, "\n"))) {
			t.Errorf("%q gave %+v", text, r)
		}
	})
}
