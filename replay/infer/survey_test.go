package infer_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"tracekit/internal/testkit/testenv"
	"tracekit/job"
)

var (
	twinCount = flag.Int("twins", 3, "how many twins TestSurvey makes")
	firstSeed = flag.Int("first-seed", 0, "the seed of its first twin")
)

// TestSurvey measures the figures of docs/methods/inference.md on twins of real and made-up jobs.
// It fails if the inferred sites are not clearly better than a plain replay.
func TestSurvey(t *testing.T) {
	testenv.Data(t, "logs")
	misses := map[string]int{}
	var more, lifted, plain []float64
	for seed := *firstSeed; seed < *firstSeed+*twinCount; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			g := newTwin(t, random, someJobs(t, random)).grade(t)
			for _, miss := range g.misses() {
				misses[miss]++
				t.Log("missed:", miss)
			}
			more = append(more, math.Abs(g.moreProcsError))
			lifted = append(lifted, math.Abs(g.liftedError))
			plain = append(plain, math.Abs(g.moreProcsErrorOfAPlainReplay))
		})
	}

	median := func(what string, errors []float64) float64 {
		slices.Sort(errors)
		n := len(errors)
		t.Logf("%s: median error %.1f, 90th percentile %.1f, most %.1f", what, errors[n/2], errors[n*9/10], errors[n-1])
		return errors[n/2]
	}
	t.Log("missed:", misses)
	median("lifted limits", lifted)
	if median("more processors", more) > median("more processors, by a plain replay", plain)/3 {
		t.Error("the inferred sites are little better than a plain replay")
	}
}

// someJobs returns made-up jobs, or 150 days of a real log.
func someJobs(t *testing.T, random *rand.Rand) *job.Table {
	t.Helper()
	name := []string{"", "KTH-SP2", "SDSC-BLUE", "HPC2N"}[random.IntN(4)]
	t.Log("jobs:", name)
	if name == "" {
		return madeUpJobs(random, 150)
	}
	const length = 150 * job.Day
	log := testenv.Log(t, name)
	first, last := log.Span()
	from := first + job.Time(random.Int64N(int64(last-first-length)))
	return log.Select(job.Selection{From: from, To: from + length})
}
