package arrivals

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"tracekit/fit"
	"tracekit/internal/study/burst"
	"tracekit/internal/testkit/testenv"
	"tracekit/job"
	"tracekit/synth"
)

// source has gaps that are short and long by turns, 500 at a time.
func source(t *testing.T, jobs int, resolution job.Time) *Source {
	log := new(job.Table)
	r := rand.New(rand.NewPCG(1, 0))
	at := 5e3
	for i := range jobs {
		j := job.New()
		j.ID = job.Name(i)
		j.Submit = job.Time(at) / resolution * resolution
		j.Run = job.Time(i)
		at += r.ExpFloat64() * float64(job.Minute) * float64(1+i/500%2*30)
		if log.Add(&j) != nil {
			t.Fatal("cannot add a job")
		}
	}
	s, err := NewSource(log)
	if err != nil {
		t.Fatal(err)
	}
	s.Law = synth.Stretched(1, 0.5)
	return s
}

func draw(t *testing.T, s *Source, kind Kind, seed uint64, repeat int) (*job.Table, burst.Arrivals) {
	log, err := s.Draw(t.Context(), kind, seed, repeat)
	if err != nil {
		t.Fatal(err)
	}
	return log, burst.ArrivalsOf(log)
}

func TestOnlyTheGapsChange(t *testing.T) {
	for _, resolution := range []job.Time{job.Millisecond, job.Second, job.Minute} {
		s := source(t, 2000, resolution)
		for _, kind := range Kinds() {
			log, a := draw(t, s, kind, 1, 0)
			if log.Len() != s.jobs.Len() || a.Times[0] != s.Times[0] || a.Span() != s.Span() ||
				a.Resolution != resolution {
				t.Fatalf("%s: %d jobs over %d ms, at a step of %d ms", kind, log.Len(), a.Span(), a.Resolution)
			}
			for i, j := range log.All() {
				want := *s.jobs.At(i)
				want.Submit = a.Times[i]
				if *j != want {
					t.Fatalf("%s: job %d is %+v, want %+v", kind, i, j, want)
				}
			}
			_, again := draw(t, s, kind, 1, 0)
			_, next := draw(t, s, kind, 1, 1)
			_, other := draw(t, s, kind, 2, 0)
			if !slices.Equal(again.Times, a.Times) || slices.Equal(next.Times, a.Times) != (kind == Log) ||
				slices.Equal(other.Times, next.Times) != (kind == Log) {
				t.Errorf("%s does not follow its seed and repeat", kind)
			}
		}
	}
}

func TestEachKindHasItsGaps(t *testing.T) {
	s := source(t, 30000, job.Second)
	for kind, beta := range map[Kind]float64{Shuffled: 0, Fitted: 0.5, Poisson: 1} {
		_, a := draw(t, s, kind, 1, 0)
		if c := a.Autocorrelation()[0]; math.Abs(c.Value) > 2*c.Chance || s.Autocorrelation()[0].Value < 0.5 {
			t.Errorf("%s gaps have %+v", kind, c)
		}
		if kind == Shuffled {
			if !slices.Equal(slices.Sorted(slices.Values(a.Gaps())), slices.Sorted(slices.Values(s.Gaps()))) {
				t.Error("shuffling has changed the gaps")
			}
			continue
		}
		r, err := fit.Fit(
			t.Context(),
			fit.Sample{Values: a.Gaps()},
			fit.Options{Resolution: 1, Models: []string{fit.StretchedExponential}},
		)
		if err != nil {
			t.Fatal(err)
		}
		testenv.Close(t, "β of "+string(kind), r.Models[0].Param("beta").Value, beta, 0.02)
	}
}

func TestShuffledJobsAreTheSameJobs(t *testing.T) {
	s := source(t, 1000, job.Second)
	s.ShuffleJobs = true
	ids := func(kind Kind) (list []job.Name) {
		log, _ := draw(t, s, kind, 1, 0)
		for _, j := range log.All() {
			list = append(list, j.ID)
		}
		return list
	}
	shuffled := ids(Shuffled)
	if slices.IsSorted(shuffled) || !slices.Equal(shuffled, ids(Poisson)) ||
		!slices.Equal(slices.Sorted(slices.Values(shuffled)), ids(Log)) {
		t.Errorf("the jobs are %v", shuffled)
	}
}

func TestJobsThatComeAtOnce(t *testing.T) {
	log := source(t, 5, job.Second).jobs.Filter(func(j *job.Job) bool { return j.ID == 0 })
	if _, err := NewSource(log); !errors.Is(err, ErrNoGaps) {
		t.Errorf("got %v", err)
	}
}
