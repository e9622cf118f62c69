//go:build linux

package main

import (
	"math"
	"slices"
	"sort"

	"tracekit/netcap"
	"tracekit/netcap/evaluator"
)

// reading is the node's row at an instant.
type reading struct {
	time int64
	evaluator.Node
}

// at returns the last reading up to an instant, or the first of all.
func at(readings []reading, time int64) reading {
	return readings[max(0, sort.Search(len(readings), func(i int) bool { return readings[i].time > time })-1)]
}

func truth(cpu float64) netcap.State {
	if cpu >= 70 {
		return netcap.Unavailable
	}
	return netcap.Available
}

func meanLoad(labels []netcap.Label) (mean float64) {
	for _, l := range labels {
		mean += l.CPU / float64(len(labels))
	}
	return mean
}

func idleLoad(labels []netcap.Label) float64 {
	lowest := math.Inf(1)
	for step := range slices.Chunk(labels, checkTrials) {
		lowest = min(lowest, meanLoad(step))
	}
	return lowest / 100
}

// agreement is the share of trials at whose end the table has their state.
func agreement(labels []netcap.Label, readings []reading) (share float64) {
	for _, l := range labels {
		if at(readings, l.End).State == truth(l.CPU) {
			share += 1 / float64(len(labels))
		}
	}
	return share
}

// following looks at each step into the other state, and counts the windows until the table has
// it. For a step that it never follows, that is one more than the step had.
func following(labels []netcap.Label, readings []reading) (followed, changes, slowest int) {
	steps := slices.Collect(slices.Chunk(labels, checkTrials))
	for i, step := range steps[1:] {
		want := truth(meanLoad(step))
		if want == truth(meanLoad(steps[i])) {
			continue
		}
		start := at(readings, step[0].Start)
		end := at(readings, step[len(step)-1].End)
		windows := max(end.Windows-start.Windows, 5) + 1
		if j := slices.IndexFunc(
			readings,
			func(r reading) bool { return r.time > start.time && r.time <= end.time && r.State == want },
		); j >= 0 {
			windows = readings[j].Windows - start.Windows
		}
		changes = changes + 1
		slowest = max(slowest, windows)
		if windows <= 5 {
			followed++
		}
	}
	return followed, changes, slowest
}

// forecasts scores each new forecast, and the state beside it, by the load in the middle of the
// window that it is for.
func forecasts(labels []netcap.Label, readings []reading) (forecast, repeating float64) {
	n := 0.0
	for i, r := range readings[1:] {
		if r.Forecast == nil || r.Windows == readings[i].Windows {
			continue
		}
		then := r.time + int64(1e9*(r.Forecast.Horizon*5/6-*r.Age))
		j := slices.IndexFunc(labels, func(l netcap.Label) bool { return l.Start <= then && then <= l.End })
		if j < 0 {
			continue
		}
		n++
		if r.Forecast.State == truth(labels[j].CPU) {
			forecast++
		}
		if r.State == truth(labels[j].CPU) {
			repeating++
		}
	}
	return forecast / n, repeating / n
}

// timeline draws each trial's state above the table's.
func timeline(labels []netcap.Label, readings []reading) string {
	marks := map[netcap.State]string{netcap.Available: "_", netcap.Unavailable: "#", netcap.Unknown: "?", "": "?"}
	load, table := "load  ", "table "
	for _, l := range labels {
		load = load + marks[truth(l.CPU)]
		table = table + marks[at(readings, l.End).State]
	}
	return load + "\n" + table
}
