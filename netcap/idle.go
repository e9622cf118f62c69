package netcap

import (
	"cmp"
	"math"

	"tracekit/netcap/internal/idle"
)

// loadScale turns a measured load into a probability of being busy. A logistic distribution of this
// scale, in points, has the mean error of 2.5 points that the method shows against the kernel's count.
const loadScale = 1.8

// IdleOptions configure the [Idle] method.
type IdleOptions struct {
	// BusyAt is the load, in percent, from which a node is unavailable. It defaults to 70.
	BusyAt float64
	// Port, unless 0, is the only UDP port to which senders of the lowest priority send. Without it, any
	// steady sender of a node that runs no netcap beacon is taken for one.
	Port uint16
}

// NewIdle returns what stands in for a calibration with the [Idle] method. Its windows go by
// time, and last a second. It has no models, and cannot be stored.
func NewIdle(o IdleOptions) (*Calibration, error) {
	c := &Calibration{Traffic: UDP, Method: Idle, BusyAt: cmp.Or(o.BusyAt, defaultBusyAt), Port: o.Port}
	if err := c.check(); err != nil {
		return nil, err
	}
	return c, nil
}

// Load is what the [Idle] method measures of a node.
type Load struct {
	// Percent is the mean load of its CPUs.
	Percent float64
	// CPUs counts those that have a sender, and FreeCPUs those that would be available as nodes of their own.
	CPUs, FreeCPUs int
}

// JudgeLoads gives the verdict on a node whose CPUs were measured to have these loads, in percent.
func (c *Calibration) JudgeLoads(percents []float64) Verdict {
	if len(percents) == 0 {
		return unknown("no CPU was measured")
	}
	// Whatever the cost, a saturated CPU is busy and an unused one is free.
	limit := max(min(c.BusyAt, 1), min(c.BusyAt-loadScale*c.caution, 100))
	load := &Load{CPUs: len(percents)}
	for _, percent := range percents {
		load.Percent += percent
		if percent < limit {
			load.FreeCPUs++
		}
	}
	load.Percent /= float64(load.CPUs)
	busy := sigmoid((load.Percent - c.BusyAt) / loadScale)
	return Verdict{State: stateOf(load.Percent >= limit), Busy: busy, Load: load}
}

// judgeReading takes what a meter returns.
func (c *Calibration) judgeReading(reading idle.Reading, err error) Verdict {
	if err != nil {
		return unknown(err.Error())
	}
	return c.JudgeLoads(reading.Loads)
}

// concludeIdle sets the node's state from the verdict on the capture's last second.
func (n *Node) concludeIdle(v Verdict) {
	n.State = v.State
	n.Reason = v.Reason
	n.Load = v.Load
	switch v.State {
	case Available:
		n.Confidence = 1 - v.Busy
	case Unavailable:
		n.Confidence = v.Busy
	default:
		n.Confidence = math.NaN()
	}
}
