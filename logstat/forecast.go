package logstat

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"tracekit/internal/accounting"
	"tracekit/internal/stats"
	"tracekit/job"
)

// The settings of a forecast.
const (
	forecastMemory = 180 * job.Day // how far back it looks
	fewestSimilar  = 50            // jobs that a class needs, or else a wider one stands in
	mostForecast   = 250_000       // jobs; of a larger log it takes every nth
)

// ExpectedWait is how long the jobs of one class have waited lately, in seconds.
type ExpectedWait struct {
	// Partition, Size and Length (the requested time) are as in [UsageRow.Names].
	// Each is "any" where the class does not go by it.
	Partition, Size, Length string

	Jobs   int
	Median float64
	// P90 is the wait that nine in ten later jobs are expected to stay within. It is the class's
	// quantile at [WaitForecast.Level].
	P90 float64
}

// WaitForecast tells how long a job that is submitted at the end of a log can expect to wait.
type WaitForecast struct {
	// Classes are those with enough jobs, by partition, size and length.
	Classes []ExpectedWait
	// Level is the quantile of earlier waits that has covered 90% of later ones in this log. It is
	// above 0.9 where waits shift from month to month.
	Level float64
	Check ForecastCheck
	// ByQueue says that the log has no partitions, so that its queues stand for them.
	ByQueue bool

	partitions accounting.Field
	recent     waitsByClass
}

// ExpectWaits makes a forecast from the jobs of t that started in the 180 days before its last start.
// It fails if fewer than 50 did.
func ExpectWaits(ctx context.Context, t *job.Table) (*WaitForecast, error) {
	f := &WaitForecast{ByQueue: !hasPartitions(t), partitions: accounting.FieldOf(t, "partition")}
	if f.ByQueue {
		f.partitions = accounting.FieldOf(t, "queue")
	}
	jobs := f.observe(t)

	var lastStart job.Time
	for _, j := range jobs {
		lastStart = max(lastStart, j.start)
	}
	f.recent = recentWaits(jobs, lastStart+1)
	if n := len(f.recent[anyJob]); n < fewestSimilar {
		return nil, fmt.Errorf("an expected wait takes %d jobs with a recorded wait in the log's last %d days, "+
			"and there are %d", fewestSimilar, forecastMemory/job.Day, n)
	}

	var ranks []rank
	var err error
	f.Check, ranks, err = backtest(ctx, jobs)
	if err != nil {
		return nil, err
	}
	f.Level = levelAt(ranks, lastStart+1)

	for _, c := range f.recent.classes() {
		if c.length != anyClass && len(f.recent[c]) >= fewestSimilar {
			f.Classes = append(f.Classes, f.expect(c))
		}
	}
	return f, nil
}

// For returns the expected wait of a job in each partition that has lately run enough like it.
// If none has, it returns wider classes, for the partitions that have run any job of its size class.
// A requested time of 0 stands for any.
func (f *WaitForecast) For(procs int, requested job.Time) []ExpectedWait {
	var alike, wider []ExpectedWait
	for _, c := range f.recent.classes() {
		if c.size != accounting.SizeClass(procs) || c.length != anyClass {
			continue
		}
		if requested > 0 {
			c.length = accounting.LengthClass(requested)
		}
		found := f.recent.narrowest(c)
		if w := f.expect(found); found == c {
			alike = append(alike, w)
		} else if !slices.Contains(wider, w) {
			wider = append(wider, w)
		}
	}
	if len(alike) > 0 {
		return alike
	}
	return wider
}

func (f *WaitForecast) expect(c waitClass) ExpectedWait {
	name := func(key int, spell func(int) string) string {
		switch key {
		case anyClass:
			return "any"
		case job.Unknown:
			return ""
		}
		return spell(key)
	}
	waits := f.recent[c]
	return ExpectedWait{
		Partition: name(c.partition, f.partitions.Name),
		Size:      name(c.size, accounting.SizeName),
		Length:    name(c.length, accounting.LengthName),
		Jobs:      len(waits),
		Median:    stats.Quantile(waits, 0.5),
		P90:       stats.Quantile(waits, f.Level),
	}
}

func hasPartitions(t *job.Table) bool {
	for _, j := range t.All() {
		if j.Partition != job.Unknown {
			return true
		}
	}
	return false
}

// observation is a job with a recorded wait.
type observation struct {
	class         waitClass
	submit, start job.Time
}

func (o observation) wait() float64 { return (o.start - o.submit).Seconds() }

// observe returns jobs in arrival order. It leaves out those that were cancelled in the queue, whose
// wait ended with no start.
func (f *WaitForecast) observe(t *job.Table) []observation {
	started := t.Filter(func(j *job.Job) bool {
		return j.Wait != job.Unknown && (j.Run > 0 || j.Status != job.Cancelled)
	}).ByArrival()

	var jobs []observation
	step := (started.Len()-1)/mostForecast + 1
	for i := 0; i < started.Len(); i += step {
		j := started.At(i)
		class := waitClass{
			partition: f.partitions.Key(j),
			size:      accounting.SizeClass(j.Width()),
			length:    accounting.LengthClass(j.RequestedTime),
		}
		jobs = append(jobs, observation{class: class, submit: j.Submit, start: j.Start()})
	}
	return jobs
}

// waitClass has the keys of similar jobs. A wider class has anyClass for its last ones.
type waitClass struct{ partition, size, length int }

const anyClass = job.Unknown - 1

var anyJob = waitClass{partition: anyClass, size: anyClass, length: anyClass}

// widening returns c and the classes that hold it, from the narrowest on.
func (c waitClass) widening() [4]waitClass {
	return [...]waitClass{
		c,
		{partition: c.partition, size: c.size, length: anyClass},
		{partition: c.partition, size: anyClass, length: anyClass},
		anyJob,
	}
}

// waitsByClass has sorted waits, of the wider classes too.
type waitsByClass map[waitClass][]float64

// recentWaits takes the jobs that started lately before a moment, whose waits were known by then.
func recentWaits(jobs []observation, now job.Time) waitsByClass {
	recent := waitsByClass{}
	for _, j := range jobs {
		if j.start < now && j.start >= now-forecastMemory {
			for _, c := range j.class.widening() {
				recent[c] = append(recent[c], j.wait())
			}
		}
	}
	for _, waits := range recent {
		slices.Sort(waits)
	}
	return recent
}

// narrowest returns the first class with enough jobs that holds c.
func (w waitsByClass) narrowest(c waitClass) waitClass {
	for _, wider := range c.widening() {
		if len(w[wider]) >= fewestSimilar {
			return wider
		}
	}
	return anyJob
}

func (w waitsByClass) classes() []waitClass {
	return slices.SortedFunc(maps.Keys(w), func(a, b waitClass) int {
		return cmp.Or(a.partition-b.partition, a.size-b.size, a.length-b.length)
	})
}
