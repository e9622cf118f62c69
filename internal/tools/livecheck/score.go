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
	later := sort.Search(len(readings), func(i int) bool { return readings[i].time > time })
	return readings[max(0, later-1)]
}

// trueState is the state of a node at a load in percent, by the default of --busy-at.
func trueState(cpu float64) netcap.State {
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

// idleLoad is the mean load of the step with the lowest, from 0 to 1.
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
		if at(readings, l.End).State == trueState(l.CPU) {
			share += 1 / float64(len(labels))
		}
	}
	return share
}

// followWithin is the most windows that the table may take to follow a change of state.
const followWithin = 5

// followedChanges counts, for each step that changes the true state, the windows until the table has
// the new state. If it never does, the count is one more than the step had, and over the limit.
func followedChanges(labels []netcap.Label, readings []reading) (followed, changes, slowest int) {
	steps := slices.Collect(slices.Chunk(labels, checkTrials))
	for i, step := range steps[1:] {
		want := trueState(meanLoad(step))
		if want == trueState(meanLoad(steps[i])) {
			continue
		}
		start := at(readings, step[0].Start)
		end := at(readings, step[len(step)-1].End)
		windows := max(end.Windows-start.Windows, followWithin) + 1
		hasFollowed := func(r reading) bool { return r.time > start.time && r.time <= end.time && r.State == want }
		if j := slices.IndexFunc(readings, hasFollowed); j >= 0 {
			windows = readings[j].Windows - start.Windows
		}

		changes++
		slowest = max(slowest, windows)
		if windows <= followWithin {
			followed++
		}
	}
	return followed, changes, slowest
}

// forecastAccuracy returns the share of new forecasts that came true, and the share that repeating
// the present state would have got right.
func forecastAccuracy(labels []netcap.Label, readings []reading) (forecast, repeating float64) {
	n := 0.0
	for i, r := range readings[1:] {
		if r.Forecast == nil || r.Windows == readings[i].Windows {
			continue
		}
		// The horizon is three windows from the last, so 5/6 of it is the middle of the third.
		then := r.time + int64(1e9*(r.Forecast.Horizon*5/6-*r.Age))
		j := slices.IndexFunc(labels, func(l netcap.Label) bool { return l.Start <= then && then <= l.End })
		if j < 0 {
			continue
		}
		n++
		if r.Forecast.State == trueState(labels[j].CPU) {
			forecast++
		}
		if r.State == trueState(labels[j].CPU) {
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
		load += marks[trueState(l.CPU)]
		table += marks[at(readings, l.End).State]
	}
	return load + "\n" + table
}
