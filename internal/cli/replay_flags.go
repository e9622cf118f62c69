package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"tracekit/internal/render/units"
	"tracekit/internal/study/discipline"
	"tracekit/job"
	"tracekit/replay"
)

// The names that --policy takes beside those of replay.ParsePolicy.
const (
	recordedPolicy = "recorded"
	allPolicies    = "all"
)

// replayFlags are the flags of a command that replays one log.
func replayFlags() []cli.Flag {
	const category = "Machine and load"
	return slices.Concat(policyFlags(), []cli.Flag{
		&cli.StringFlag{
			Category: category,
			Name:     "procs",
			Usage:    "N: the machine's size; by default the log's header tells",
		},
		&cli.StringFlag{
			Category: category,
			Name:     "load",
			Usage:    "0.9: stretch or squeeze the gaps to this offered load",
		},
	})
}

// policyFlags say how jobs are scheduled, and which are measured.
func policyFlags() []cli.Flag {
	const category = "Policy"
	return []cli.Flag{
		&cli.StringSliceFlag{
			Category: category,
			Name:     "policy",
			Usage:    `A,B: the policies, or all; see "tracekit replay --list" (default easy)`,
		},
		choiceFlag{StringFlag: &cli.StringFlag{
			Category: category,
			Name:     "estimates",
			Value:    "requested",
			Usage:    "WHICH: requested, or exact: plan with the real run times",
		}, choices: []string{"requested", "exact"}},
		&cli.StringFlag{Category: category, Name: "shares", Usage: "FILE: the tree of shares for fairshare, in TOML"},
		&cli.StringFlag{
			Category: category,
			Name:     "half-life",
			Usage:    "TIME: how fast fairshare forgets usage (default 7d)",
		},
		&cli.StringFlag{
			Category: category,
			Name:     "max-wait",
			Usage:    "2h|3x: promise a start within this time, or deny the job",
		},
		&cli.StringFlag{
			Category: category,
			Name:     "min-delay",
			Usage:    "2h|3x: start no job sooner than this after its submit",
		},
		&cli.BoolFlag{Category: category, Name: "preempt", Usage: "let a job interrupt those after it in the order"},
		&cli.StringFlag{
			Category: category,
			Name:     "restart-cost",
			Usage:    "TIME: what an interrupted job loses when it resumes",
		},
		&cli.StringSliceFlag{
			Category: category,
			Name:     "stream",
			Usage:    "SELECTOR:ORDER: a stream, such as 'procs<=4:jd'; repeat it, highest first",
		},
		&cli.StringFlag{Category: category, Name: "streams", Usage: "FILE: the streams, in TOML"},
		&cli.StringFlag{Category: category, Name: "warmup", Usage: "5%: leave the first jobs out of the measures"},
		&cli.StringFlag{Category: category, Name: "cooldown", Usage: "5%: leave the last jobs out of the measures"},
	}
}

// policyRequest is what policyFlags say.
type policyRequest struct {
	names                   []string // empty for the default
	baseline                string   // a further policy, or empty
	settings                discipline.Settings
	sharesFile, streamsFile string
	exact                   bool
	trim                    replay.Trim
}

// replayRequest says which log to replay, and how.
type replayRequest struct {
	input
	policyRequest
	workload replay.Options
}

func readReplayRequest(f *flagReader) replayRequest {
	r := replayRequest{input: readInput(f), policyRequest: readPolicyRequest(f)}
	r.workload = replay.Options{
		Procs:          parsed(f, "procs", parseCount),
		Load:           parsed(f, "load", parseLoad),
		ExactEstimates: r.exact,
	}
	if r.workload.Load > 0 && slices.Contains(r.names, recordedPolicy) {
		f.refuse(errors.New("the recorded schedule has only its own load; drop --load, or the policy recorded"))
	}
	return r
}

