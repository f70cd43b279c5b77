package printable

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func FuzzLine(f *testing.F) {
	for _, seed := range []string{"plain", "a\r\nb\x1b[2J\u202e", "\xff\xfe", strings.Repeat("é", 20)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := Line(text, 20)
		if len(got) > 20 || !utf8.ValidString(got) || strings.ContainsFunc(got, unicode.IsControl) ||
			Line(got, 20) != got {
			t.Errorf("%q gave %q", text, got)
		}
	})
}
