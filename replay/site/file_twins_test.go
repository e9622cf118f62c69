package site_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"tracekit/internal/testkit/testenv"
	"tracekit/job"
	"tracekit/replay"
	"tracekit/replay/site"
	"tracekit/trace"
)

// trueRules are the rules under which a twin's waits were made. A limit of 0 is none.
type trueRules struct {
	Procs    int
	MaxJobs  int           `json:"max_jobs_per_user"`
	MaxProcs int           `json:"max_procs_per_user"`
	Outages  [][2]job.Time // in seconds
}

func (r trueRules) toml() string {
	var text strings.Builder
	fmt.Fprintf(&text, "version = 1\nprocs = %d\n", r.Procs)
	if r.MaxJobs > 0 {
		fmt.Fprintf(&text, "max_jobs_per_user = %d\n", r.MaxJobs)
	}
	if r.MaxProcs > 0 {
		fmt.Fprintf(&text, "max_procs_per_user = %d\n", r.MaxProcs)
	}
	for _, outage := range r.Outages {
		fmt.Fprintf(&text, "[[outages]]\nstart = %d\nend = %d\n", int64(outage[0]), int64(outage[1]))
	}
	return text.String()
}

// breaches counts the jobs that start in an outage, and those that take their user over a limit.
func (r trueRules) breaches(s *replay.Schedule) (inOutage, overLimit int) {
	byStart := make([]int, len(s.Results))
	for i := range byStart {
		byStart[i] = i
	}
	slices.SortFunc(byStart, func(a, b int) int { return cmp.Compare(s.Results[a].Start, s.Results[b].Start) })

	running := map[job.Name][]int{}
	for _, i := range byStart {
		result := s.Results[i]
		for _, outage := range r.Outages {
			if outage[0]*job.Second <= result.Start && result.Start < outage[1]*job.Second {
				inOutage++
			}
		}

		user := s.Workload.Table().At(i).User
		hasEnded := func(k int) bool { return s.Results[k].End <= result.Start }
		running[user] = append(slices.DeleteFunc(running[user], hasEnded), i)
		jobs, procs := len(running[user]), 0
		for _, k := range running[user] {
			procs += s.Job(k).Procs
		}
		if r.MaxJobs > 0 && jobs > r.MaxJobs || r.MaxProcs > 0 && procs > r.MaxProcs && jobs > 1 {
			overLimit++
		}
	}
	return inOutage, overLimit
}

func replayAt(t *testing.T, log *job.Table, text string) *replay.Schedule {
	s := mustRead(t, text)
	w, err := replay.NewWorkload(log, replay.Options{Procs: s.TotalProcs()})
	if err != nil {
		t.Fatal(err)
	}
	r, err := site.Run(t.Context(), w, s, site.Options{Check: true})
	if err != nil {
		t.Fatal(err)
	}
	return r.Schedule
}

func TestNoTwinBreaksTheRulesOfItsFile(t *testing.T) {
	text, err := os.ReadFile(testenv.Data(t, "twins", "answers.json"))
	if err != nil {
		t.Fatal(err)
	}
	var twins map[string]trueRules
	if err := json.Unmarshal(text, &twins); err != nil || len(twins) == 0 {
		t.Fatalf("no twins: %v", err)
	}

	for name, rules := range twins {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			log, err := trace.Open(t.Context(), testenv.Data(t, "twins", name+".swf.xz"), trace.Options{})
			if err != nil {
				t.Fatal(err)
			}
			s := replayAt(t, log, rules.toml())
			if ran := s.Measure(replay.Trim{}).Jobs; ran != len(s.Results) {
				t.Errorf("only %d of %d jobs ran", ran, len(s.Results))
			}
			if inOutage, overLimit := rules.breaches(s); inOutage+overLimit > 0 {
				t.Errorf("%d jobs start in an outage, and %d over a limit", inOutage, overLimit)
			}

			// The count must be able to fail.
			inOutage, overLimit := rules.breaches(replayAt(t, log, trueRules{Procs: rules.Procs}.toml()))
			if (inOutage > 0) != (len(rules.Outages) > 0) || (overLimit > 0) != (rules.MaxJobs+rules.MaxProcs > 0) {
				t.Errorf("without the rules, %d jobs start in an outage, and %d over a limit", inOutage, overLimit)
			}
		})
	}
}

func TestTheExamplesOfTheManualRun(t *testing.T) {
	examples := regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllStringSubmatch(readManual(t), -1)
	if len(examples) == 0 {
		t.Fatal("the manual has no example")
	}

	// One user sends four jobs of 100 s during the first example's outage. Three start at its end.
	log := new(job.Table)
	for range 4 {
		j := job.New()
		j.Submit = 950_000 * job.Second
		j.Run = 100 * job.Second
		j.Procs = 1
		j.User = 1
		if err := log.Add(&j); err != nil {
			t.Fatal(err)
		}
	}
	for i, example := range examples {
		want := []float64{950_000, 950_000, 950_000, 950_000}
		if i == 0 {
			want = []float64{970_704, 970_704, 970_704, 970_804}
		}
		for k, result := range replayAt(t, log, example[1]).Results {
			if result.Start.Seconds() != want[k] {
				t.Errorf("example %d: job %d starts at %g, want %g", i+1, k+1, result.Start.Seconds(), want[k])
			}
		}
	}
}
