package evaluator_test

import (
	"strings"
	"testing"

	"tracekit/netcap/evaluator"
)

func TestAPointInFactsMayMarkThousands(t *testing.T) {
	const first = "address;cpus;mhz\n192.0.2.1;32;2.450\n"
	_, _, err := evaluator.ReadFacts(strings.NewReader(first))
	if err == nil || !strings.Contains(err.Error(), `line 2: mhz "2.450" has a mark that could stand for`) {
		t.Errorf("got the error %v", err)
	}

	for second, want := range map[string]float64{
		"192.0.2.2;32;999,5":   2450,
		"192.0.2.2;1.024;2000": 2450,
		"192.0.2.2;32;999.5":   2.45,
	} {
		nodes, _, err := evaluator.ReadFacts(strings.NewReader(first + second))
		if err != nil || nodes[0].MHz != want {
			t.Errorf("above %s, got %v and the error %v, want %g MHz", second, nodes, err, want)
		}
	}
}
