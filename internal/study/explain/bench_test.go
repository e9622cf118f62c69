package explain_test

import (
	"testing"

	"tracekit/internal/study/explain"
	"tracekit/internal/study/selection"
	"tracekit/internal/testkit/testenv"
)

func BenchmarkCurie(b *testing.B) {
	log := testenv.Log(b, "CEA-Curie")
	for b.Loop() {
		if _, err := explain.Run(b.Context(), explain.Request{Log: selection.Log{Table: log, Whole: log}}); err != nil {
			b.Fatal(err)
		}
	}
}
