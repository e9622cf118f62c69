package logstat_test

import (
	"context"
	"fmt"
	"log"

	"tracekit/fit"
	"tracekit/logstat"
	"tracekit/trace"
)

func ExampleFit() {
	ctx := context.Background()
	jobs, err := trace.Open(ctx, "../testdata/sample.swf", trace.Options{})
	if err != nil {
		log.Fatal(err)
	}

	result, err := logstat.Fit(ctx, jobs, logstat.Gap, fit.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("best:", result.Best)
	if beta := result.Model(fit.StretchedExponential).Param("beta"); beta != nil {
		fmt.Printf("beta: %.2f [%.2f, %.2f]\n", beta.Value, beta.Low, beta.High)
	}
	// Output:
	// best: stretched-exponential
	// beta: 0.59 [0.58, 0.60]
}

func ExampleSummarize() {
	jobs, err := trace.Open(context.Background(), "../testdata/sample.swf", trace.Options{})
	if err != nil {
		log.Fatal(err)
	}

	o := logstat.Summarize(jobs)
	fmt.Printf("%d jobs of %d users, at a load of %.0f%%\n", o.Jobs, o.Users, 100*o.OfferedLoad)
	fmt.Printf("median run time: %g s\n", o.Runs.Median)
	// Output:
	// 3000 jobs of 24 users, at a load of 65%
	// median run time: 1398.5 s
}

func ExampleSampleOf() {
	jobs, err := trace.Open(context.Background(), "../testdata/four-jobs.swf", trace.Options{})
	if err != nil {
		log.Fatal(err)
	}

	runs := logstat.SampleOf(jobs, logstat.Run)
	fmt.Println(runs.Values, "at a resolution of", runs.Resolution)
	// Output:
	// [3600 2400 1200 600] at a resolution of 1
}

func ExampleMeasureUsage() {
	ctx := context.Background()
	jobs, err := trace.Open(ctx, "../testdata/sample.swf", trace.Options{})
	if err != nil {
		log.Fatal(err)
	}

	usage, err := logstat.MeasureUsage(ctx, jobs, logstat.UsageOptions{By: []string{"month"}})
	if err != nil {
		log.Fatal(err)
	}
	for _, row := range usage.Rows {
		fmt.Printf("%s: %d jobs, %.0f core-hours\n", row.Names[0], row.Jobs, row.CoreHours)
	}
	// Output:
	// 2024-03: 2795 jobs, 82415 core-hours
	// 2024-04: 205 jobs, 7128 core-hours
}
