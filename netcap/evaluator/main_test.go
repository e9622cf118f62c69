package evaluator

import (
	"testing"

	"tracekit/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }
