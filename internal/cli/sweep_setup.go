package cli

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strings"

	"tracekit/internal/render/units"
	"tracekit/internal/study/sweep"
	"tracekit/job"
	"tracekit/replay"
	"tracekit/synth"
)

// This file turns a request for a sweep into its plan, and runs one repeat of a cell.

// sweepSetUp is all that is needed to run any repeat of any cell.
type sweepSetUp struct {
	request  *sweepRequest
	manifest sweep.Manifest
	log      *job.Table // the log, the one to imitate, or an empty one
	cells    []cellSetUp
}

type cellSetUp struct {
	spec     synth.Spec // without jobs, for a log as it is
	workload replay.Options
	policy   replay.Policy
}

// orZero returns the list, or the one value that means "as it is".
func orZero[T int | float64](list []T) []T {
	if len(list) == 0 {
		return []T{0}
	}
	return list
}

func (c *console) setUpSweep(ctx context.Context, r *sweepRequest) (*sweepSetUp, error) {
	if err := c.loadPolicyFiles(&r.policyRequest); err != nil {
		return nil, err
	}
	s := &sweepSetUp{request: r}
	s.manifest.Plan = sweep.Plan{Settings: map[string]string{}, Repeats: r.repeats, Seed: r.settings.Seed}
	open := c.openGenerated
	if r.log != "" {
		open = c.openLogged
	}
	makeCell, err := open(ctx, s)
	if err != nil {
		return nil, err
	}
	promises := r.settings.SetsMaxWait() ||
		s.log.Filter(func(j *job.Job) bool { return j.MaxWait != job.Unknown }).Len() > 0
	names := r.policyNames(promises, false)
	if err := r.checkSize(len(names)); err != nil {
		return nil, usageError{err}
	}
	policies := make([]replay.Policy, len(names))
	for i, name := range names {
		policies[i], err = r.policy(name, s.log, promises)
		if err != nil {
			return nil, err
		}
	}

	var highest float64
	for _, procs := range orZero(r.procs) {
		for _, load := range orZero(r.loads) {
			for _, beta := range orZero(r.betas) {
				cell, setUp, err := makeCell(beta, load, procs)
				err = cmp.Or(err, ctx.Err())
				if err != nil {
					return nil, err
				}
				highest = max(highest, cell.Load)
				cell.Load = finiteOr0(cell.Load)
				cell.MeanGap = finiteOr0(cell.MeanGap)
				for i, name := range names {
					cell.Policy, setUp.policy = name, policies[i]
					s.manifest.Plan.Cells = append(s.manifest.Plan.Cells, cell)
					s.cells = append(s.cells, setUp)
				}
			}
		}
	}
	if highest >= 1 {
		c.notice(overloadWarning(highest))
	}
	return s, c.recordSettings(s)
}

func finiteOr0(v float64) float64 {
	if math.IsInf(v, 0) || math.IsNaN(v) {
		return 0
	}
	return v
}

// cellMaker settles the workload of a cell. Settings that are 0 stay as they are.
type cellMaker func(beta, load float64, procs int) (sweep.Cell, cellSetUp, error)

func (c *console) openGenerated(ctx context.Context, s *sweepSetUp) (cellMaker, error) {
	o, err := c.loadOrigin(ctx, s.request.workloadRequest)
	if err != nil {
		return nil, err
	}
	s.log = o.log
	s.manifest.About = fmt.Sprintf(
		"%s like those of %s, with gaps from the %s",
		units.Plural(o.Jobs, "job"),
		o.Name,
		spoken(o.model),
	)
	settings := s.manifest.Plan.Settings
	settings["jobs"], settings["model"] = fmt.Sprint(o.Jobs), o.model
	if o.like == "" {
		settings["preset"] = o.Name
	}
	return func(beta, load float64, procs int) (sweep.Cell, cellSetUp, error) {
		r, err := o.recipe(beta, load, procs)
		if err == nil && r.procs == job.Unknown {
			err = about(o.like, missingMachine(o.log))
		}
		return sweep.Cell{
				Beta:    r.Gaps.Params["beta"],
				X0:      r.Gaps.Params["x0"],
				MeanGap: r.meanGap,
				Load:    r.load,
				Procs:   r.procs,
			},
			cellSetUp{
				spec:     r.Spec,
				workload: replay.Options{Procs: r.procs, ExactEstimates: s.request.exact},
			}, err
	}, nil
}

