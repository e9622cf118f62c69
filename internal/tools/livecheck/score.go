//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"math"
	"os"
	"slices"
	"sort"
	"time"

	"tracekit/netcap"
)

const (
	busyAt      = 70 // the default of --busy-at
	saturatedAt = 95
	// followWithin is how soon the table should show a change of state.
	followWithin = 3 * time.Second
)

// result is what a table said of a node, beside the truth.
type result struct {
	name     string
	trials   []trial
	readings []reading
	// windows is the accuracy of "netcap evaluate" on the same capture, or NaN.
	windows float64
}

// trial is a label with the mean load of a node's CPUs.
type trial struct {
	netcap.Label
	freeCPUs int
}

// readResult reads a recording's readings, and the labels of each of the node's CPUs.
func (s setup) readResult(name, recording string, cpus ...string) (result, error) {
	r := result{name: name, windows: math.NaN()}
	text, err := os.ReadFile(s.file(recording + ".json"))
	if err != nil {
		return r, err
	}
	if json.Unmarshal(text, &r.readings) != nil || len(r.readings) == 0 {
		return r, errors.New("tracekit netcap serve never answered")
	}

	var byCPU [][]netcap.Label
	for _, cpu := range cpus {
		text, err := os.ReadFile(s.file(cpu + ".csv"))
		if err != nil {
			return r, err
		}
		labels, err := netcap.ReadLabels(bytes.NewReader(text))
		if err != nil {
			return r, err
		}
		byCPU = append(byCPU, labels)
	}
	r.trials = combine(byCPU)
	return r, nil
}

// combine returns a trial for each label of the first CPU.
func combine(byCPU [][]netcap.Label) (trials []trial) {
	for _, l := range byCPU[0] {
		t := trial{Label: l}
		t.CPU = 0
		for _, labels := range byCPU {
			load := loadDuring(labels, l.Start, l.End)
			t.CPU += load / float64(len(byCPU))
			if load < busyAt {
				t.freeCPUs++
			}
		}
		trials = append(trials, t)
	}
	return trials
}

// loadDuring weighs each label by the time that it shares with a span.
func loadDuring(labels []netcap.Label, start, end int64) float64 {
	var sum, shared float64
	for _, l := range labels {
		overlap := float64(max(0, min(end, l.End)-max(start, l.Start)))
		sum += overlap * l.CPU
		shared += overlap
	}
	return sum / shared
}

func (s setup) windowAccuracy(ctx context.Context, recording string, flags ...string) (float64, error) {
	args := s.netcap("evaluate", s.file(recording+".pcap"), "--labels", s.file(recording+".csv"), "--json")
	text, err := output(ctx, append(args, flags...))
	if err != nil {
		return 0, err
	}
	var evaluation struct{ Accuracy float64 }
	err = json.Unmarshal(text, &evaluation)
	return evaluation.Accuracy, err
}

// at returns the last reading up to an instant. Before the first, the state is empty.
func (r result) at(time int64) reading {
	later := sort.Search(len(r.readings), func(i int) bool { return r.readings[i].Time > time })
	if later == 0 {
		return reading{}
	}
	return r.readings[later-1]
}

func trueState(cpu float64) netcap.State {
	if cpu >= busyAt {
		return netcap.Unavailable
	}
	return netcap.Available
}

// share counts how often something holds.
type share struct{ hits, cases int }

func (s *share) add(hit bool) {
	s.cases++
	if hit {
		s.hits++
	}
}

func (s share) value() float64 { return float64(s.hits) / float64(s.cases) }

// score is of the readings at the end of each trial.
type score struct {
	right, busy                         share
	falseFree, falseBusy, saturatedFree share
	unknown, freeCPUsRight              share
	byKind                              map[string]share
}

func (r result) score() score {
	s := score{byKind: map[string]share{}}
	for _, t := range r.trials {
		got, want := r.at(t.End), trueState(t.CPU)
		s.right.add(got.State == want)
		s.busy.add(want == netcap.Unavailable)
		s.unknown.add(got.State != netcap.Available && got.State != netcap.Unavailable)
		s.freeCPUsRight.add(got.FreeCPUs != nil && *got.FreeCPUs == t.freeCPUs)
		if want == netcap.Unavailable {
			s.falseFree.add(got.State == netcap.Available)
		} else {
			s.falseBusy.add(got.State == netcap.Unavailable)
		}
		if t.CPU >= saturatedAt {
			s.saturatedFree.add(got.State == netcap.Available)
		}
		ofKind := s.byKind[t.Kind]
		ofKind.add(got.State == want)
		s.byKind[t.Kind] = ofKind
	}
	return s
}

// atAnyTime scores every reading, also those just after a change, when no window has seen it.
func (r result) atAnyTime() (right share) {
	for _, t := range r.trials {
		for _, got := range r.readings {
			if got.Time >= t.Start && got.Time < t.End {
				right.add(got.State == trueState(t.CPU))
			}
		}
	}
	return right
}

// followed counts the steps that change the true state, and whose new state the table has both
// followWithin after the change and at the step's end.
func (r result) followed() (changes share) {
	var before netcap.State
	for step := range slices.Chunk(r.trials, checkTrials) {
		mean := 0.0
		for _, t := range step {
			mean += t.CPU / float64(len(step))
		}
		want := trueState(mean)
		if before != "" && want != before {
			due, end := step[0].Start+int64(followWithin), step[len(step)-1].End
			changes.add(r.at(due).State == want && r.at(end).State == want)
		}
		before = want
	}
	return changes
}
