package netcap

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"net/netip"
	"time"

	"tracekit/internal/files/lines"
	"tracekit/netcap/internal/versioned"
	"tracekit/netcap/internal/windows"
)

var calibrationFormat = versioned.Format{Name: "tracekit-calibration", Noun: "calibration", Version: 2}

// calibrationFile is the stored form. Version 2 added features, and a rule's max_jitter and request_jitter.
type calibrationFile struct {
	versioned.Header
	Traffic      Traffic               `json:"traffic"`
	Method       Method                `json:"method"`
	Window       int                   `json:"window"`
	BusyAt       float64               `json:"busy_at"`
	PingInterval float64               `json:"ping_interval,omitempty"` // seconds
	From         time.Time             `json:"from"`
	To           time.Time             `json:"to"`
	Nodes        map[netip.Addr]string `json:"nodes"`
	Models       []modelFile           `json:"models"`
}

type modelFile struct {
	Class   string `json:"class"`
	HeldOut Score  `json:"held_out"`
	Rules   []rule `json:"rules"`
}

// Write stores the calibration as JSON, which every later release reads.
func (c *Calibration) Write(w io.Writer) error {
	if err := c.check(); err != nil {
		return err
	}
	if c.Method == Idle {
		return errors.New("the idle method has nothing to store")
	}
	file := calibrationFile{
		Header:       versioned.Header{Format: calibrationFormat.Name, Version: c.version},
		Traffic:      c.Traffic,
		Method:       c.Method,
		Window:       c.Window,
		BusyAt:       c.BusyAt,
		PingInterval: c.PingInterval.Seconds(),
		From:         time.Unix(0, c.from).UTC(),
		To:           time.Unix(0, c.to).UTC(),
		Nodes:        c.classes,
	}
	for _, m := range c.Models {
		file.Models = append(file.Models, modelFile{Class: m.Class, HeldOut: m.HeldOut, Rules: m.rules})
	}
	return versioned.Write(w, calibrationFormat, file)
}

// ReadCalibration reads what [Calibration.Write] stored. It refuses a file of a newer release.
func ReadCalibration(r io.Reader) (*Calibration, error) {
	file, err := versioned.Read[calibrationFile](r, calibrationFormat)
	if err != nil {
		return nil, err
	}

	pingSeconds := max(0, min(file.PingInterval, 1e9)) // so that a Duration can hold it
	c := &Calibration{
		Traffic:      file.Traffic,
		Method:       file.Method,
		Window:       file.Window,
		BusyAt:       file.BusyAt,
		PingInterval: time.Duration(math.Round(pingSeconds * 1e9)),
		version:      file.Version,
		classes:      file.Nodes,
		from:         file.From.UnixNano(),
		to:           file.To.UnixNano(),
	}
	for _, m := range file.Models {
		c.Models = append(c.Models, Model{Class: m.Class, HeldOut: m.HeldOut, rules: m.Rules})
	}
	if err := c.restore(); err != nil {
		return nil, fmt.Errorf("the calibration is damaged: %w; calibrate again", err)
	}
	c.noteCostly()
	return c, nil
}

// restore checks a stored calibration, and ties its terms to their features.
func (c *Calibration) restore() error {
	err := cmp.Or(c.Traffic.check(), c.Method.check(), windows.CheckSize(c.Window), checkBusyAt(c.BusyAt))
	switch {
	case err != nil:
		return err
	case len(c.Models) == 0:
		return errors.New("it has no classifier")
	case c.Traffic == ICMP && c.PingInterval <= 0:
		return errors.New("it has no ping interval")
	}

	sizes := windowSizes(c.Window)
	for i, m := range c.Models {
		switch {
		case i > 0 && m.Class <= c.Models[i-1].Class:
			return errors.New("its classes are repeated or out of order")
		case len(m.rules) == 0 || len(m.rules) > len(sizes):
			return fmt.Errorf("a classifier has %d rules", len(m.rules))
		}
		for j := range m.rules {
			if err := m.rules[j].restore(c.Method, sizes[j]); err != nil {
				return err
			}
		}
	}
	return nil
}

// restore checks a stored rule, and ties its terms to their features.
func (r *rule) restore(method Method, size int) error {
	switch {
	case r.Window != size:
		return fmt.Errorf("a rule is for windows of %d packets, not %d", r.Window, size)
	case r.MedianGap[0] <= 0 || r.MedianGap[1] < r.MedianGap[0]:
		return errors.New("a rule has no range of median gaps")
	case method == Energy && r.Threshold <= 0,
		method == Profile && (r.Threshold != 0 || len(r.Terms) == 0),
		len(r.Terms) > len(features):
		return fmt.Errorf("a rule is not one of the %s method", method)
	}

	for i := range r.Terms {
		t := &r.Terms[i]
		f := findFeature(t.Feature)
		if f == nil || t.Scale <= 0 || t.Floor < 0 {
			return fmt.Errorf("the term for %s is not valid", lines.Quote(t.Feature))
		}
		t.field = f.field
	}
	return nil
}

func checkBusyAt(percent float64) error {
	if !(percent > 0 && percent <= 100) {
		return fmt.Errorf("a node must be unavailable from a load above 0%% and up to 100%%, not %g%%", percent)
	}
	return nil
}
