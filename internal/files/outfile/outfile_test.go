package outfile_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tracekit/internal/files/outfile"
)

func TestWholeOrNotAtAll(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "out")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, c := range []struct {
		ctx        context.Context
		text       string
		fault      error
		want       string
		wantsError bool
	}{
		{t.Context(), "one", nil, "one", false},
		{t.Context(), "two", errors.New("failed"), "one", true},
		{cancelled, "three", nil, "one", true},
		{t.Context(), "four", nil, "four", false},
	} {
		err := outfile.Write(c.ctx, path, func(w io.Writer) error {
			_, err := io.WriteString(w, c.text)
			return errors.Join(err, c.fault)
		})
		got, _ := os.ReadFile(path)
		files, _ := os.ReadDir(dir)
		if (err != nil) != c.wantsError || string(got) != c.want || len(files) != 1 {
			t.Errorf("writing %q: error %v, content %q, files %v", c.text, err, got, files)
		}
	}
	err := outfile.Write(t.Context(), filepath.Join(dir, "no", "out"), nil)
	if err == nil || !strings.Contains(err.Error(), filepath.Join("no", "out")) ||
		strings.Contains(err.Error(), ".tracekit") {
		t.Errorf("got %v", err)
	}
}

func TestCheckAgreesWithWrite(t *testing.T) {
	folder := t.TempDir()
	for _, name := range []string{"new", "new", "missing/new", "new/new", "."} {
		path := filepath.Join(folder, name)
		checked := outfile.Check(path)
		written := outfile.Write(t.Context(), path, func(io.Writer) error { return nil })
		if (checked == nil) != (written == nil) {
			t.Errorf("%s: Check gives %v, and Write %v", name, checked, written)
		}
	}
}
