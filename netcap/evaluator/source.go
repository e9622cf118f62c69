package evaluator

import (
	"context"
	"math"
	"sync"
	"time"

	"tracekit/netcap/capture"
)

// What the source of packets is doing.
const (
	starting  = "starting"
	capturing = "capturing"
	down      = "down"
	reading   = "reading"
	ended     = "ended"
)

// tick is how often windows are cut that no further packet has pushed out.
const tick = 250 * time.Millisecond

type source struct {
	status string
	counts capture.Counts
	// lost, for a live source, tells whether packets are missing between two times.
	lost func(from, to int64) bool
}

// status is the part of each answer that says how current it is.
type status struct {
	// Time is the table's clock, which for a file is the capture's.
	Time   *time.Time `json:"time"`
	Source string     `json:"source"`
}

func (t *Table) status() status {
	s := status{Source: t.source.status}
	if t.now != 0 {
		s.Time = new(time.Unix(0, t.now).UTC())
	}
	return s
}

// Read feeds the table from a capture, as fast as that can be read, and returns at its end. The
// table's clock is then the capture's: it moves with each packet, and stops after the last.
func (t *Table) Read(r *capture.Reader) error {
	if t.nodes == nil {
		return errNotMade
	}
	t.locked(func() { t.source = source{status: reading} })
	done := make(chan struct{})
	var cutting sync.WaitGroup
	cutting.Go(func() { t.cutWhenStalled(done) })

	var swept int64
	for since := 0; r.Scan(); since++ {
		p := r.Packet()
		t.mu.Lock()
		// A small step back is a packet out of order. A large one undoes a wrong time.
		if p.Time > t.now || p.Time < t.now-int64(time.Second) {
			t.now = p.Time
		}
		t.add(p)
		t.source.counts = r.Counts()
		// A sweep visits every node, so there must be packets to set against its cost.
		if !t.within(swept, int64(tick)) && since >= t.nodes.Len() {
			t.sweep(t.now - int64(tick))
			swept, since = t.now, 0
		}
		t.mu.Unlock()
	}
	close(done)
	cutting.Wait()
	t.locked(func() {
		t.sweep(math.MaxInt64)
		t.source = source{status: ended, counts: r.Counts()}
	})
	return r.Err()
}

// cutWhenStalled judges the whole windows that wait for more packets while a pipe brings none.
func (t *Table) cutWhenStalled(done <-chan struct{}) {
	for records := -1; ; {
		select {
		case <-done:
			return
		case <-time.After(tick):
		}
		t.locked(func() {
			if records == t.source.counts.Records {
				t.sweep(math.MaxInt64)
			}
			records = t.source.counts.Records
		})
	}
}

// Watch feeds the table from an interface until ctx is done, and then returns nil. A window in
// which packets were dropped is not judged. While the interface is down, states go stale.
func (t *Table) Watch(ctx context.Context, live *capture.Live) error {
	if t.nodes == nil {
		return errNotMade
	}
	t.locked(func() {
		t.source = source{status: capturing, lost: live.Lost}
		t.now = time.Now().UnixNano()
		t.began = t.now
	})
	swept, state := time.Now(), capturing
	for n := 0; ; n++ {
		p, err := live.Next()
		if p != nil {
			t.mu.Lock()
			t.now = max(t.now, p.Time)
			t.add(p)
			t.mu.Unlock()
			if n%64 != 0 && p.Time < swept.UnixNano()+int64(tick) {
				continue // without the cost of asking for the time
			}
		}
		if ctx.Err() != nil {
			return nil //nolint:nilerr // that is how it ends
		}
		changed := (err != nil) != (state == down)
		if changed && err != nil {
			state = down
			t.options.Notice("the interface is down; states go stale until it is up (ip link set NAME up)")
		} else if changed {
			state = capturing
			t.options.Notice("the interface is back")
		}
		if changed || time.Since(swept) >= tick {
			swept = time.Now()
			t.locked(func() {
				t.source.status = state
				t.source.counts = live.Counts()
				t.now = swept.UnixNano()
				t.sweep(t.now - int64(tick))
			})
		}
	}
}

func (t *Table) locked(do func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	do()
}
