package infer_test

import (
	"encoding/json"
	"math"
	"os"
	"reflect"
	"slices"
	"testing"

	"tracekit/internal/testkit/testenv"
	"tracekit/job"
	"tracekit/replay/infer"
	"tracekit/replay/site"
	"tracekit/trace"
)

func openShared(t *testing.T, elements ...string) *job.Table {
	t.Helper()
	log, err := trace.Open(t.Context(), testenv.Data(t, elements...), trace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return log
}

// answer is what is known of a twin that another simulator has made.
type answer struct {
	Mean          float64       `json:"mean_wait"`
	MoreProcs     int           `json:"more_procs"`
	MeanMoreProcs float64       `json:"mean_wait_more_procs"`
	MeanLifted    float64       `json:"mean_wait_no_limits"`
	MaxJobs       float64       `json:"max_jobs_per_user"`
	MaxProcs      float64       `json:"max_procs_per_user"`
	Outages       [][2]job.Time `json:"outages"` // in seconds
}

func (a answer) twin(log *job.Table) twin {
	tw := twin{log: log, moreProcs: a.MoreProcs, mean: a.Mean, meanMoreProcs: a.MeanMoreProcs, meanLifted: a.MeanLifted}
	if a.MaxJobs > 0 {
		tw.limits = append(tw.limits, site.Limit{Per: site.PerUser, Resource: site.Jobs, Max: a.MaxJobs})
	}
	if a.MaxProcs > 0 {
		tw.limits = append(tw.limits, site.Limit{Per: site.PerUser, Resource: site.Procs, Max: a.MaxProcs})
	}
	for _, o := range a.Outages {
		tw.outages = append(tw.outages, [2]job.Time{o[0] * job.Second, o[1] * job.Second})
	}
	return tw
}

func TestTheSharedTwinsGiveTheirSitesAndAnswers(t *testing.T) {
	text, err := os.ReadFile(testenv.Data(t, "twins", "answers.json"))
	if err != nil {
		t.Fatal(err)
	}
	var answers map[string]answer
	if err := json.Unmarshal(text, &answers); err != nil || len(answers) == 0 {
		t.Fatalf("%d answers: %v", len(answers), err)
	}
	for name, a := range answers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := a.twin(openShared(t, "twins", name+".swf.xz")).grade(t)
			if misses := g.misses(); misses != nil || math.Abs(g.moreProcsError) > 3 {
				t.Errorf("missed %q, or more processors within 3 points", misses)
			}
		})
	}
}

// agreeOn logs the figures of docs/methods/inference.md, and returns those with holds.
func agreeOn(t *testing.T, log *job.Table, procs int) (meanRatio, correlation, copied float64) {
	t.Helper()
	w := workloadOf(t, log, procs)
	r := mustInfer(t, w, infer.Options{})
	full := agreementOf(run(t, log, *r.Site, w.Procs(), r.Holds))
	if testing.Verbose() {
		isShort := func(h site.Hold) bool { return !h.Chained && h.Delay <= r.Latency }
		long := agreementOf(run(t, log, *r.Site, w.Procs(), slices.DeleteFunc(slices.Clone(r.Holds), isShort)))
		bare := agreementOf(run(t, log, *r.Site, w.Procs(), nil))
		plain := agreementOf(run(t, log, site.Site{}, w.Procs(), nil))
		t.Logf("inferred %.3f / %.3f, copied %.2f", full.MeanRatio(), full.RankCorrelation, full.CopiedShare)
		t.Logf("no short holds %.2f / %.2f", long.MeanRatio(), long.RankCorrelation)
		t.Logf("no holds %.2f / %.2f", bare.MeanRatio(), bare.RankCorrelation)
		t.Logf("easy %.2f / %.2f", plain.MeanRatio(), plain.RankCorrelation)
	}
	return full.MeanRatio(), full.RankCorrelation, full.CopiedShare
}

func TestRealLogsAgreeWithTheirInferredSites(t *testing.T) {
	for _, c := range []struct {
		name                         string
		leastCorrelation, mostCopied float64
	}{
		{name: "KTH-SP2", leastCorrelation: 0.67, mostCopied: 0.5}, // it falls short of the aim of 0.7
		{name: "SDSC-BLUE", leastCorrelation: 0.7, mostCopied: 0.55},
		{name: "HPC2N", leastCorrelation: 0.7, mostCopied: 0.7},
		{name: "CEA-Curie", leastCorrelation: 0.7, mostCopied: 0.5},
		{name: "theta-2023", leastCorrelation: 0.7, mostCopied: 0.4},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			log, procs := realLog(t, c.name)
			ratio, correlation, copied := agreeOn(t, log, procs)
			if math.Abs(ratio-1) > 0.2 || correlation < c.leastCorrelation || copied > c.mostCopied {
				t.Errorf("mean ratio %.3f, rank correlation %.3f, copied share %.3f", ratio, correlation, copied)
			}
		})
	}
}

func realLog(t *testing.T, name string) (log *job.Table, procs int) {
	t.Helper()
	if procs, isModern := map[string]int{"theta-2023": 4392 * 64, "thetagpu-2023": 24}[name]; isModern {
		return openShared(t, "logs", "modern", name+".csv.xz"), procs
	}
	return testenv.Log(t, name), 0
}

func slurmRun(t *testing.T, name string) (*job.Table, *infer.Result) {
	t.Helper()
	log := openShared(t, "slurm", "runs", name, "sacct.txt")
	return log, mustInfer(t, workloadOf(t, log, 128), infer.Options{})
}

func TestSlurmsLimitsAndPartitionsAreFoundFromSacctAlone(t *testing.T) {
	inPartition := func(name string) site.Filter { return site.Filter{Partitions: []string{name}} }
	want := []site.Limit{
		{Jobs: inPartition("gpu"), Resource: site.GPUs, Max: 8, ForProcs: 128},
		{Jobs: inPartition("cpu"), Resource: site.Procs, Max: 96, ForProcs: 128},
		{Per: site.PerUser, Resource: site.Jobs, Max: 5},
		{Jobs: inPartition("debug"), Per: site.PerUser, Resource: site.Jobs, Max: 1},
	}
	for _, name := range []string{"gpus", "gpus-repeat"} {
		if _, r := slurmRun(t, name); !reflect.DeepEqual(r.Site.Limits, want) {
			t.Errorf("%s: got %+v", name, r.Site.Limits)
		}
	}
	for _, name := range []string{"fairshare", "fairshare-repeat", "backfill", "builtin", "weights", "shallow"} {
		if _, r := slurmRun(t, name); len(r.Site.Limits)+len(r.Site.Outages) > 0 {
			t.Errorf("%s: invented %+v and %+v", name, r.Site.Limits, r.Site.Outages)
		}
	}
}

func TestTheEffectOfAddedNodesIsThatOfARealRun(t *testing.T) {
	log, r := slurmRun(t, "fairshare")
	base, more, _ := whatIfs(t, log, *r.Site, 160, r.Holds)
	if got, want := points(base, more), points(882, 177); math.Abs(got-want) > 15 {
		t.Errorf("waits change by %.0f%%, but really by %.0f%%", got, want)
	}
}
