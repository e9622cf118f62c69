package evaluator

import (
	"time"

	"tracekit/netcap"
	"tracekit/netcap/internal/idle"
)

// beaconDelay is how long the idle method waits for packets that are on their way.
const beaconDelay = int64(50 * time.Millisecond)

// measureLoads gives each node the idle method's verdict on the second up to a time. Silence is that
// method's evidence, so it goes by the clock, and not by packets. The caller holds t.mu.
func (t *Table) measureLoads(until int64) {
	if t.meter == nil {
		return
	}
	lost := t.source.lost != nil && t.source.lost(until-idle.Window, until)
	for _, n := range t.nodes.All() {
		if n.senders.WasSteady() {
			t.measureLoad(n, until, lost)
		}
		t.meter.Forget(&n.senders, until-idle.Window)
	}
}

func (t *Table) measureLoad(n *node, until int64, lost bool) {
	j := t.judges[0]
	if n.assessment == nil {
		n.assessment = new(assessment)
	}
	n.forgetState()
	if lost {
		j.spoiled++
		n.noteUnjudged(until, lostPackets)
		return
	}
	reading, err := t.meter.Latest(&n.senders, until)
	if err != nil {
		j.count(netcap.Unknown)
		n.noteUnjudged(until, err.Error())
		return
	}

	verdict := j.JudgeLoads(reading.Loads)
	j.count(verdict.State)
	n.take(j, verdict, until-idle.Window, until)
}
