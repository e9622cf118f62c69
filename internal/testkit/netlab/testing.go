//go:build linux

package netlab

import (
	"testing"

	"tracekit/internal/testkit/testenv"
)

// ForTest returns a lab that lasts as long as a test. Where none can be built, the test is
// treated as lacking something.
func ForTest(tb testing.TB) *Lab {
	tb.Helper()
	testenv.Program(tb, "ip")
	lab, err := New(tb.Context())
	if err != nil {
		testenv.Missing(tb, "the right to make network namespaces ("+err.Error()+")")
	}
	tb.Cleanup(func() {
		if err := lab.Close(); err != nil {
			tb.Error(err)
		}
	})
	return lab
}
