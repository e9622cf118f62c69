package sacctjson_test

import (
	"testing"

	"tracekit/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }
