package replayflags

import (
	"context"
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
	"tracekit/internal/cli/siteflags"
	"tracekit/internal/study/compare"
	"tracekit/internal/study/usage"
	"tracekit/internal/view/replayview"
)

// ExperimentFlags are the flags of a command that replays one log on one machine, beside
// command.LogFlags and the seed.
func ExperimentFlags() []cli.Flag {
	flag := func(name, usage string) cli.Flag {
		return &cli.StringFlag{Category: "Machine and load", Name: name, Usage: usage}
	}
	return append(slices.Concat(PolicyFlags(), siteFlags()),
		flag("procs", "N: the machine's size; by default from the site or the log's header"),
		flag("load", "0.9: scale the gaps to this offered load"),
	)
}

// Experiment says which log to replay, and how.
type Experiment struct {
	Path  string
	Input command.Input
	Policies
	Procs int     // 0 if not given
	Load  float64 // 0 if not given

	Site         siteflags.Site
	BaselineSite string // empty if not given
}

// ReadExperiment reads the log's name, command.LogFlags and ExperimentFlags.
func ReadExperiment(f *command.Flags) Experiment { return ReadExperimentOn(f, f.File()) }

// ReadExperimentOn is ReadExperiment for a command that takes several logs.
func ReadExperimentOn(f *command.Flags, path string) Experiment {
	e := Experiment{
		Path:     path,
		Input:    f.Input(),
		Policies: ReadPolicies(f),
		Procs:    command.Parsed(f, "procs", command.ParseCount),
		Load:     command.Parsed(f, "load", ParseLoad),
	}
	e.readSite(f)
	if e.Load > 0 && slices.Contains(e.Names, compare.Recorded) {
		f.Refuse(errors.New("the recorded schedule has only its own load; drop --load, or the policy recorded"))
	}
	return e
}

// Inputs returns the files that are read. Those that are not given are empty.
func (e Experiment) Inputs() []string {
	return []string{e.Path, e.SharesFile, e.StreamsFile, e.Site.Name, e.BaselineSite}
}

// Setup is complete only after LoadFiles.
func (e Experiment) Setup() compare.Setup {
	return compare.Setup{Request: e.Request, Procs: e.Procs, Load: e.Load, Selected: e.Input.Selection.Selection}
}

// Open reads all files, settles the policies, and gives the warnings about the input.
func (e Experiment) Open(ctx context.Context, c *command.Console) (compare.Experiment, error) {
	if err := e.LoadFiles(c); err != nil {
		return compare.Experiment{}, err
	}
	return e.OpenLog(ctx, c)
}

// OpenLog is the part of Open that follows LoadFiles.
func (e Experiment) OpenLog(ctx context.Context, c *command.Console) (compare.Experiment, error) {
	log, err := c.LoadLog(ctx, e.Path, e.Input)
	if err != nil {
		return compare.Experiment{}, err
	}
	setup := e.Setup()
	setup.Usage = usage.Of(log)
	experiment, err := compare.NewExperiment(log.Table, setup)
	e.Notice(c, experiment.Warnings)
	return experiment, About(e.Path, err)
}

// Notice gives warnings about the input, each with the name of its file.
func (e Experiment) Notice(c *command.Console, warnings []compare.Warning) {
	for _, warning := range warnings {
		path := e.Path
		if _, ok := warning.(compare.UnusedShares); ok {
			path = e.SharesFile
		}
		c.NoticeAbout(path, replayview.Warning(warning))
	}
}
