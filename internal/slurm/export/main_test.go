package export_test

import (
	"testing"

	"tracekit/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }
