package cli

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"tracekit/internal/render/units"
	"tracekit/internal/study/compare"
	"tracekit/internal/study/discipline"
	"tracekit/internal/view/replayview"
	"tracekit/job"
	"tracekit/replay"
)

// experiment is a workload, and the policies to run on it.
type experiment struct {
	path     string
	request  replayRequest
	workload *replay.Workload
	names    []string        // of the policies
	policies []replay.Policy // the zero value for the recorded schedule
	shared   replay.Policy   // has the streams and limits that they share
	notes    []string        // what a reader of the results should know
}

// loadExperiment reads a log, says which jobs are skipped, and settles the policies.
func (c *console) loadExperiment(ctx context.Context, path string, r replayRequest) (*experiment, error) {
	if err := c.loadPolicyFiles(&r.policyRequest); err != nil {
		return nil, err
	}
	t, err := c.loadLog(ctx, path, r.input)
	if err != nil {
		return nil, err
	}
	return c.newExperiment(path, t, r)
}

// newExperiment is loadExperiment for a log and policy files that have been read.
func (c *console) newExperiment(path string, t *job.Table, r replayRequest) (e *experiment, err error) {
	e = &experiment{path: path, request: r}
	e.workload, err = newWorkload(t, r.workload)
	if err != nil {
		return nil, about(path, err)
	}
	if skipped := describeSkipped(e.workload.Skipped()); skipped != "" {
		c.noticeAbout(path, skipped)
	}
	if load := e.workload.Load(); load >= 1 {
		c.noticeAbout(path, overloadWarning(load))
	}
	if unused := discipline.UnusedNames(r.settings.Shares.Groups, t); len(unused) > 0 {
		c.noticeAbout(r.sharesFile, replayview.Warning(compare.UnusedShares{Names: unused}))
	}
	return e, e.choosePolicies()
}

func overloadWarning(load float64) string {
	if load > 1e6 {
		return "the jobs come all at once, so waits grow with their number"
	}
	return fmt.Sprintf("the offered load is %s, so waits grow with the length of the log", units.Percent(load))
}

// newWorkload is replay.NewWorkload, with hints for a log that lacks its machine's size.
func newWorkload(t *job.Table, o replay.Options) (*replay.Workload, error) {
	w, err := replay.NewWorkload(t, o)
	if errors.Is(err, replay.ErrNoMachine) {
		err = missingMachine(t)
	}
	return w, err
}

func missingMachine(t *job.Table) error {
	widest := 0
	for _, j := range t.All() {
		widest = max(widest, int(j.Procs), int(j.RequestedProcs))
	}
	hint := "the widest job has " + units.Count(widest)
	if peak := t.PeakProcs(); peak != job.Unknown {
		hint += ", and the recorded peak is " + units.Count(peak)
	}
	return fmt.Errorf("%w; give them with --procs (%s)", replay.ErrNoMachine, hint)
}

func describeSkipped(s replay.Skipped) string {
	reasons := countedReasons(
		[]int{s.NoRun, s.ZeroRun, s.NoProcs},
		"with no run time",
		"with a run time of 0",
		"with no processor count",
	)
	if reasons == "" {
		return ""
	}
	return units.Plural(s.NoRun+s.ZeroRun+s.NoProcs, "job") + " skipped: " + reasons
}

// countedReasons lists each reason that has a count, after that count.
func countedReasons(counts []int, reasons ...string) string {
	var parts []string
	for i, count := range counts {
		if count > 0 {
			parts = append(parts, units.Count(count)+" "+reasons[i])
		}
	}
	return strings.Join(parts, ", ")
}

const recordedNote = "recorded is the log's own schedule. A replay knows nothing of outages, per-user limits, " +
	"dependencies or partitions, so compare policies with a simulated one, never with recorded."

// cautions names what makes a replay of w differ from what its reader may expect.
func (r replayRequest) cautions(w *replay.Workload) []string {
	notes := cautions(w, r.exact)
	if s := r.selection; len(s.Users)+len(s.Groups)+len(s.Queues)+len(s.Statuses)+s.MinProcs+s.MaxProcs > 0 ||
		s.Largest > 0 ||
		len(s.Partitions) > 0 && r.workload.Procs == 0 {
		notes = append(notes, "Only the selected jobs are replayed, with all "+units.Plural(w.Procs(), "processor")+
			" to themselves. To see how they fare beside the rest, select nothing and use replay --by.")
	}
	return notes
}

