package synth_test

import (
	"errors"
	"slices"
	"testing"

	"tracekit/job"
	"tracekit/synth"
)

// dailyLog has one job on each day, whose user is the number of that day.
func dailyLog(t *testing.T, days int) *job.Table {
	t.Helper()
	log := new(job.Table)
	for day := range days {
		j := job.New()
		j.Submit = 5*job.Hour + job.Time(day)*job.Day
		j.User = job.Name(day)
		j.Wait = job.Minute
		j.Preceding = 1
		if err := log.Add(&j); err != nil {
			t.Fatal(err)
		}
	}
	return log
}

func drawnDays(t *testing.T, blocks *synth.Blocks, seed uint64) []int {
	t.Helper()
	drawn, err := blocks.Draw(seed)
	if err != nil {
		t.Fatal(err)
	}
	var days []int
	for i, j := range drawn.All() {
		if j.Submit != 5*job.Hour+job.Time(i)*job.Day || j.ID != job.Name(i+1) {
			t.Fatalf("job %d is %+v", i, j)
		}
		if j.Wait != job.Minute || j.Preceding != job.Unknown {
			t.Fatalf("job %d must keep its wait, and lose its dependency: %+v", i, j)
		}
		days = append(days, int(j.User))
	}
	return days
}

func TestBlocksAreFourWholeWeeksOfARing(t *testing.T) {
	const weeks, days, draws = 14, 14*7 + 3, 2000
	blocks, err := synth.NewBlocks(dailyLog(t, days))
	if err != nil {
		t.Fatal(err)
	}

	var starts [weeks]int
	for seed := range uint64(draws) {
		drawn := drawnDays(t, blocks, seed)
		if len(drawn) != days {
			t.Fatalf("a draw has %d days", len(drawn))
		}
		for i, day := range drawn {
			first := drawn[i/28*28]
			if first%7 != 0 || day != (first+i%28)%(weeks*7) {
				t.Fatalf("seed %d gives the days %v", seed, drawn)
			}
		}
		starts[drawn[0]/7]++
	}
	// 143 are expected in each, with a deviation of 11.5.
	if slices.Min(starts[:]) < 97 || slices.Max(starts[:]) > 189 {
		t.Errorf("the first block starts at the weeks %v times", starts)
	}
	if !slices.Equal(drawnDays(t, blocks, 7), drawnDays(t, blocks, 7)) {
		t.Error("one seed gives two logs")
	}
}

func TestAShortLogHasShorterBlocksOrNone(t *testing.T) {
	if _, err := synth.NewBlocks(dailyLog(t, 28)); !errors.Is(err, synth.ErrShortLog) {
		t.Errorf("27 days give %v", err)
	}
	for weeks, want := range map[int]int{4: 1, 11: 1, 12: 4} {
		blocks, err := synth.NewBlocks(dailyLog(t, 7*weeks+1))
		if err != nil || blocks.Weeks() != weeks || blocks.BlockWeeks() != want {
			t.Errorf("%d weeks give %+v, %v", weeks, blocks, err)
		}
	}
}
