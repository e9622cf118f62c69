package hostlist

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestExpandAny(t *testing.T) {
	for list, want := range map[string]string{
		"c[08-10,12],gpu7": "c08 c09 c10 c12 gpu7",
		"r[1-2]n[1-2]x":    "r1n1x r1n2x r2n1x r2n2x",
		"a/0*8+b/0-3":      "a b",
		"8*a 4*b":          "a b",
		"['r1-n2', 'r3']":  "r1-n2 r3",
		"c[1-":             "",
		"c[2-1]":           "",
		"c[0-2000000]":     "",
	} {
		nodes, err := ExpandAny(list)
		if got := strings.Join(nodes, " "); got != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %q (error: %v), want %q", list, got, err, want)
		}
	}
}

func TestJoinedNodesComeBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		numbers := rapid.SliceOfDistinct(rapid.IntRange(1, 30), rapid.ID).Draw(t, "numbers")
		var want []string
		for _, n := range slices.Sorted(slices.Values(numbers)) {
			want = append(want, "n"+strconv.Itoa(n))
		}
		if got, err := Expand(Join("n", numbers)); err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
