package trace_test

import (
	"bytes"
	"io"
	"testing"

	"tracekit/internal/testkit/testenv"
	"tracekit/trace"
)

func BenchmarkWrite(b *testing.B) {
	table := testenv.Log(b, "SDSC-BLUE")
	for _, format := range trace.WriteFormats() {
		b.Run(format, func(b *testing.B) {
			for b.Loop() {
				_, err := trace.Write(b.Context(), io.Discard, table, trace.WriteOptions{Format: format})
				must(b, err)
			}
		})
	}
}

func BenchmarkRead(b *testing.B) {
	for _, format := range trace.WriteFormats() {
		content, _ := write(b, testenv.Log(b, "SDSC-BLUE"), trace.WriteOptions{Format: format})
		b.Run(format, func(b *testing.B) {
			for b.Loop() {
				_, err := trace.Read(b.Context(), bytes.NewReader(content), trace.Options{})
				must(b, err)
			}
		})
	}
}
