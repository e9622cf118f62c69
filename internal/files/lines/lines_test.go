package lines_test

import (
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"tracekit/internal/files/lines"
)

func TestLineEndsHoweverTheBytesArrive(t *testing.T) {
	end := regexp.MustCompile("\r\n|\r|\n")
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching("[ab\r\n]{0,30}").Draw(t, "text")
		want := end.Split(text, -1)
		if want[len(want)-1] == "" {
			want = want[:len(want)-1]
		}
		for _, r := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
			var got []string
			for s := lines.NewScanner(r); s.Scan(); {
				got = append(got, string(s.Bytes()))
			}
			if !slices.Equal(got, want) {
				t.Fatalf("got %q, want %q", got, want)
			}
		}
	})
}

func TestQuoteCutsBetweenLetters(t *testing.T) {
	if got, want := lines.Quote(strings.Repeat("作", 20)), `"`+strings.Repeat("作", 13)+`"…`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
