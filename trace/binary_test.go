package trace

import (
	"strings"
	"testing"
)

func TestABinaryStreamStopsAtItsLimit(t *testing.T) {
	const limit = 1000
	parquet, _ := formatNamed("parquet")
	stream := strings.NewReader("PAR1" + strings.Repeat("\x00", 10*limit))

	err := newReader(Options{}).readBinaryStream(t.Context(), stream, parquet, limit)
	if err == nil || !strings.Contains(err.Error(), "may have at most") {
		t.Errorf("got the error %v", err)
	}
	if read := stream.Size() - int64(stream.Len()); read > limit+1 {
		t.Errorf("read %d bytes", read)
	}
}