// cautions names what the log lacks, or holds, that makes simulated waits too short.
func cautions(w *replay.Workload, exact bool) (notes []string) {
	var unlimited int
	var requested, allocated float64
	for i := range w.Len() {
		j := w.Job(i)
		if j.Source.RequestedTime <= 0 {
			unlimited++
		}
		requested = requested + float64(j.Procs)*float64(j.Run)
		allocated = allocated + float64(j.Source.Width())*float64(j.Run)
	}
	if allocated > 1.1*requested {
		notes = append(
			notes,
			fmt.Sprintf(
				"Jobs were allocated %s times the processors that they requested, as when nodes are not shared. "+
					"A replay takes the requests, so its load is too low. For sacct, add --column requested_procs=AllocCPUS.",
				units.Significant(allocated/requested, 2),
			),
		)
	}
	if share := float64(unlimited) / float64(w.Len()); share >= 0.01 && !exact {
		notes = append(
			notes,
			fmt.Sprintf(
				"The requested time is unknown for %s of the jobs. They are planned with their real run times, "+
					"which no scheduler knows.",
				units.Percent(share),
			),
		)
	}
	return notes
}

func (e *experiment) choosePolicies() (err error) {
	r, t := e.request, e.workload.Table()
	e.shared, err = r.settings.Policy("mfifo", t)
	if err != nil {
		return err
	}
	promises, delays := e.shared.Limits(e.workload)
	hasWaits := false
	for _, j := range t.All() {
		hasWaits = j.Wait != job.Unknown
		if hasWaits {
			break
		}
	}
	// The record says nothing about another machine, load or set of rules.
	asLogged := r.workload.Load == 0 && !promises && !delays && !r.settings.Preempt && len(r.settings.Streams) == 0 &&
		(t.Header.Procs() == job.Unknown || t.Header.Procs() == e.workload.Procs())
	e.names = r.policyNames(promises, hasWaits && asLogged)
	if i := slices.Index(e.names, recordedPolicy); i >= 0 && !hasWaits {
		if len(e.names) == 1 {
			return about(e.path, fmt.Errorf("%w; choose a policy to simulate, such as easy", replay.ErrNoWaits))
		}
		e.names = slices.Delete(e.names, i, i+1)
		e.notes = append(e.notes, "The log records no waits, so there is no row for recorded.")
	}

	if !slices.Equal(e.names, []string{recordedPolicy}) {
		e.notes = append(e.notes, r.cautions(e.workload)...)
	}
	var likeFIFO, likeOrder []string
	for _, name := range e.names {
		var p replay.Policy
		if name == recordedPolicy {
			unrecorded := t.Filter(func(j *job.Job) bool { return j.Wait == job.Unknown }).Len()
			e.notes = append(e.notes, recordedNote)
			if unrecorded > 0 {
				e.notes = append(
					e.notes,
					recordedPolicy+" leaves out "+units.Plural(unrecorded, "job")+" with no recorded wait.",
				)
			}
		} else if p, err = r.policy(name, t, promises); err != nil {
			return err
		}
		e.policies = append(e.policies, p)
		if order, _, _ := strings.Cut(name, "+"); (order == "wtr" || order == "itr") && !promises && !delays {
			likeFIFO = append(likeFIFO, name)
		}
		if p.Preempt && p.Backfill != replay.Replan && name != "fairshare" {
			likeOrder = append(likeOrder, name)
		}
	}
	if len(likeFIFO) > 0 {
		e.notes = append(
			e.notes,
			"No job has a maximum wait or a minimum delay, so the order of "+enumerate(likeFIFO)+" equals mfifo.",
		)
	}
	if len(likeOrder) > 0 {
		e.notes = append(
			e.notes,
			"Under --preempt only the order matters, not the backfill rule of "+enumerate(likeOrder)+".",
		)
	}
	return nil
}

// runExperiment runs the policies in parallel. It hands each schedule, with its
// policy's index, to use, which may be called from several goroutines at once.
func (c *console) runExperiment(ctx context.Context, e *experiment, use func(i int, s *replay.Schedule) error) error {
	bar := c.progress("replaying "+shortName(e.path), int64(len(e.names))*int64(e.workload.Len()))
	defer bar.finish()
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, name := range e.names {
		group.Go(func() (err error) {
			var s *replay.Schedule
			if name == recordedPolicy {
				s, err = e.workload.Recorded()
			} else {
				s, err = e.workload.Run(ctx, e.policies[i], bar.add)
			}
			if err != nil {
				return about(e.path, err)
			}
			return use(i, s)
		})
	}
	return group.Wait()
}
