package loadsteps

import (
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"
)

// ticks is the kernel's count of how some CPUs spent their time.
type ticks struct{ busy, idle float64 }

// since returns the load between two counts, in percent.
func (t ticks) since(before ticks) float64 {
	busy := max(0, t.busy-before.busy)
	idle := max(0, t.idle-before.idle)
	return 100 * busy / max(busy+idle, 1)
}

func readTicks(cpus []int) (ticks, error) {
	text, err := os.ReadFile("/proc/stat")
	if err != nil {
		return ticks{}, err
	}
	return parseTicks(string(text), cpus)
}

// The columns of a CPU's line are user, nice, system, idle, iowait, irq and softirq time. Later
// ones are left out: time that a hypervisor stole is neither busy nor idle, and guests' time is
// part of user time.
const (
	idleColumn   = 3
	iowaitColumn = 4
	usedColumns  = 7
)

// parseTicks sums the lines of the given CPUs, such as "cpu1 30 1 2 50 5 3 4".
func parseTicks(stat string, cpus []int) (t ticks, err error) {
	found := 0
	for line := range strings.Lines(stat) {
		name, rest, _ := strings.Cut(line, " ")
		number, isCPU := strings.CutPrefix(name, "cpu")
		cpu, err := strconv.Atoi(number)
		if !isCPU || err != nil || !slices.Contains(cpus, cpu) {
			continue
		}
		found++

		fields := strings.Fields(rest)
		for i, field := range fields[:min(len(fields), usedColumns)] {
			v, err := strconv.ParseFloat(field, 64)
			if err != nil {
				return t, err
			}
			if i == idleColumn || i == iowaitColumn {
				t.idle += v
			} else {
				t.busy += v
			}
		}
	}
	if found != len(cpus) {
		return t, errors.New("/proc/stat does not list the CPUs that this process may use")
	}
	return t, nil
}
