// Package replayflags has the flags that all commands share which replay jobs.
package replayflags

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
	"tracekit/internal/cli/siteflags"
	"tracekit/internal/render/units"
	"tracekit/internal/render/words"
	"tracekit/internal/study/compare"
	"tracekit/internal/study/discipline"
	"tracekit/internal/study/sites"
	"tracekit/replay"
)

const policyCategory = "Policy"

// PolicyFlags say how jobs are scheduled, and which are measured.
func PolicyFlags() []cli.Flag {
	single := func(name, usage string) cli.Flag {
		return &cli.StringFlag{Category: policyCategory, Name: name, Usage: usage}
	}
	list := func(name, usage string) cli.Flag {
		return &cli.StringSliceFlag{Category: policyCategory, Name: name, Usage: usage}
	}
	flags := []cli.Flag{
		list("policy", `A,B: the policies, or all; see "tracekit replay --list" (default easy)`),
		command.Choice([]string{"requested", "exact", "last-two", "learned"}, &cli.StringFlag{
			Category: policyCategory,
			Name:     "estimates",
			Value:    "requested",
			Usage:    "WHICH: requested, exact, last-two or learned times",
		}),
		single("shares", "FILE: the tree of shares for fairshare, in TOML"),
		single("half-life", "TIME: the half-life of usage in fairshare (default 7d)"),
		single("max-wait", "2h|3x: promise a start within this time, or deny the job"),
		single("min-delay", "2h|3x: start no job sooner than this after its submit"),
		&cli.BoolFlag{
			Category: policyCategory,
			Name:     "preempt",
			Usage:    "let a job preempt those after it in the order",
		},
		single("restart-cost", "TIME: what a preempted job loses when it resumes"),
		list("stream", "SELECTOR:ORDER: a stream, such as 'procs<=4:jd'; repeat it, highest first"),
		single("streams", "FILE: the streams, in TOML"),
		single("warmup", "5%: leave the first jobs out of the measures"),
		single("cooldown", "5%: leave the last jobs out of the measures"),
	}
	return append(flags, researchFlags()...)
}

// Policies is what PolicyFlags say. The Request is complete only after LoadFiles.
type Policies struct {
	compare.Request
	SharesFile, StreamsFile string // empty if not given

	// Texts has what LoadFiles read, by the name of the flag. A pipe cannot be read again.
	Texts map[string][]byte
}

// ReadPolicies reads PolicyFlags and the seed.
func ReadPolicies(f *command.Flags) Policies {
	p := Policies{SharesFile: f.String("shares"), StreamsFile: f.String("streams")}
	p.Names = readPolicyNames(f)
	p.Trim = replay.Trim{
		WarmUp:   command.Parsed(f, "warmup", units.ParseShare),
		CoolDown: command.Parsed(f, "cooldown", units.ParseShare),
	}
	p.Settings = discipline.Settings{
		Shares:      replay.FairShare{HalfLife: command.Parsed(f, "half-life", command.Above0(units.ParseDuration))},
		Preempt:     f.Bool("preempt"),
		RestartCost: command.Parsed(f, "restart-cost", units.ParseDuration),
		MaxWait:     command.Parsed(f, "max-wait", discipline.ParseLimit),
		MinDelay:    command.Parsed(f, "min-delay", discipline.ParseLimit),
		Seed:        f.Seed(),
	}
	for _, text := range f.StringSlice("stream") {
		stream, err := discipline.ParseStream(text)
		f.Check("stream", text, err)
		p.Settings.Streams = append(p.Settings.Streams, stream)
	}
	p.readResearch(f)

	f.Exclude("streams", "give all streams in one place, so that their ranks are clear", "stream")
	if f.IsSet("restart-cost") && !p.Settings.Preempt {
		f.Refuse(errors.New("--restart-cost has no effect, as no job is preempted; add --preempt"))
	}
	if p.Trim.WarmUp+p.Trim.CoolDown >= 1 {
		f.Refuse(errors.New("--warmup and --cooldown leave no job to measure; keep their sum below 100%"))
	}
	return p
}

// readPolicyNames lets the name of a site's own run pass, as that is always made.
func readPolicyNames(f *command.Flags) []string {
	names := command.ParsedList(f, "policy", func(text string) (string, error) {
		if strings.EqualFold(text, sites.SiteRun) && f.IsSet("site") {
			return sites.SiteRun, nil
		}
		return ParsePolicyName(text)
	})
	return slices.DeleteFunc(names, func(name string) bool { return name == sites.SiteRun })
}

// LoadFiles reads the files of streams and shares into the settings.
func (p *Policies) LoadFiles(c *command.Console) error {
	p.Texts = map[string][]byte{}
	if p.StreamsFile != "" {
		streams, err := command.ReadFile(c, p.StreamsFile, keeping(p.Texts, "streams", discipline.ReadStreams))
		if err != nil {
			return err
		}
		p.Settings.Streams = streams
	}
	if p.SharesFile != "" {
		shares, err := command.ReadFile(c, p.SharesFile, keeping(p.Texts, "shares", discipline.ReadShares))
		if err != nil {
			return err
		}
		if fromFlag := p.Settings.Shares.HalfLife; fromFlag != 0 {
			shares.HalfLife = fromFlag
		}
		p.Settings.Shares = shares
	}

	setsShares := p.SharesFile != "" || p.Settings.Shares.HalfLife != 0
	if setsShares && !p.UsesShares() {
		err := errors.New("--shares and --half-life have no effect without fair share; add --policy fairshare")
		return command.UsageError{Err: err}
	}
	return nil
}

// keeping returns a read that also puts the bytes into texts.
func keeping[T any](texts map[string][]byte, name string, read func(io.Reader) (T, error)) func(io.Reader) (T, error) {
	return func(r io.Reader) (T, error) {
		var text bytes.Buffer
		value, err := read(io.TeeReader(r, &text))
		texts[name] = text.Bytes()
		return value, err
	}
}

// ParsePolicyName takes the names of discipline.IsName, compare.Recorded and compare.All.
func ParsePolicyName(text string) (string, error) {
	name := strings.ToLower(strings.TrimSpace(text))
	if discipline.IsName(name) || name == compare.Recorded || name == compare.All {
		return name, nil
	}
	return "", fmt.Errorf(`unknown policy; did you mean %q? "tracekit replay --list" explains them all`,
		nearestPolicy(name))
}

func nearestPolicy(name string) string {
	orders, rules, aliases := discipline.Vocabulary()
	if order, rule, both := strings.Cut(name, "+"); both && !strings.HasSuffix(name, "+") {
		return words.Nearest(order, termNames(orders)) + "+" + words.Nearest(rule, termNames(rules))
	}
	special := []string{discipline.Outside, compare.Recorded, compare.All}
	return words.Nearest(name, slices.Concat(termNames(aliases), termNames(orders), special))
}

func termNames(terms []replay.Term) []string {
	names := make([]string, len(terms))
	for i, term := range terms {
		names[i] = term.Name
	}
	return names
}

// About is siteflags.About for the errors of package compare. Two of them are no fault of the
// file: a wrong schedule, and a policy that cannot keep a maximum wait. The second is wrong
// usage if a flag set that wait.
func About(path string, err error) error {
	promise, isPromise := errors.AsType[*compare.PromiseError](err)
	_, isCheck := errors.AsType[*compare.CheckError](err)
	_, isConflict := errors.AsType[*discipline.ConflictError](err)
	switch {
	case isConflict || isPromise && promise.FromSettings:
		return command.UsageError{Err: err}
	case isPromise || isCheck:
		return err
	}
	return siteflags.About(path, withSiteAdvice(err))
}
