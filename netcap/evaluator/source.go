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
// Live beacons are measured every beaconInterval.
const (
	sweepInterval  = 250 * time.Millisecond
	beaconInterval = 100 * time.Millisecond
)

type source struct {
	status sourceStatus
	counts capture.Counts
	// lastArrival is about when the latest record came, by the server's own clock.
	lastArrival time.Time
	// lost, for a live source, tells whether packets are missing between two times.
	lost func(from, to int64) bool
}

// setCounts notes the time if the source has brought more records.
func (s *source) setCounts(counts capture.Counts) {
	if counts.Records != s.counts.Records {
		s.lastArrival = time.Now()
	}
	s.counts = counts
}

// Read feeds the table from a capture, as fast as that can be read, and returns at its end. The
// table's clock is then the capture's: it moves with each packet, and stops after the last. While
// a pipe is stalled, it runs on by the server's, so that states go stale.
func (t *Table) Read(r *capture.Reader) error {
	if t.nodes == nil {
		return errNotMade
	}
	t.locked(func() { t.source = source{status: reading, lastArrival: time.Now()} })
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
			t.measureLoads(t.now - beaconDelay)
			lastSweep = t.now
			sinceSweep = 0
		}
		t.mu.Unlock()
	}

	close(done)
	cutting.Wait()
	t.locked(func() {
		t.sweep(math.MaxInt64)
		t.measureLoads(t.now)
		t.source = source{status: ended, counts: r.Counts(), lastArrival: time.Now()}
	})
	return r.Err()
}

// cutWhenStalled judges the whole windows that wait for more packets while a pipe brings none.
func (t *Table) cutWhenStalled(done <-chan struct{}) {
	records := -1   // the count one interval ago
	var clock int64 // the table's, when that count last rose
	for {
		select {
		case <-done:
			return
		case <-time.After(sweepInterval):
		}
		t.locked(func() {
			if records != t.source.counts.Records {
				records = t.source.counts.Records
				clock = t.now
				t.source.lastArrival = time.Now()
				return
			}
			if clock != 0 && t.status().Stalled {
				t.now = clock + min(int64(time.Since(t.source.lastArrival)), math.MaxInt64-clock)
			}
			t.sweep(math.MaxInt64)
			t.measureLoads(t.now)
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
		t.source = source{status: capturing, lost: live.Lost, lastArrival: time.Now()}
		t.now = time.Now().UnixNano()
		t.watchStart = t.now
	})

	interval := sweepInterval
	if t.meter != nil {
		interval = beaconInterval
	}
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
			if n%64 != 0 && p.Time < lastSweep.UnixNano()+int64(interval) {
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
		if current != previous || time.Since(lastSweep) >= interval {
			lastSweep = time.Now()
			t.locked(func() { t.sweepLive(current, live.Counts(), p) })
		}
	}
}

// sweepLive brings the table up to the present. The packet is the latest, or nil if none is waiting.
func (t *Table) sweepLive(current sourceStatus, counts capture.Counts, p *capture.Packet) {
	t.setOverlap(counts.Records - t.source.counts.Records)
	t.source.status = current
	t.source.setCounts(counts)
	t.now = time.Now().UnixNano()
	t.sweep(t.now - int64(sweepInterval))

	heardUntil := t.now
	if p != nil { // later ones may wait in the kernel, and are no silence
		heardUntil = min(t.now, p.Time)
	}
	t.measureLoads(heardUntil - beaconDelay)
}

// setOverlap starts a window at every eighth of one, so that a state is as fresh as the traffic
// allows. That is eight times the work, and so it ends when a sweep's packets are many.
func (t *Table) setOverlap(packets int) {
	const maxPackets = 25_000 // 100,000 a second
	for _, j := range t.judges {
		j.cutter.Overlap = 0
		j.cutter.Slack = slack
		if packets <= maxPackets && !j.Lags() {
			j.cutter.Overlap = j.Window * 7 / 8
			j.cutter.Slack = promptSlack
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
