package sweepcmd

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"tracekit/internal/cli/command"
	"tracekit/internal/cli/replayflags"
	"tracekit/internal/cli/workloadflags"
	"tracekit/internal/render/units"
	"tracekit/internal/study/compare"
	"tracekit/internal/study/hierarchy"
	"tracekit/internal/study/sweep"
	"tracekit/internal/study/sweep/grid"
	"tracekit/internal/view"
	"tracekit/internal/view/sweepview"
	"tracekit/job"
	"tracekit/replay"
)

const defaultRepeats = 20 // of generated workloads

type options struct {
	log      string // to be replayed as it is; empty if workloads are generated
	workload workloadflags.Workload
	policies replayflags.Policies
	site     string // empty for a plain pool
	set      grid.SetAxes
	running
	repeats  int  // 0 leaves it to the grid
	resample bool // whether the repeats are draws of the log
	weights  replay.Weights
	figure   command.Figure
	drawing  sweepview.Drawing
	output   command.Output

	// given has the flags that were given and can change a result. described also has those
	// with a default, and the log.
	given, described map[string]view.Option
}

func readOptions(f *command.Flags) options {
	files, sbatch := splitArguments(f.Args().Slice())
	o := options{
		log:      cmp.Or(files...),
		workload: workloadflags.Read(f),
		policies: replayflags.ReadPolicies(f),
		running:  readRunning(f, sbatch),
		repeats:  command.Parsed(f, "repeats", command.ParseCount),
		weights:  replayflags.ReadLoss(f),
	}
	o.readResample(f)
	o.readSite(f)
	o.recordFlags(f)
	o.setDefaults(f)
	if len(files) > 1 {
		f.Refuse(fmt.Errorf("one log is expected, not %d", len(files)))
	}
	o.check(f)

	o.figure = f.Plot()
	o.drawing = readDrawing(f, o.figure)
	o.output = f.Output()
	if o.figure.Wanted() {
		f.Exclude("shard", "a shard has no result; draw it when you merge", "plot")
	}
	return o
}

func (o *options) readResample(f *command.Flags) {
	o.resample = f.IsSet("resample")
	o.repeats = cmp.Or(replayflags.ReadResample(f), o.repeats)
	f.Exclude("resample", "its draws are the repeats", "repeats")
	if o.resample && o.log == "" {
		f.Refuse(errors.New("--resample draws the weeks of a log; name one, without --like"))
	}
}

// splitArguments takes all from the first flag on as options for sbatch.
func splitArguments(args []string) (files, sbatch []string) {
	if i := slices.IndexFunc(args, command.IsFlag); i >= 0 {
		return args[:i], args[i:]
	}
	return args, nil
}

func (o *options) recordFlags(f *command.Flags) {
	o.described = f.Options()
	for _, name := range command.FlagNames(slices.Concat(runningFlags(), plotFlags())) {
		delete(o.described, name)
	}

	o.given = map[string]view.Option{}
	for name, value := range o.described {
		if f.IsSet(name) {
			o.given[name] = value
		}
	}
	if o.log != "" {
		o.described["log"] = view.Option{Text: o.log}
	}
}

func (o *options) setDefaults(f *command.Flags) {
	if o.log != "" {
		return
	}
	o.repeats = cmp.Or(o.repeats, defaultRepeats)

	w := &o.workload
	choosesGaps := w.Like != "" || w.Preset != "" || f.IsSet("model") || len(w.Betas) > 0 || len(w.Params) > 0
	if !choosesGaps {
		w.Betas = hierarchy.PaperBetas()
	}
}

// check refuses flags that are each valid, but not for this sweep.
func (o *options) check(f *command.Flags) {
	switch {
	case slices.Contains(o.policies.Names, compare.Recorded):
		f.Refuse(errors.New(`a sweep only simulates; "tracekit replay" shows the recorded schedule`))
	case o.slurm && slices.Contains(o.inputs(), "-"):
		f.Refuse(errors.New("the tasks of --slurm cannot read standard input; save it to a file"))
	case o.workload.Jobs > job.MaxJobs:
		f.Refuse(fmt.Errorf("a replay holds at most %s jobs", units.Count(job.MaxJobs)))
	case o.log != "":
		refuseGeneratorFlags(f, o.log)
	case o.workload.Like == "":
		workloadflags.RefuseLogFlags(f)
	}

	if o.workload.FixesScale() && len(o.workload.Betas) > 1 {
		f.Refuse(errors.New(
			"with one --x0, the mean gap and so the load would change with β; give --mean-gap or --load"))
	}
	cells := o.set.NumVariants() * o.workload.NumVariants() * float64(max(len(o.policies.Names), 1))
	if err := sweep.CheckSize(cells, o.repeats); err != nil {
		f.Refuse(err)
	}
}

func refuseGeneratorFlags(f *command.Flags, log string) {
	for _, name := range command.FlagNames(workloadflags.Flags(true)) {
		if f.IsSet(name) && name != "load" && name != "procs" {
			f.Refuse(fmt.Errorf("%s is for generated workloads, but %s is replayed as it is; write --like before it",
				command.Dashed(name), log))
		}
	}
}

// inputs returns the files that the sweep reads.
func (o *options) inputs() []string {
	paths := []string{o.log, o.workload.Like, o.site, o.policies.SharesFile, o.policies.StreamsFile}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}

// arguments writes a flag as the words of a command line.
func arguments(name string, value view.Option) []string {
	flag := command.Dashed(name)
	if value.On {
		return []string{flag}
	}
	var words []string
	for _, text := range append([]string{value.Text}, value.Texts...) {
		if text != "" {
			words = append(words, flag+"="+text)
		}
	}
	return words
}
