package burst

import (
	"errors"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"tracekit/internal/testkit/testenv"
	"tracekit/job"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// drawn returns n arrivals, floored to seconds, whose gaps in seconds come from gap.
func drawn(n int, gap func() float64) Arrivals {
	a, at := Arrivals{Resolution: job.Second}, 0.0
	for range n {
		a.Times, at = append(a.Times, job.Time(at)*job.Second), at+gap()
	}
	return a
}

func poisson(n int, mean float64, seed uint64) Arrivals {
	r := rand.New(rand.NewPCG(seed, 0))
	return drawn(n, func() float64 { return mean * r.ExpFloat64() })
}

func TestPoissonArrivalsStayWithinChance(t *testing.T) {
	const logs = 200
	var outside, all [3]float64
	count := func(i int, out bool) {
		all[i]++
		if out {
			outside[i]++
		}
	}
	cycles := 0
	for seed := range uint64(logs) {
		m := poisson(5000, 600, seed).Measure()
		for _, d := range m.Dispersion {
			count(0, d.Index < d.Low || d.Index > d.High)
		}
		for _, c := range m.Autocorrelation {
			count(1, math.Abs(c.Value) > c.Chance)
		}
		for i := range m.Daily.Rates {
			count(2, m.Daily.Low[i] > 6 || m.Daily.High[i] < 6)
		}
		if m.Daily.Clear || m.Weekly.Clear {
			cycles++
		}
	}
	for i, name := range []string{"dispersions", "correlations", "hourly rates"} {
		if share := outside[i] / all[i]; !(share > 0.025 && share < 0.07) {
			t.Errorf("%.3f of the %s lie outside their 95%% range", share, name)
		}
	}
	if cycles > logs/10 {
		t.Errorf("%d of %d logs show a cycle", cycles, logs)
	}
}

func TestDispersionOfBatchesIsTheirSize(t *testing.T) {
	a := poisson(50000, 60, 1)
	a.Times = slices.Sorted(slices.Values(slices.Repeat(a.Times, 7)))
	for _, d := range a.Dispersion()[:8] {
		testenv.Close(t, "the index", d.Index, 7, 0.06)
	}
}

func TestACoarseClockIsNoBurst(t *testing.T) {
	log := new(job.Table)
	for _, at := range poisson(50000, 100, 1).Times {
		add(t, log, 1, at/job.Minute*job.Minute)
	}
	if d := ArrivalsOf(log).Dispersion()[0]; d.Window != job.Minute || math.Abs(d.Index-1) > 0.03 {
		t.Errorf("the shortest window is %+v", d)
	}
}

func TestAgainstTheDefinitions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		gaps := rapid.SliceOfN(rapid.SampledFrom([]float64{0, 0, 1, 2, 59, 60, 700, 4000}), MinJobs, 200).Draw(
			t,
			"gaps",
		)
		next := 0
		a := drawn(len(gaps), func() float64 { next++; return gaps[next-1] })
		for _, d := range a.Dispersion() {
			counts := make([]float64, a.Span()/d.Window+1)
			for _, at := range a.Times {
				counts[at/d.Window]++
			}
			if mean, variance := stat.MeanVariance(counts[:len(counts)-1], nil); math.Abs(
				d.Index-variance/mean,
			) > 1e-9 {
				t.Fatalf("%+v, want %g", d, variance/mean)
			}
		}
		gaps = gaps[:len(gaps)-1]
		ranks := make([]float64, len(gaps)) // less their mean
		for i := range gaps {
			for _, other := range gaps {
				ranks[i] += float64(min(max(int(gaps[i]-other), -1), 1)) / 2
			}
		}
		for _, c := range a.Autocorrelation() {
			var products, squares float64
			for i, r := range ranks {
				squares += r * r
				if i >= c.Lag {
					products += r * ranks[i-c.Lag]
				}
			}
			if !(math.Abs(c.Value-products/squares) < 1e-9) {
				t.Fatalf("%+v, want %g", c, products/squares)
			}
		}
	})
}

