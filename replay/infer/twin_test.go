package infer_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strconv"
	"testing"

	"tracekit/job"
	"tracekit/replay/infer"
	"tracekit/replay/site"
)

// twin is a log whose waits come from a known site, with the true answers to two what-ifs.
type twin struct {
	log     *job.Table
	limits  []site.Limit
	outages [][2]job.Time

	moreProcs                       int
	mean, meanMoreProcs, meanLifted float64 // waits
}

// madeUpJobs returns the jobs of users with habits of their own, who submit in bursts and mostly
// by day. The offered load on 128 processors is about 0.7.
func madeUpJobs(random *rand.Rand, days int) *job.Table {
	const procs, users = 128, 30
	log := &job.Table{Header: job.Header{}.With("MaxProcs", strconv.Itoa(procs))}
	requests := []job.Time{15 * job.Minute, job.Hour, 2 * job.Hour, 4 * job.Hour, 12 * job.Hour}
	span := job.Time(days) * job.Day
	for work := 0.0; work < 0.7*procs*span.Seconds(); {
		j := job.New()
		user := int(users * random.Float64() * random.Float64())
		j.User = job.Name(user)
		j.Queue = job.Name(random.IntN(2))
		j.Procs = 1 << (user%5 + random.IntN(3))
		j.RequestedTime = requests[(user/2+random.IntN(2))%len(requests)]
		j.Submit = job.Time(random.IntN(days))*job.Day + job.Time((13+4*random.NormFloat64())*3600)*job.Second
		j.Submit = max(j.Submit, 0)
		for range 1 + int(3*random.ExpFloat64()) {
			j.Submit += job.Time(1+random.IntN(60)) * job.Second
			j.Run = job.Time(1+random.IntN(int(j.RequestedTime/job.Second))) * job.Second
			work += j.Area()
			_ = log.Add(&j) // its times are in range
		}
	}
	return log.ByArrival()
}

// recordedAt returns the jobs with the waits that they have at a site.
func recordedAt(t *testing.T, jobs *job.Table, s site.Site, holds []site.Hold) *job.Table {
	t.Helper()
	r := run(t, jobs, s, s.Procs, holds)
	log := jobs.Empty()
	for i, result := range r.Results {
		if !result.Ran() {
			continue
		}
		replayed := r.Workload.Job(i)
		j := *replayed.Source
		j.Wait = result.Wait
		j.Run = replayed.Run
		if err := log.Add(&j); err != nil {
			t.Fatal(err)
		}
	}
	return log
}

// hiddenSite draws a limit or none, an order, and outages. No order is of the kind that is learned.
func hiddenSite(random *rand.Rand, procs int, first, last job.Time) (s site.Site, about string) {
	s.Procs = procs
	switch random.IntN(3) {
	case 0:
		s.Limits = []site.Limit{{Per: site.PerUser, Resource: site.Jobs, Max: float64(3 + random.IntN(4))}}
	case 1:
		most := procs * (4 + random.IntN(5)) / 16 / 8 * 8
		s.Limits = []site.Limit{{Per: site.PerUser, Resource: site.Procs, Max: float64(most)}}
	}

	about = []string{"arrival", "wide first", "fair share"}[random.IntN(3)]
	if about != "arrival" {
		s.Multifactor = site.DefaultMultifactor()
		s.Multifactor.Period = job.Hour
		s.Multifactor.Age = 100_000
		s.Multifactor.Size = 50_000
	}
	if about == "fair share" {
		s.Multifactor.Size, s.Multifactor.FairShare = 0, 30_000
	}

	if random.IntN(4) > 0 {
		every := job.Time(10+random.IntN(20)) * job.Day
		for at := first + every/2; at < last; at += every {
			start := at + job.Time(random.IntN(86400))*job.Second
			end := start + 6*job.Hour + job.Time(random.IntN(86400))*job.Second
			s.Outages = append(s.Outages, site.Outage{Start: site.Moment{Clock: start}, End: site.Moment{Clock: end}})
		}
	}
	for _, l := range s.Limits {
		about += fmt.Sprintf(", %g %s a user", l.Max, l.Resource)
	}
	return s, fmt.Sprintf("%s, %d outages", about, len(s.Outages))
}

