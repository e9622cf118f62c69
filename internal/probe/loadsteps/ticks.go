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

// parseTicks reads lines of user, nice, system, idle, iowait, irq and softirq time. Time that a
// hypervisor stole is neither busy nor idle, and guests' time is part of user time.
func parseTicks(stat string, cpus []int) (t ticks, err error) {
	found := 0
	for line := range strings.Lines(stat) {
		name, rest, _ := strings.Cut(line, " ")
		number, isCPU := strings.CutPrefix(name, "cpu")
		if cpu, err := strconv.Atoi(number); !isCPU || err != nil || !slices.Contains(cpus, cpu) {
			continue
		}
		found++
		fields := strings.Fields(rest)
		for i, field := range fields[:min(len(fields), 7)] {
			v, err := strconv.ParseFloat(field, 64)
			if err != nil {
				return t, err
			}
			if i == 3 || i == 4 {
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
