package cli

import (
	"encoding/json"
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
	r := rand.New(rand.NewPCG(seed, 0))
	at := 0.0
	text := []byte("; MaxProcs: 1\n")
	for i := range jobs {
		text = fmt.Appendf(
			text,
			"%d %d -1 %.3f 1 -1 -1 -1 -1 -1 1 %d 1 -1 1 -1 -1 -1\n",
			i+1,
			int(at),
			500*r.ExpFloat64(),
			i%10,
		)
		at += gap(r, i)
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

func replayAllArrivals(t *testing.T, log string, flags ...string) (out arrivalsOutput) {
	text := succeed(t, append([]string{"replay", log, "--policy", "fcfs", "--arrivals", "all", "--json"}, flags...)...)
	if err := json.Unmarshal([]byte(text), &out); err != nil || len(out.Runs) != 4 {
		t.Fatalf("%v: %s", err, text)
	}
	return out
}

func poissonGap(r *rand.Rand, _ int) float64 { return 1000 * r.ExpFloat64() }

func TestAPoissonLogIsLikeItsOtherArrivals(t *testing.T) {
	log := writeQueueLog(t, 20000, 1, poissonGap)
	var info struct {
		Burstiness burstinessJSON
	}
	if err := json.Unmarshal([]byte(succeed(t, "info", log, "--json")), &info); err != nil {
		t.Fatal(err)
	}
	for _, d := range info.Burstiness.Dispersion[:8] { // windows up to an hour
		testenv.Close(t, fmt.Sprint("the dispersion in ", d.Window, " s"), d.Index, 1, 0.05)
	}
	out := replayAllArrivals(t, log, "--repeats", "40")
	for _, run := range out.Runs[1:] {
		if own := out.Runs[0].Wait; own < run.Lowest || own > run.Highest {
			t.Errorf("the log's mean wait of %g is outside %+v", own, run)
		}
		testenv.Close(t, "the wait in M/M/1, with arrivals "+run.Arrivals, run.Wait, 500, 0.05)
	}
}

func TestTheOrderOfPoissonGapsRarelyStandsOut(t *testing.T) {
	const logs = 100
	alarms := 0
	for seed := range uint64(logs) {
		if ci := replayAllArrivals(t, writeQueueLog(t, 1000, seed, poissonGap), "--repeats", "5").Split[0].OrderCI; ci[0] > 0 ||
			ci[1] < 0 {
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
	stretched := func(r *rand.Rand, _ int) float64 { return 500 * math.Pow(r.ExpFloat64(), 2) } // β = 0.5, and a mean of 1000 s
	out := replayAllArrivals(t, writeQueueLog(t, 60000, 1, stretched))
	testenv.Close(t, "the wait due to the tail", out.Split[0].Tail, 500*sigma/(1-sigma)-500, 0.1)
	testenv.Close(t, "the wait with fitted gaps", out.Runs[2].Wait, 500*sigma/(1-sigma), 0.1)
	if ci := out.Split[0].OrderCI; ci[0] > 0 || ci[1] < 0 {
		t.Errorf("independent gaps give %+v", out.Split)
	}

	// Exponential gaps, of which 200 short ones and 200 long ones take turns.
	sorted := func(r *rand.Rand, i int) float64 { return -1000 * math.Log((r.Float64()+float64(i/200%2))/2) }
	if split := replayAllArrivals(t, writeQueueLog(t, 20000, 1, sorted)).Split[0]; math.Abs(split.Tail) > 50 ||
		split.OrderCI[0] < 5000 {
		t.Errorf("correlated gaps give %+v", split)
	}
}

func TestArrivalsDoNotDependOnTheCores(t *testing.T) {
	args := strings.Fields(
		"replay ../../testdata/sample.swf --policy easy,mrs --arrivals all --shuffle-jobs --repeats 3 --format csv",
	)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one := succeed(t, args...)
	runtime.GOMAXPROCS(5)
	if succeed(t, args...) != one {
		t.Error("five cores give another result than one")
	}
}
