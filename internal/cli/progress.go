package cli

import (
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"tracekit/internal/render/table"
)

// patience is how long work may take before a progress bar appears.
const patience = time.Second

// progress counts work that is done, from any goroutine.
type progress struct {
	count  atomic.Int64
	finish func() // removes the bar; it may be called more than once
}

// progress shows a bar for total units of work, or a spinner if total is 0, but
// only on a terminal and once the work has proved slow.
func (c *console) progress(label string, total int64) *progress {
	p := &progress{finish: func() {}}
	if file, ok := c.stderr.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		stop := make(chan struct{})
		var drawing sync.WaitGroup
		drawing.Go(func() { p.draw(file, table.Printable(label), total, stop) })
		p.finish = sync.OnceFunc(func() {
			close(stop)
			drawing.Wait()
		})
	}
	return p
}

func (p *progress) add(n int) { p.count.Add(int64(n)) }

// Write counts bytes.
func (p *progress) Write(b []byte) (int, error) {
	p.add(len(b))
	return len(b), nil
}

func (p *progress) draw(w io.Writer, label string, total int64, stop <-chan struct{}) {
	var bar *progressbar.ProgressBar
	for wait := patience; ; wait = patience / 10 {
		select {
		case <-stop:
			if bar != nil {
				_ = bar.Clear() // a bar that cannot be drawn is no reason to fail
			}
			return
		case <-time.After(wait):
		}
		if bar == nil {
			if total == 0 {
				total = -1
			}
			bar = progressbar.NewOptions64(
				total,
				progressbar.OptionSetWriter(w),
				progressbar.OptionSetDescription(label),
				progressbar.OptionSetPredictTime(false),
				progressbar.OptionSetElapsedTime(false),
				progressbar.OptionSetSpinnerChangeInterval(0),
				progressbar.OptionSetRenderBlankState(true),
			)
		}
		if total > 0 {
			_ = bar.Set64(min(p.count.Load(), total-1)) // a full bar would not clear
		} else {
			_ = bar.Add(1)
		}
	}
}
