package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"tracekit/internal/render/units"
	"tracekit/internal/study/sweep"
	"tracekit/job"
	"tracekit/replay"
)

type sweepRequest struct {
	workloadRequest
	policyRequest
	runRequest
	log     string // to be replayed as it is
	repeats int
	weights replay.Weights
	// options has the flags that were given and bear on the results.
	options map[string]option
	// described has those with a default too, and the log.
	described map[string]option
}

func readSweepRequest(f *flagReader) *sweepRequest {
	files := f.Args().Slice()
	sbatch := []string(nil)
	if i := slices.IndexFunc(files, isFlag); i >= 0 {
		files, sbatch = files[:i], files[i:]
	}
	r := &sweepRequest{
		workloadRequest: readWorkloadRequest(f),
		policyRequest:   readPolicyRequest(f),
		runRequest:      readRunRequest(f, sbatch),
		log:             cmp.Or(files...),
		repeats:         parsed(f, "repeats", parseCount),
		weights:         readLoss(f),
		options:         map[string]option{},
		described:       map[string]option{},
	}
	unrelated := slices.Concat(runFlags(), plotFlags(""), outputFlags())
	for name, value := range readOptions(f) {
		if slices.ContainsFunc(unrelated, hasName(name)) {
			continue
		}
		r.described[name] = value
		if f.IsSet(name) {
			r.options[name] = value
		}
	}
	if r.log != "" {
		r.described["log"] = option{text: r.log}
	}
	switch {
	case len(files) > 1:
		f.refuse(fmt.Errorf("one log is expected, not %d", len(files)))
	case slices.Contains(r.names, recordedPolicy):
		f.refuse(errors.New(`a sweep only simulates; "tracekit replay" shows the recorded schedule`))
	case r.slurm && slices.Contains(r.inputs(), "-"):
		f.refuse(errors.New("the tasks of --slurm cannot read standard input; save it to a file"))
	case r.jobs > job.MaxJobs:
		f.refuse(fmt.Errorf("a replay holds at most %s jobs", units.Count(job.MaxJobs)))
	case r.log != "":
		for _, flag := range workloadFlags(true) {
			if name := flag.Names()[0]; f.IsSet(name) && name != "load" && name != "procs" {
				f.refuse(
					fmt.Errorf(
						"%s is for generated workloads, but %s is replayed as it is; write --like before it",
						dashed(name),
						r.log,
					),
				)
			}
		}
	case r.like == "":
		excludeLogFlags(f)
		if len(r.betas) == 0 && r.preset == "" && !f.IsSet("model") && len(r.params) == 0 {
			r.betas = paperBetas
		}
	}
	if r.scaled && len(r.betas) > 1 {
		f.refuse(
			errors.New("with one --x0, the mean gap and so the load would change with β; give --mean-gap or --load"),
		)
	}
	if r.repeats == 0 {
		r.repeats = 20
		if r.log != "" {
			r.repeats = 1
		}
	}
	if err := r.checkSize(len(r.names)); err != nil {
		f.refuse(err)
	}
	return r
}

func (r *sweepRequest) inputs() []string {
	return slices.DeleteFunc(
		[]string{r.log, r.like, r.sharesFile, r.streamsFile},
		func(path string) bool { return path == "" },
	)
}

func (r *sweepRequest) checkSize(policies int) error {
	cells := 1.0
	for _, n := range []int{len(r.betas), len(r.loads), len(r.procs), policies} {
		cells *= float64(max(n, 1))
	}
	switch replays := cells * float64(r.repeats); {
	case cells > sweep.MaxCells:
		return fmt.Errorf(
			"%s cells are too many: the limit is %s; shorten the lists",
			units.Exact(cells),
			units.Count(sweep.MaxCells),
		)
	case replays > sweep.MaxReplays:
		return fmt.Errorf(
			"%s replays (cells × repeats) are too many: the limit is %s; lower --repeats, or shorten the lists",
			units.Exact(replays),
			units.Count(sweep.MaxReplays),
		)
	}
	return nil
}
