package replay_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"tracekit/replay"
	"tracekit/trace"
)

// A new order is one function: here, small jobs get a head start of up to a day.
func ExampleOrderFunc() {
	ctx := context.Background()
	jobs, err := trace.Open(ctx, "../testdata/sample.swf", trace.Options{})
	if err != nil {
		log.Fatal(err)
	}
	workload, err := replay.NewWorkload(jobs, replay.Options{})
	if err != nil {
		log.Fatal(err)
	}

	headStart := replay.OrderFunc(func(r replay.Request) float64 {
		return r.Submit.Seconds() + math.Min(float64(r.Procs)*r.Requested.Seconds()/10, 86400)
	})

	for _, order := range []replay.Order{nil, headStart} {
		schedule, err := workload.Run(ctx, replay.Policy{Order: order, Backfill: replay.Easy}, nil)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("mean wait %.0f s\n", schedule.Measure(replay.Trim{}).Wait.Mean)
	}
	// Output:
	// mean wait 3900 s
	// mean wait 2622 s
}
