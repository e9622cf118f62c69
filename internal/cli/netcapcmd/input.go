package netcapcmd

import (
	"context"
	"fmt"
	"io"

	"tracekit/internal/cli/command"
	"tracekit/internal/render/words"
	"tracekit/internal/view/netcapview"
	"tracekit/netcap"
	"tracekit/netcap/capture"
)

// readCapture hands a capture to use, and then reports the records that gave no packet. It
// reports them even if use fails, since they may be the cause.
func readCapture(
	ctx context.Context,
	c *command.Console,
	path string,
	use func(*capture.Reader) error,
) (netcapview.Capture, error) {
	readable := false
	counts, err := command.ReadFile(c, path, func(r io.Reader) (capture.Counts, error) {
		reader, err := capture.NewReader(ctx, r)
		if err != nil {
			return capture.Counts{}, err
		}
		defer reader.Close()
		err = use(reader)
		readable = reader.Err() == nil
		return reader.Counts(), err
	})

	read := netcapview.Capture{Path: path, Counts: counts}
	if readable {
		noticesAbout(c, path, read.Notices())
	}
	return read, err
}

func noticesAbout(c *command.Console, path string, notices []string) {
	for _, text := range notices {
		c.NoticeAbout(path, text)
	}
}

// checkClass refuses a --class for which the calibration has no model.
func checkClass(class string, c *netcap.Calibration) error {
	if class == "" || c.Model(class) != nil {
		return nil
	}
	var classes []string
	for _, m := range c.Models {
		if m.Class != "" {
			classes = append(classes, m.Class)
		}
	}
	hint := words.Suggest(class, classes)
	err := fmt.Errorf("--class %q: the %s calibration has no such classifier; %s", class, c.Traffic, hint)
	return command.UsageError{Err: err}
}