func readPolicyRequest(f *flagReader) policyRequest {
	r := policyRequest{
		names:       parsedList(f, "policy", parsePolicyName),
		exact:       f.choice("estimates") == "exact",
		sharesFile:  f.String("shares"),
		streamsFile: f.String("streams"),
		trim: replay.Trim{
			WarmUp:   parsed(f, "warmup", units.ParseShare),
			CoolDown: parsed(f, "cooldown", units.ParseShare),
		},
	}
	r.settings = discipline.Settings{
		Shares:  replay.FairShare{HalfLife: parsed(f, "half-life", above0(units.ParseDuration))},
		Preempt: f.Bool("preempt"), RestartCost: parsed(f, "restart-cost", units.ParseDuration),
		MaxWait: parsed(f, "max-wait", discipline.ParseLimit), MinDelay: parsed(f, "min-delay", discipline.ParseLimit),
		Seed: readSeed(f),
	}
	for _, text := range f.StringSlice("stream") {
		stream, err := discipline.ParseStream(text)
		f.check("stream", text, err)
		r.settings.Streams = append(r.settings.Streams, stream)
	}
	f.exclude("streams", "give all streams in one place, so that their ranks are clear", "stream")
	if f.IsSet("restart-cost") && !r.settings.Preempt {
		f.refuse(errors.New("--restart-cost has no effect, as no job is interrupted; add --preempt"))
	}
	if r.trim.WarmUp+r.trim.CoolDown >= 1 {
		f.refuse(errors.New("--warmup and --cooldown leave no job to measure; keep their sum below 100%"))
	}
	return r
}

func parsePolicyName(text string) (string, error) {
	name := strings.ToLower(strings.TrimSpace(text))
	if _, err := replay.ParsePolicy(name); err == nil || name == recordedPolicy || name == allPolicies {
		return name, nil
	}
	orders, rules, aliases := replay.Vocabulary()
	names := func(terms []replay.Term) (list []string) {
		for _, term := range terms {
			list = append(list, term.Name)
		}
		return list
	}
	guess := nearest(name, slices.Concat(names(aliases), names(orders), []string{recordedPolicy, allPolicies}))
	if order, rule, both := strings.Cut(name, "+"); both {
		guess = nearest(order, names(orders)) + "+" + nearest(rule, names(rules))
	}
	return "", fmt.Errorf(`unknown policy; did you mean %q? "tracekit replay --list" explains them all`, guess)
}

// maxLoad is far above any load that can be meant, and catches 80 for 80%.
const maxLoad = 20

func parseLoad(text string) (float64, error) {
	load, err := units.ParseRatio(text)
	if err != nil || !(load > 0 && load <= maxLoad) {
		return 0, fmt.Errorf("write a load as 0.8 or 80%%, above 0 and up to %d", maxLoad)
	}
	return load, nil
}

// loadPolicyFiles reads the files of streams and shares into r.settings.
func (c *console) loadPolicyFiles(r *policyRequest) error {
	s := &r.settings
	if r.streamsFile != "" {
		err := c.read(r.streamsFile, func(file io.Reader) (err error) {
			s.Streams, err = discipline.ReadStreams(file)
			return err
		})
		if err != nil {
			return err
		}
	}
	if halfLife := s.Shares.HalfLife; r.sharesFile != "" {
		err := c.read(r.sharesFile, func(file io.Reader) (err error) {
			s.Shares, err = discipline.ReadShares(file)
			return err
		})
		if err != nil {
			return err
		}
		if halfLife != 0 {
			s.Shares.HalfLife = halfLife
		}
	}
	if (r.sharesFile != "" || s.Shares.HalfLife != 0) && !slices.Contains(r.names, allPolicies) &&
		!s.UsesShares(append([]string{r.baseline}, r.names...)) {
		return usageError{
			errors.New("--shares and --half-life have no effect without fair share; add --policy fairshare"),
		}
	}
	return nil
}

// policyNames returns the policies to run: those asked for, with "all" spelled out.
func (r policyRequest) policyNames(promises, recorded bool) []string {
	asked := slices.Clone(r.names)
	if len(asked) == 0 {
		asked = []string{r.settings.Default(promises)}
	}
	if r.baseline != "" {
		asked = append(asked, r.baseline)
	}
	var names []string
	for _, name := range asked {
		more := []string{name}
		if name == allPolicies {
			more = r.settings.All(promises)
			if recorded {
				more = append(more, recordedPolicy)
			}
		}
		for _, name := range more {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// policy returns the named policy for the jobs of t, unless they hold promises that
// it cannot keep.
func (r policyRequest) policy(name string, t *job.Table, promises bool) (replay.Policy, error) {
	p, err := r.settings.Policy(name, t)
	if err != nil || !promises || p.Preempt || p.Backfill == replay.Replan || p.Backfill == replay.Conservative {
		return p, err
	}
	order, _, spelled := strings.Cut(name, "+")
	if !spelled && name != "fairshare" {
		order = "mfifo"
	}
	err = fmt.Errorf(
		"the policy %s plans too little ahead to keep a maximum wait; use %s+replan or %s+conservative",
		name,
		order,
		order,
	)
	if r.settings.SetsMaxWait() {
		err = usageError{err}
	}
	return p, err
}
