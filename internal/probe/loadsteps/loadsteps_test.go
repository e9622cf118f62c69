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

func TestEachRoundHasEveryLevel(t *testing.T) {
	p := Plan{Levels: []float64{0, 25, 50, 75, 100}, Rounds: 2, Seed: 1}
	steps := p.steps()
	if len(steps) != 10 || !slices.Equal(steps, p.steps()) || slices.Equal(steps[:5], steps[5:]) {
		t.Fatalf("got %v", steps)
	}
	for round := range slices.Chunk(steps, 5) {
		slices.Sort(round)
		if !slices.Equal(round, p.Levels) {
			t.Errorf("a round has %v", round)
		}
	}
}