// newTwin runs some jobs at a hidden site, where users hold up to 8% of them for some hours.
func newTwin(t *testing.T, random *rand.Rand, jobs *job.Table) twin {
	t.Helper()
	w := workloadOf(t, jobs, 0)
	first, last := w.Table().Span()
	s, about := hiddenSite(random, w.Procs(), first, last)
	t.Log(about)

	holds := []site.Hold{}
	heldShare := 0.08 * random.Float64()
	for i := range w.Len() {
		if random.Float64() < heldShare {
			holds = append(holds, site.Hold{Job: i, Delay: job.Time(6*3600*random.ExpFloat64()) * job.Second})
		}
	}

	tw := twin{log: recordedAt(t, jobs, s, holds), limits: s.Limits, moreProcs: s.Procs * 6 / 5}
	for _, o := range s.Outages {
		tw.outages = append(tw.outages, [2]job.Time{o.Start.Clock, o.End.Clock})
	}
	tw.mean, tw.meanMoreProcs, tw.meanLifted = whatIfs(t, jobs, s, tw.moreProcs, holds)
	return tw
}

func whatIfs(t *testing.T, log *job.Table, s site.Site, moreProcs int, holds []site.Hold) (base, more, lifted float64) {
	t.Helper()
	base = meanWait(run(t, log, s, s.Procs, holds))
	more = meanWait(run(t, log, s, moreProcs, holds))
	s.Limits = nil
	return base, more, meanWait(run(t, log, s, s.Procs, holds))
}

// grade is how near an inferred site comes to that of a twin. Errors of effects are in points.
type grade struct {
	limitsAreRight               bool
	outagesFound, outagesFalse   float64
	meanRatio                    float64
	moreProcsError, liftedError  float64
	moreProcsErrorOfAPlainReplay float64
}

func (tw twin) grade(t *testing.T) grade {
	t.Helper()
	r := mustInfer(t, workloadOf(t, tw.log, 0), infer.Options{})
	base, more, lifted := whatIfs(t, tw.log, *r.Site, tw.moreProcs, r.Holds)
	plainBase := meanWait(run(t, tw.log, site.Site{}, r.Site.Procs, nil))
	plainMore := meanWait(run(t, tw.log, site.Site{}, tw.moreProcs, nil))
	truth := points(tw.mean, tw.meanMoreProcs)
	g := grade{
		limitsAreRight:               reflect.DeepEqual(r.Site.Limits, tw.limits),
		meanRatio:                    base / tw.mean,
		moreProcsError:               points(base, more) - truth,
		liftedError:                  points(base, lifted) - points(tw.mean, tw.meanLifted),
		moreProcsErrorOfAPlainReplay: points(plainBase, plainMore) - truth,
	}
	g.outagesFound, g.outagesFalse = compareOutages(r.Outages, tw.outages)
	if !g.limitsAreRight || len(r.Capacity)+len(r.Timetables) > 0 {
		t.Logf("limits %+v, capacity %+v, %d timetables", r.Limits, r.Capacity, len(r.Timetables))
	}
	t.Logf("%+v, %+v %+v", g, r.Priority, r.Site.Score)
	if g.outagesFalse > 0.25 {
		t.Logf("outages %+v", r.Outages)
	}
	return g
}

// compareOutages returns the share of the true time that is found, and of the found time that is false.
func compareOutages(found []infer.Outage, truth [][2]job.Time) (foundShare, falseShare float64) {
	var foundTime, trueTime, both float64
	for _, o := range found {
		foundTime += (o.End - o.Start).Seconds()
		for _, known := range truth {
			both += max(min(o.End, known[1])-max(o.Start, known[0]), 0).Seconds()
		}
	}
	for _, known := range truth {
		trueTime += (known[1] - known[0]).Seconds()
	}
	return 1 - (trueTime-both)/max(trueTime, 1), (foundTime - both) / max(foundTime, 1)
}

// misses names the targets that the grade does not meet.
func (g grade) misses() []string {
	var misses []string
	for _, target := range []struct {
		name  string
		isMet bool
	}{
		{"the limits exactly", g.limitsAreRight},
		{"90% of the outages", g.outagesFound >= 0.9},
		{"at most a quarter of false outages", g.outagesFalse <= 0.25},
		{"the mean wait within 15%", math.Abs(g.meanRatio-1) <= 0.15},
		{"more processors within 8 points", math.Abs(g.moreProcsError) <= 8},
		{"lifted limits within 12 points", math.Abs(g.liftedError) <= 12},
	} {
		if !target.isMet {
			misses = append(misses, target.name)
		}
	}
	return misses
}
