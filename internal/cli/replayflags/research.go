package replayflags

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
	"tracekit/internal/render/units"
	"tracekit/internal/study/discipline"
	"tracekit/internal/study/outside"
	"tracekit/job"
	"tracekit/replay/site"
)

const defaultSessionGap = job.Hour

// researchFlags are those of PolicyFlags for a policy of one's own, predictions and feedback.
func researchFlags() []cli.Flag {
	single := func(name, usage string) cli.Flag {
		return &cli.StringFlag{Category: policyCategory, Name: name, Usage: usage}
	}
	return []cli.Flag{
		single("order", "EXPRESSION: the order custom, smallest first, such as 'requested - wait'"),
		single("scheduler", "COMMAND: the policy outside: a program that decides, over JSON lines"),
		single("scheduler-timeout", "TIME: how long that program may take to answer (default 10s)"),
		command.Choice([]string{"request", "steps"}, &cli.StringFlag{
			Category: policyCategory,
			Name:     "correction",
			Usage:    "HOW: a prediction that runs out grows to the request (default), or in steps",
		}),
		&cli.BoolFlag{Category: policyCategory, Name: "feedback", Usage: "users submit after their earlier jobs end"},
		single("session-gap", "TIME: the pause that opens a user's next session (default 60m)"),
	}
}

// readResearch reads researchFlags and --estimates. The other settings and the names must be read.
func (p *Policies) readResearch(f *command.Flags) {
	p.readOrder(f)
	p.readScheduler(f)
	p.Names = p.Settings.WithOwn(p.Names)
	if err := p.Settings.CheckNames(p.Names...); err != nil {
		f.Refuse(err)
	}
	p.readEstimates(f)

	if f.Bool("feedback") {
		p.Settings.Feedback = &site.Feedback{SessionGap: defaultSessionGap}
	}
	switch {
	case !f.IsSet("session-gap"):
	case p.Settings.Feedback == nil:
		f.Refuse(errors.New("--session-gap has no effect, as users do not react; add --feedback"))
	default:
		p.Settings.Feedback.SessionGap = command.Parsed(f, "session-gap", units.ParseDuration)
	}
}

func (p *Policies) readOrder(f *command.Flags) {
	if !f.IsSet("order") {
		return
	}
	var err error
	p.Settings.Order, err = discipline.ParseExpression(f.String("order"))
	if err != nil { // its excerpt has the text
		f.Refuse(fmt.Errorf("--order: %w", err))
	}
}

func (p *Policies) readScheduler(f *command.Flags) {
	timeout := command.Parsed(f, "scheduler-timeout", command.Above0(units.ParseDuration))
	line := f.String("scheduler")
	switch {
	case strings.TrimSpace(line) != "":
		limit := time.Duration(min(timeout, 365*job.Day)) * time.Millisecond
		p.Settings.Scheduler = &outside.Program{Command: line, Timeout: limit}
	case f.IsSet("scheduler"):
		f.Check("scheduler", line, errors.New("give the command that starts the program"))
	case timeout > 0:
		f.Refuse(errors.New("--scheduler-timeout has no effect without a program; add --scheduler"))
	}
}

func (p *Policies) readEstimates(f *command.Flags) {
	estimates := f.Choice("estimates")
	p.Exact = estimates == "exact"
	if !p.Exact && estimates != "requested" {
		p.Settings.Estimates = discipline.Estimates(estimates)
	}
	switch f.Choice("correction") {
	case "request":
		p.Settings.Correction = new(site.ToRequest)
	case "steps":
		p.Settings.Correction = new(site.InSteps)
	}

	i := slices.IndexFunc(p.Names, discipline.Predicts)
	switch {
	case i >= 0 && p.Exact:
		f.Refuse(fmt.Errorf("%s predicts run times, so they cannot be exact; use easy-sjbf", p.Names[i]))
	case i < 0 && p.Settings.Estimates == "" && f.IsSet("correction"):
		f.Refuse(errors.New("--correction has no effect, as no run time is predicted; add --estimates last-two"))
	}
}
