package csvfile_test

import (
	"strings"
	"testing"

	"tracekit/netcap/internal/csvfile"
)

func TestAMissingColumnIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"Load test\nAddress;Start\n": "line 2: the header lacks cpu_percent; " +
			"start the file with the line address,cpu_percent",
		"10.0.0.1,5\n": "there is no header",
	} {
		err := csvfile.Read(strings.NewReader(text), csvfile.Columns{Required: []string{"address", "cpu_percent"}}, nil)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}
