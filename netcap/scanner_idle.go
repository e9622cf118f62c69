package netcap

import (
	"errors"
	"fmt"
	"math"
	"time"

	"tracekit/netcap/capture"
	"tracekit/netcap/internal/idle"
)

const (
	// lateness is how long a window of the Idle method waits for packets that are out of order.
	lateness = int64(100 * time.Millisecond)
	// overhang is how far a label may reach beyond the capture. If that holds nothing but the senders
	// of saturated CPUs, it starts late or ends early by one of their silences.
	overhang = int64(3 * time.Second)
)

// idleScan cuts windows by time. Each lasts a second, and the last of a label up to two.
type idleScan struct {
	*scanner
	calibration *Calibration
	visit       func(*node, Window, Verdict) error

	usedLabels map[*Label]bool
	used       int // the packets in windows
}

// scanIdle calls visit for each window of the Idle method, and stops at its first error.
func (s *scanner) scanIdle(r *capture.Reader, c *Calibration, visit func(*node, Window, Verdict) error) error {
	s.meter = idle.Meter{Port: c.Port, Gone: idle.Gone}
	scan := idleScan{scanner: s, calibration: c, visit: visit, usedLabels: map[*Label]bool{}}
	for r.Scan() {
		if err := scan.add(r.Packet()); err != nil {
			return err
		}
	}
	if err := r.Err(); err != nil {
		return err
	}
	return scan.finish()
}

func (s *idleScan) add(p *capture.Packet) error {
	s.all.add(p)
	n := s.findOrAdd(p.Source)
	if n == nil {
		return nil
	}
	n.hasSent = true
	s.followed.add(p)
	if p.Kind != capture.UDP {
		return nil
	}

	// Windows are cut before the packet is added, so that one which ends a long silence does not
	// make that silence look like load. Until the base gap is known, labels wait and other windows do not start.
	n.packets++
	if n.senders.WasSteady() {
		if err := s.cut(n, p.Time-lateness); err != nil {
			return err
		}
	} else if n.labels == nil {
		n.cursor = p.Time
	}
	if n.labels == nil && p.Time < n.cursor-idle.Window {
		s.tally.ClockJumps++
		n.cursor = p.Time
	}
	s.meter.Add(&n.senders, p)
	s.forget(n, p.Time)
	return nil
}

// forget frees, about once a second, the packets that no window will need.
func (s *idleScan) forget(n *node, now int64) {
	if now-n.lastForget < idle.Window && now >= n.lastForget {
		return
	}
	n.lastForget = now
	before := now - idle.Window - lateness // the last second gives the node's state
	if next, ok := s.nextWindow(n); ok && n.senders.WasSteady() {
		before = min(before, next.Start)
	}
	s.meter.Forget(&n.senders, before)
}

// nextWindow returns the first window after the node's cursor, without its features.
func (s *idleScan) nextWindow(n *node) (w Window, ok bool) {
	if n.labels == nil {
		return Window{Node: n.address, Start: n.cursor, End: n.cursor + idle.Window}, true
	}
	for ; n.label < len(n.labels); n.label++ {
		l := n.labels[n.label]
		start := max(l.Start, n.cursor, s.all.First-overhang)
		if start >= l.End {
			continue
		}
		w = Window{Node: n.address, Start: start, End: l.End, Label: l}
		if l.End-start >= 2*idle.Window {
			w.End = start + idle.Window
		}
		return w, true
	}
	return w, false
}

// cut judges the node's windows that end by a time.
func (s *idleScan) cut(n *node, until int64) error {
	for {
		w, ok := s.nextWindow(n)
		if !ok || w.End > until || w.End < w.Start { // the last holds at the end of time
			return nil
		}
		reading, err := s.meter.Measure(&n.senders, w.Start, w.End)
		verdict := s.calibration.judgeReading(reading, err)
		if verdict.State == Unknown { // one window stands for all of a silence, however long
			w.End = until
			if w.Label != nil {
				w.End = min(until, w.Label.End)
			}
		}

		w.Features = Measure(nil, nil)
		n.cursor = w.End
		s.used += reading.Packets
		s.tally.Windows++
		if w.Label != nil {
			s.usedLabels[w.Label] = true
		}
		if err := s.visit(n, w, verdict); err != nil {
			return err
		}
	}
}

// finish cuts the last windows, and completes the tally.
func (s *idleScan) finish() error {
	until := s.all.Last
	if len(s.Labels) > 0 {
		until += min(overhang, math.MaxInt64-until)
	}
	anySteady := false
	for _, n := range s.nodes.All() {
		anySteady = anySteady || n.senders.WasSteady()
		if n.labels == nil && !n.senders.WasSteady() {
			continue
		}
		if err := s.cut(n, until); err != nil {
			return err
		}
	}

	t := &s.tally
	t.Packets = s.all.Count(UDP)
	t.Forgotten = s.meter.Dropped
	t.EmptyLabels = len(s.Labels) - len(s.usedLabels)
	unused := t.Packets - s.used - t.Forgotten
	if len(s.Labels) == 0 {
		t.Leftover = unused
		return nil
	}
	t.Unlabelled = unused
	switch {
	case t.Windows == 0 || s.followed.Count(UDP) == 0:
		return s.whyNoWindow()
	case !anySteady:
		return fmt.Errorf("of the labelled nodes, %w; the idle method needs netcap beacon, "+
			"or a sender that pauses 0.1 to 20 ms after each udp packet", idle.ErrNoSender)
	}
	return nil
}

// measureIdleTrials calls visit for each labelled window of the Idle method, with its verdict.
func measureIdleTrials(r *capture.Reader, c *Calibration, labels []Label, visit func(*trial) error) (Tally, error) {
	if len(labels) == 0 {
		return Tally{}, errors.New("there are no labels")
	}
	s, err := newScanner(WindowOptions{Labels: labels})
	if err != nil {
		return Tally{}, err
	}
	err = s.scanIdle(r, c, func(_ *node, w Window, v Verdict) error {
		return visit(&trial{Trial: Trial{Window: w, Class: w.Label.Class, Verdict: v}})
	})
	return s.tally, err
}