// Gaps that rise with a Gaussian AR(1) process have the rank correlation 6/π asin(ρᵏ/2), whatever their tail.
func TestAutocorrelationOfHeavyTailedGaps(t *testing.T) {
	const rho = 0.8
	r, z := rand.New(rand.NewPCG(1, 0)), 0.0
	a := drawn(100000, func() float64 {
		z = rho*z + math.Sqrt(1-rho*rho)*r.NormFloat64()
		return math.Exp(8 + 2.5*z)
	})
	for _, c := range a.Autocorrelation() {
		if want := 6 / math.Pi * math.Asin(math.Pow(rho, float64(c.Lag))/2); math.Abs(c.Value-want) > 0.02 {
			t.Errorf("%+v, want %.3f", c, want)
		}
	}
}

// inZone returns a submit at each step from a date on, where keep allows it.
func inZone(t *testing.T, zone string, year, days int, keep func(time.Time) bool) Arrivals {
	location, err := time.LoadLocation(zone)
	if err != nil {
		t.Fatal(err)
	}
	var a Arrivals
	start := time.Date(year, 3, 5, 13, 20, 0, 0, location)
	for at := time.Duration(0); at < time.Duration(days)*24*time.Hour+7*time.Hour; at += 10 * time.Minute {
		if date := start.Add(at); at == 0 || keep(date) {
			a.Times = append(a.Times, job.Time(at.Milliseconds()))
		}
	}
	a.Origin = start
	return a
}

func TestCyclesFollowTheLocalClock(t *testing.T) {
	for _, zone := range []string{"UTC", "Europe/Stockholm", "US/Pacific", "Asia/Kathmandu", "Australia/Lord_Howe"} {
		for _, year := range []int{2001, 2040} { // 2040 is a leap year, past the zones' lists of changes
			// A steady rate is flat, though the log starts and ends within an hour, and days have 23 to 25 hours.
			steady := inZone(t, zone, year, 400, func(time.Time) bool { return true })
			for _, c := range []Cycle{steady.Daily(), steady.Weekly(), steady.WeeklyByHour()} {
				if math.Abs(slices.Min(c.Rates)-6) > 1e-9 || math.Abs(slices.Max(c.Rates)-6) > 1e-9 || c.Clear {
					t.Errorf("%s, %d: a steady rate gives %v", zone, year, c.Rates)
				}
			}
			office := inZone(
				t,
				zone,
				year,
				400,
				func(d time.Time) bool { return d.Hour() == 9 && d.Weekday() == time.Tuesday },
			)
			for want, c := range map[int]Cycle{9: office.Daily(), 1: office.Weekly(), 24 + 9: office.WeeklyByHour()} {
				if peak, _ := c.Extremes(); peak != want || !c.Clear ||
					math.Abs(c.Rates[peak]/c.Mean-float64(len(c.Rates))) > 1e-9 {
					t.Errorf("%s, %d: Tuesdays at 9 give %v", zone, year, c.Rates)
				}
			}
		}
	}
}

func TestWhatCannotBeMeasuredIsEmpty(t *testing.T) {
	atOnce := drawn(500, func() float64 { return 0 })
	for name, a := range map[string]Arrivals{"few": poisson(MinJobs-1, 1e5, 1), "at once": atOnce} {
		if m := a.Measure(); m.Daily.Rates != nil || m.Weekly.Rates != nil || m.Autocorrelation != nil ||
			m.Dispersion != nil {
			t.Errorf("%s: %+v", name, m)
		}
	}
	if m := poisson(1000, 600, 1).Measure(); m.Daily.Rates == nil || m.Weekly.Rates != nil {
		t.Errorf("a week gives %+v", m)
	}
}

func add(t rapid.TB, log *job.Table, user job.Name, submit job.Time) {
	j := job.New()
	j.User, j.Submit = user, submit
	if err := log.Add(&j); err != nil {
		t.Fatal(err)
	}
}

