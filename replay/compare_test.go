package replay_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"
	"testing"

	"tracekit/replay"
	"tracekit/trace"
)

func ExampleCompare() {
	ctx := context.Background()
	jobs, err := trace.Open(ctx, "../testdata/sample.swf", trace.Options{})
	if err != nil {
		log.Fatal(err)
	}
	workload, err := replay.NewWorkload(jobs, replay.Options{})
	if err != nil {
		log.Fatal(err)
	}

	runs, err := replay.Compare(ctx, workload, "fcfs", "easy")
	if err != nil {
		log.Fatal(err)
	}
	for _, run := range runs {
		fmt.Printf("%s: mean wait %.0f s\n", run.Name, run.Measures.Wait.Mean)
	}
	// Output:
	// fcfs: mean wait 33317 s
	// easy: mean wait 3900 s
}

func TestCompareNamesThePolicyThatFails(t *testing.T) {
	const log = "submit,run,procs,max_wait\n0,10,1,5\n1,10,1,5\n"
	jobs, err := trace.Read(t.Context(), strings.NewReader(log), trace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	workload, err := replay.NewWorkload(jobs, replay.Options{Procs: 1})
	if err != nil {
		t.Fatal(err)
	}

	_, err = replay.Compare(t.Context(), workload, "mfifo", "eazy")
	if err == nil || !strings.HasPrefix(err.Error(), `policy "eazy"`) {
		t.Errorf("an unknown name gives %v", err)
	}
	_, err = replay.Compare(t.Context(), workload, "mfifo", "easy")
	if !errors.Is(err, replay.ErrCannotPromise) || !strings.HasPrefix(err.Error(), `policy "easy"`) {
		t.Errorf("a maximum wait under easy gives %v", err)
	}
}
