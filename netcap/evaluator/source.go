package evaluator

import (
	"context"
	"math"
	"sync"
	"time"

	"tracekit/netcap/capture"
)

// sourceStatus says what the source of packets is doing.
type sourceStatus string

const (
	starting  sourceStatus = "starting"
	capturing sourceStatus = "capturing" // from an interface
	down      sourceStatus = "down"
	reading   sourceStatus = "reading" // from a file or a pipe
	ended     sourceStatus = "ended"
)

// sweepInterval is how often whole windows are judged that still wait for their slack of packets.
const sweepInterval = 250 * time.Millisecond

type source struct {
	status sourceStatus
	counts capture.Counts
	// lost, for a live source, tells whether packets are missing between two times.
	lost func(from, to int64) bool
}

// status is the part of each answer that says how current it is.
type status struct {
	// Time is the table's clock, which for a file is the capture's.
	Time   *time.Time   `json:"time"`
	Source sourceStatus `json:"source"`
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

	var lastSweep int64
	for sinceSweep := 0; r.Scan(); sinceSweep++ {
		p := r.Packet()
		t.mu.Lock()
		// The clock ignores a small step back, which is a packet out of order. It follows a large
		// one, so that one packet with a time far ahead does not make all states stale for good.
		if p.Time > t.now || p.Time < t.now-int64(time.Second) {
			t.now = p.Time
		}
		t.add(p)
		t.source.counts = r.Counts()
		// A sweep visits every node. Waiting for as many packets keeps its cost constant per packet.
		if !t.isRecent(lastSweep, int64(sweepInterval)) && sinceSweep >= t.nodes.Len() {
			t.sweep(t.now - int64(sweepInterval))
			lastSweep = t.now
			sinceSweep = 0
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
	records := -1 // the count one interval ago
	for {
		select {
		case <-done:
			return
		case <-time.After(sweepInterval):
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
		t.watchStart = t.now
	})

	lastSweep := time.Now()
	current := capturing
	for n := 0; ; n++ {
		p, err := live.Next()
		if p != nil {
			t.mu.Lock()
			t.now = max(t.now, p.Time)
			t.add(p)
			t.mu.Unlock()
			// Reading the clock is slow, so it waits for every 64th packet, or one that shows a sweep is due.
			if n%64 != 0 && p.Time < lastSweep.UnixNano()+int64(sweepInterval) {
				continue
			}
		}
		if ctx.Err() != nil {
			return nil //nolint:nilerr // cancelling is the normal way to end it
		}

		previous := current
		current = capturing
		if err != nil {
			current = down
		}
		if current != previous {
			t.noticeStatus(current)
		}
		if current != previous || time.Since(lastSweep) >= sweepInterval {
			lastSweep = time.Now()
			t.locked(func() {
				t.source.status = current
				t.source.counts = live.Counts()
				t.now = lastSweep.UnixNano()
				t.sweep(t.now - int64(sweepInterval))
			})
		}
	}
}

func (t *Table) noticeStatus(s sourceStatus) {
	if s == down {
		t.options.Notice("the interface is down; states go stale until it is up (ip link set NAME up)")
	} else {
		t.options.Notice("the interface is back")
	}
}