func TestFlurriesAgainstTheRule(t *testing.T) {
	found := 0
	rapid.Check(t, func(t *rapid.T) {
		log := new(job.Table)
		for hour := range job.Time(20 * 24) {
			add(t, log, 0, hour*job.Hour)
		}
		for range rapid.IntRange(0, 6).Draw(t, "batches") {
			user := job.Name(rapid.IntRange(-1, 2).Draw(t, "user"))
			at := job.Time(rapid.IntRange(0, 100).Draw(t, "hour")) * job.Hour
			gap := rapid.SampledFrom([]job.Time{0, job.Minute, 15 * job.Minute}).Draw(t, "gap")
			for i := range job.Time(rapid.SampledFrom([]int{50, 76, 99, 100, 130}).Draw(t, "jobs")) {
				add(t, log, user, at+i*gap)
			}
		}
		f := FindFlurries(log)
		want := map[int]bool{}
		for _, first := range log.All() {
			var within []int
			for i, j := range log.All() {
				if j.User == first.User && j.User != job.Unknown && j.Submit >= first.Submit &&
					j.Submit < first.Submit+job.Day {
					within = append(within, i)
				}
			}
			for _, i := range within {
				if len(within) >= leastFlurry {
					want[i] = true
				}
			}
		}
		for i, j := range log.All() {
			if f.Has(j) != want[i] {
				t.Fatalf("job %d: in a flurry is %v", i, f.Has(j))
			}
		}
		if _, jobs := f.Among(log); jobs != len(want) {
			t.Fatalf("%d jobs in flurries, want %d", jobs, len(want))
		}
		found += len(want)
	})
	if found == 0 {
		t.Error("no flurry was drawn")
	}
}

func TestFlurriesThatCannotBeTold(t *testing.T) {
	for user, want := range map[job.Name]error{job.Unknown: ErrNoUsers, 1: ErrFewDays} {
		log := new(job.Table)
		for minute := range job.Time(70 * 60) {
			add(t, log, user, minute*job.Minute)
		}
		if f := FindFlurries(log); !errors.Is(f.Unknown, want) || f.Has(log.At(0)) {
			t.Errorf("got %+v, want %v", f, want)
		}
	}
}

// The archive's cleaned logs name the flurries that were cut from them, and keep the
// holes in their job numbers. A job put back into a hole has a submit time between
// its neighbours'.
func TestTheArchivesFlurriesAreFound(t *testing.T) {
	filter := regexp.MustCompile(`user=(\d+) and \(job>=(\d+) and job<=(\d+)\) \((\d+) jobs`)
	var flurries, found, removed, caught int
	for _, name := range []string{"CEA-Curie", "HPC2N", "LLNL-Thunder", "SDSC-BLUE"} {
		cleaned := testenv.Log(t, name)
		log := cleaned.Filter(func(*job.Job) bool { return true })
		var starts []int
		for _, fact := range cleaned.Header {
			for _, m := range filter.FindAllStringSubmatch(fact.Value, -1) {
				var n [4]int
				for i := range n {
					n[i], _ = strconv.Atoi(m[i+1])
				}
				var holes []job.Time
				for i := 1; i < cleaned.Len(); i++ {
					before := cleaned.At(i - 1)
					after := cleaned.At(i)
					for id := max(int(before.ID)+1, n[1]); id < int(after.ID) && id <= n[2]; id++ {
						holes = append(
							holes,
							before.Submit+(after.Submit-before.Submit)*job.Time(id-int(before.ID))/job.Time(
								after.ID-before.ID,
							),
						)
					}
				}
				starts = append(starts, log.Len())
				for i := range n[3] {
					add(t, log, job.Name(n[0]), holes[i*len(holes)/n[3]])
				}
			}
		}
		f := FindFlurries(log)
		for k, end := range append(starts[1:len(starts):len(starts)], log.Len()) {
			jobs := 0
			for i := starts[k]; i < end; i++ {
				if f.Has(log.At(i)) {
					jobs++
				}
			}
			t.Logf("%s, user %d: %d of %d jobs", name, log.At(starts[k]).User, jobs, end-starts[k])
			flurries++
			found += min(jobs, 1)
			removed = removed + end - starts[k]
			caught += jobs
		}
	}
	if flurries != 12 || found < 9 || float64(caught) < 0.94*float64(removed) {
		t.Errorf("found %d of %d flurries, and %d of their %d jobs", found, flurries, caught, removed)
	}
}
