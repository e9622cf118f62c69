package replaycmd_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"tracekit/internal/testkit/testenv"
)

// writeQueueLog writes jobs for one processor, with exponential run times of mean 500 s.
func writeQueueLog(t *testing.T, jobs int, seed uint64, gap func(r *rand.Rand, i int) float64) string {
	const line = "%d %d -1 %.3f 1 -1 -1 -1 -1 -1 1 %d 1 -1 1 -1 -1 -1\n" // ID, submit, run time, user
	r := rand.New(rand.NewPCG(seed, 0))
	submit := 0.0
	text := []byte("; MaxProcs: 1\n")
	for i := range jobs {
		text = fmt.Appendf(text, line, i+1, int(submit), 500*r.ExpFloat64(), i%10)
		submit += gap(r, i)
	}

	path := filepath.Join(t.TempDir(), "queue.swf")
	if err := os.WriteFile(path, text, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

type arrivalsOutput struct {
	Runs []struct {
		Arrivals string
		Wait     float64 `json:"mean_wait"`
		Lowest   float64 `json:"lowest_mean_wait"`
		Highest  float64 `json:"highest_mean_wait"`
	}
	Split []struct {
		Tail, Order float64
		OrderCI     [2]float64 `json:"order_ci"`
	}
}

func (o arrivalsOutput) orderStandsOut() bool {
	interval := o.Split[0].OrderCI
	return interval[0] > 0 || interval[1] < 0
}

func replayAllArrivals(t *testing.T, log string, flags ...string) arrivalsOutput {
	args := append([]string{"replay", log, "--policy", "fcfs", "--arrivals", "all"}, flags...)
	out := decode[arrivalsOutput](t, args...)
	if len(out.Runs) != 4 {
		t.Fatalf("got %+v", out)
	}
	return out
}

func poissonGap(r *rand.Rand, _ int) float64 { return 1000 * r.ExpFloat64() }

func TestAPoissonLogIsLikeItsOtherArrivals(t *testing.T) {
	log := writeQueueLog(t, 20000, 1, poissonGap)
	type info struct {
		Burstiness struct {
			Dispersion []struct{ Window, Index float64 }
		}
	}
	upToAnHour := decode[info](t, "info", log).Burstiness.Dispersion[:8]
	for _, d := range upToAnHour {
		testenv.Close(t, fmt.Sprint("the dispersion in ", d.Window, " s"), d.Index, 1, 0.05)
	}

	out := replayAllArrivals(t, log, "--repeats", "40")
	own := out.Runs[0].Wait
	for _, run := range out.Runs[1:] {
		if own < run.Lowest || own > run.Highest {
			t.Errorf("the log's mean wait of %g is outside %+v", own, run)
		}
		testenv.Close(t, "the wait in M/M/1, with arrivals "+run.Arrivals, run.Wait, 500, 0.05)
	}
}

func TestTheOrderOfPoissonGapsRarelyStandsOut(t *testing.T) {
	const logs = 100
	alarms := 0
	for seed := range uint64(logs) {
		log := writeQueueLog(t, 1000, seed, poissonGap)
		if replayAllArrivals(t, log, "--repeats", "5").orderStandsOut() {
			alarms++
		}
	}
	if alarms < 1 || alarms > 11 {
		t.Errorf("%d of %d intervals miss 0", alarms, logs)
	}
}

func TestTheSplitTellsTailFromOrder(t *testing.T) {
	// In G/M/1 the mean wait is 500 s × σ / (1 − σ), where σ = E exp(−(1 − σ) gap / 500 s).
	const steps = 20000
	sigma := 0.5
	for range 100 {
		next := 0.0
		for i := range steps {
			next += math.Exp(-(1-sigma)*math.Pow(math.Log((float64(i)+0.5)/steps), 2)) / steps
		}
		sigma = next
	}
	wait := 500 * sigma / (1 - sigma)

	// These gaps have β = 0.5, and a mean of 1000 s.
	stretched := func(r *rand.Rand, _ int) float64 { return 500 * math.Pow(r.ExpFloat64(), 2) }
	out := replayAllArrivals(t, writeQueueLog(t, 60000, 1, stretched))
	testenv.Close(t, "the wait due to the tail", out.Split[0].Tail, wait-500, 0.1)
	testenv.Close(t, "the wait with fitted gaps", out.Runs[2].Wait, wait, 0.1)
	if out.orderStandsOut() {
		t.Errorf("independent gaps give %+v", out.Split)
	}

	// Exponential gaps, of which 200 short ones and 200 long ones take turns.
	sorted := func(r *rand.Rand, i int) float64 { return -1000 * math.Log((r.Float64()+float64(i/200%2))/2) }
	split := replayAllArrivals(t, writeQueueLog(t, 20000, 1, sorted)).Split[0]
	if math.Abs(split.Tail) > 50 || split.OrderCI[0] < 5000 {
		t.Errorf("correlated gaps give %+v", split)
	}
}

func TestArrivalsDoNotDependOnTheCores(t *testing.T) {
	const flags = " --policy easy,mrs --arrivals all --shuffle-jobs --repeats 3 --format csv"
	args := strings.Fields("replay " + sampleLog + flags)

	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one := succeed(t, args...)
	runtime.GOMAXPROCS(5)
	if succeed(t, args...) != one {
		t.Error("five cores give another result than one")
	}
}
