package command

import (
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"tracekit/internal/render/table"
	"tracekit/internal/study"
	"tracekit/internal/view"
)

const (
	barDelay   = time.Second // work that takes less shows no bar
	barRefresh = 100 * time.Millisecond
)

// Bar counts work that is done, from any goroutine.
type Bar struct {
	done   atomic.Int64
	finish func()
}

// StartBar shows a bar for total units of work, or a spinner if total is 0, but only on
// a terminal and once the work has proved slow.
func (c *Console) StartBar(label string, total int64) *Bar {
	bar := &Bar{finish: func() {}}
	if !isTerminal(c.Stderr) {
		return bar
	}
	c.bars.Add(1)
	stop := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() { bar.draw(c.Stderr, table.Printable(label), total, stop) })
	bar.finish = sync.OnceFunc(func() {
		close(stop)
		drawing.Wait()
		c.bars.Add(-1)
	})
	return bar
}

// Progress shows a bar for each step of a study of the file at path, which may be empty.
func (c *Console) Progress(path string) study.Progress {
	return func(activity string, total int64) study.Tracker {
		if path != "" {
			activity += " " + view.ShortName(path)
		}
		return c.StartBar(activity, total)
	}
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Add counts units of work.
func (b *Bar) Add(units int) { b.done.Add(int64(units)) }

// Write counts bytes.
func (b *Bar) Write(p []byte) (int, error) {
	b.Add(len(p))
	return len(p), nil
}

// Finish removes the bar. It may be called more than once.
func (b *Bar) Finish() { b.finish() }

// draw ignores errors: a bar that cannot be drawn is no reason to fail.
func (b *Bar) draw(w io.Writer, label string, total int64, stop <-chan struct{}) {
	select {
	case <-stop:
		return
	case <-time.After(barDelay):
	}
	if total == 0 {
		total = -1 // the library's value for a spinner
	}
	bar := progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(w),
		progressbar.OptionSetDescription(label),
		progressbar.OptionSetPredictTime(false),
		progressbar.OptionSetElapsedTime(false),
		progressbar.OptionSetSpinnerChangeInterval(0),
		progressbar.OptionSetRenderBlankState(true),
	)
	for {
		if total > 0 {
			_ = bar.Set64(min(b.done.Load(), total-1)) // a full bar would not clear
		} else {
			_ = bar.Add(1)
		}
		select {
		case <-stop:
			_ = bar.Clear()
			return
		case <-time.After(barRefresh):
		}
	}
}