func (c *console) openLogged(ctx context.Context, s *sweepSetUp) (_ cellMaker, err error) {
	r := s.request
	s.log, err = c.loadLog(ctx, r.log, r.input)
	if err != nil {
		return nil, err
	}
	return func(_, load float64, procs int) (sweep.Cell, cellSetUp, error) {
		options := replay.Options{Procs: procs, Load: load, ExactEstimates: r.exact}
		w, err := newWorkload(s.log, options)
		if err != nil {
			return sweep.Cell{}, cellSetUp{}, about(r.log, err)
		}
		if s.manifest.About == "" {
			s.manifest.About = fmt.Sprintf("the %s of %s", units.Plural(w.Len(), "job"), shortName(r.log))
			if skipped := describeSkipped(w.Skipped()); skipped != "" {
				c.noticeAbout(r.log, skipped)
			}
			for _, note := range (replayRequest{input: r.input, policyRequest: r.policyRequest, workload: options}).cautions(w) {
				c.noticeAbout(r.log, note)
			}
			if r.repeats > 1 {
				c.noticeAbout(
					r.log,
					"repeats of a log as it is differ only in the ranks of mrs; write --like before it to draw new workloads",
				)
			}
		}
		meanGap := (w.Job(w.Len()-1).Submit - w.Job(0).Submit).Seconds() / float64(w.Len()-1)
		return sweep.Cell{MeanGap: meanGap, Load: w.Load(), Procs: w.Procs()}, cellSetUp{workload: options}, nil
	}, nil
}

// recordSettings completes the manifest with what the cells do not tell.
func (c *console) recordSettings(s *sweepSetUp) (err error) {
	r, settings := s.request, s.manifest.Plan.Settings
	for _, flag := range append(policyFlags(), lossFlag()) {
		if name := flag.Names()[0]; name != "policy" {
			if value, given := r.options[name]; given {
				settings[name] = strings.Join(value.arguments(name), " ")
			}
		}
	}
	for name, value := range r.params {
		settings[name] = fmt.Sprint(value)
	}
	for name, path := range map[string]string{"shares": r.sharesFile, "streams": r.streamsFile} {
		if path == "" {
			continue
		}
		digest := sha256.New()
		if err := c.read(path, func(file io.Reader) error { _, err := io.Copy(digest, file); return err }); err != nil {
			return err
		}
		settings[name] = fmt.Sprintf("content %.8x", digest.Sum(nil))
	}
	if s.log.Len() > 0 {
		settings["log"] = fmt.Sprintf("%d jobs, content %.8x", s.log.Len(), digestJobs(s.log))
	}
	s.manifest.Options, err = json.Marshal(r.described)
	return err
}

// digestJobs sums up all that a replay or a fit can see of t.
func digestJobs(t *job.Table) []byte {
	digest := sha256.New()
	var row []byte
	for _, j := range t.All() {
		row = row[:0]
		for _, v := range [...]job.Time{j.Submit, j.Run, j.RequestedTime, j.MaxWait, j.MinDelay, job.Time(j.Procs), job.Time(j.RequestedProcs)} {
			row = binary.AppendVarint(row, int64(v))
		}
		for _, name := range [...]job.Name{j.User, j.Group, j.Queue, j.Partition} {
			row = append(append(row, t.Names().Text(name)...), 0)
		}
		digest.Write(row)
	}
	return digest.Sum(nil)
}

func (s *sweepSetUp) repeat(ctx context.Context, index, repeat int) (sweep.Outcome, error) {
	cell, jobs := s.cells[index], s.log
	seed := s.manifest.Plan.SeedOf(repeat)
	cell.spec.Seed, cell.policy.Seed = seed, seed
	var err error
	if cell.spec.Jobs > 0 {
		jobs = s.log.Empty()
		err = synth.Generate(ctx, cell.spec, jobs.Add)
	}
	var w *replay.Workload
	if err == nil {
		w, err = replay.NewWorkload(jobs, cell.workload)
	}
	var schedule *replay.Schedule
	if err == nil {
		schedule, err = w.Run(ctx, cell.policy, nil)
	}
	if err != nil {
		return sweep.Outcome{}, fmt.Errorf("%s, repeat %d: %w", s.manifest.Plan.Cells[index], repeat+1, err)
	}
	measures := map[string]float64{}
	for _, f := range measureFields(schedule.Measure(s.request.trim), s.request.weights) {
		measures[f.name] = f.value
	}
	return sweep.Observe(schedule, s.request.trim, measures), nil
}
