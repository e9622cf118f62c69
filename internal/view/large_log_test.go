package view_test

import (
	"strings"
	"testing"

	"tracekit/internal/view"
)

func TestALargeLogsCost(t *testing.T) {
	for expected, want := range map[int]string{
		0:          "5 million jobs so far; the limit is 50 million",
		20_000_000: "about 20 million jobs, which need up to 4 GB",
		60_000_000: "about 60 million jobs; if so, it will be refused",
	} {
		if got := view.LargeLog(5_000_000, expected); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q in it", got, want)
		}
	}
}
