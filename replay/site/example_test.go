package site_test

import (
	"context"
	"fmt"
	"log"

	"tracekit/job"
	"tracekit/replay"
	"tracekit/replay/site"
	"tracekit/trace"
)

func printMeanWait(options site.Options) {
	ctx := context.Background()
	jobs, err := trace.Open(ctx, "../../testdata/sample.swf", trace.Options{})
	if err != nil {
		log.Fatal(err)
	}
	workload, err := replay.NewWorkload(jobs, replay.Options{})
	if err != nil {
		log.Fatal(err)
	}
	result, err := site.RunOnPool(ctx, workload, options)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("mean wait %.0f s\n", result.Measure(replay.Trim{}).Wait.Mean)
}

// Small jobs go first, but each second of waiting makes up for a processor-second.
func ExampleAgingOrder() {
	order := site.AgingOrder(func(r replay.Request, wait job.Time) (float64, error) {
		return r.Requested.Seconds()*float64(r.Procs) - wait.Seconds(), nil
	})
	printMeanWait(site.Options{Policy: &replay.Policy{Order: order, Backfill: replay.Easy}})
	// Output: mean wait 2487 s
}

// firstCome starts jobs in order, until one does not fit. At a site it would have to heed
// [site.Withdrawn] too.
type firstCome struct{ queue []replay.Request }

func (f *firstCome) Decide(_ context.Context, instant site.Instant) (site.Decision, error) {
	for _, event := range instant.Events {
		if event.Kind == site.Queued {
			f.queue = append(f.queue, event.Request)
		}
	}
	var decision site.Decision
	for len(f.queue) > 0 && f.queue[0].Procs <= instant.Idle {
		decision.Start = append(decision.Start, f.queue[0].Index)
		instant.Idle -= f.queue[0].Procs
		f.queue = f.queue[1:]
	}
	return decision, nil
}

func ExampleDecider() {
	printMeanWait(site.Options{Decider: new(firstCome)})
	printMeanWait(site.Options{Policy: &replay.Policy{Backfill: replay.NoBackfill}})
	// Output:
	// mean wait 33317 s
	// mean wait 33317 s
}

// lastRun expects a job to run as long as its user's last one.
type lastRun map[job.Name]job.Time

func (l lastRun) Ended(r replay.Request, run job.Time) { l[r.User] = run }

func (l lastRun) Predict(r replay.Request) job.Time {
	if run, known := l[r.User]; known {
		return run
	}
	return r.Requested
}

func ExamplePredictor() {
	printMeanWait(site.Options{Predictor: lastRun{}, Correction: site.InSteps})
	// Output: mean wait 3777 s
}
