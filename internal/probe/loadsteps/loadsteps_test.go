package loadsteps

import (
	"slices"
	"testing"
)

func TestLoadOfSomeCPUs(t *testing.T) {
	const before = "cpu  9 9 9 9 9 9 9 9 9 9\ncpu0 0 0 0 0 0 0 0 0 0 0\ncpu1 10 0 0 10 0 0 0 0 0 0\n" +
		"cpu11 0 0 0 0 0 0 0 0 0 0\nintr 5\n"
	const after = "cpu  9 9 9 9 9 9 9 9 9 9\ncpu0 99 0 0 0 0 0 0 0 0 0\ncpu1 30 1 2 50 5 3 4 70 20 0\n" +
		"cpu11 0 0 0 45 0 0 0 0 0 0\nintr 5\n"
	a, errA := parseTicks(before, []int{1, 11})
	b, errB := parseTicks(after, []int{1, 11})
	if got := b.since(a); errA != nil || errB != nil || got != 25 { // 30 busy ticks, and 90 idle
		t.Errorf("got %g%%, errors %v and %v", got, errA, errB)
	}
	if _, err := parseTicks(before, []int{2}); err == nil {
		t.Error("a CPU that is not listed goes unnoticed")
	}
}

func TestEachLevelMeetsEachKind(t *testing.T) {
	p := Plan{Levels: DefaultLevels(), Kinds: Kinds(), Rounds: len(Kinds()), Seed: 1}
	steps := p.steps()
	distinct := map[step]bool{}
	var orders [][]float64
	for round := range slices.Chunk(steps, len(p.Levels)) {
		var levels []float64
		for _, s := range round {
			distinct[s] = true
			levels = append(levels, s.percent)
		}
		if !slices.Equal(slices.Sorted(slices.Values(levels)), p.Levels) {
			t.Errorf("a round has %v", levels)
		}
		orders = append(orders, levels)
	}
	if len(distinct) != 24 || len(steps) != 24 || !slices.Equal(steps, p.steps()) ||
		slices.Equal(orders[0], orders[1]) {
		t.Errorf("got %v", steps)
	}
}
