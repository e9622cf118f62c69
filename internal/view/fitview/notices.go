package fitview

import (
	"errors"
	"fmt"

	"tracekit/fit"
	"tracekit/internal/render/units"
	"tracekit/internal/study/fitting"
	"tracekit/logstat"
)

// LackingNotice tells of the jobs that are left out of a sample.
func LackingNotice(jobs int, of logstat.Quantity) string {
	return fmt.Sprintf("%s left out for lack of what --of %s needs", units.Plural(jobs, "job"), of)
}

// Warning returns a fit's warning, and what to do about it.
func Warning(w fit.Warning, r fitting.Request) string {
	return w.Text + advice(w.Kind, r)
}

// GroupWarning puts a warning about several groups into words.
func GroupWarning(w fitting.GroupWarning, r fitting.Request) string {
	var finding string
	switch w.Kind {
	case fit.WarnFewValues:
		finding = "there are under 50 " + Plural(r.Of) + ", so the intervals are rough"
	case fit.WarnFewBlocks:
		finding = "there are under 10 days or weeks to compare, " +
			"so the intervals are based on runs of consecutive values"
	case fit.WarnCoarse:
		finding = "nearly all values are multiples of a step above the resolution"
	case fit.WarnManyZeros:
		finding = "over 20% of the values are 0, which biases β"
	case fit.WarnExcessZeros:
		finding = "there are far more zeros than the best fit expects"
	case fit.WarnFailedReplicates:
		finding = "a model has no finite fit in many resamples, and keeps its usual intervals"
	}
	groups := units.Count(w.Groups) + " of " + units.Plural(w.OutOf, "group")
	return "in " + groups + ", " + finding + advice(w.Kind, r)
}

// advice is the clause that says what to do about a kind of warning, if anything helps.
func advice(kind string, r fitting.Request) string {
	switch {
	case kind == fit.WarnCoarse:
		return "; if that was their step, give it as --resolution"
	case kind == fit.WarnExcessZeros && (r.Of == logstat.Gap || r.Of == logstat.StartGap):
		return "; --zeros drop leaves out same-second batches"
	case kind == fit.WarnExcessZeros:
		return "; --zeros drop leaves them out"
	case kind == fit.WarnManyZeros && (r.Plain() || IsTime(r.Of)):
		return "; --likelihood floored removes the bias"
	}
	return ""
}

// SampleError words an error of Request.SampleOf.
func SampleError(err error, r fitting.Request) error {
	switch {
	case errors.Is(err, fitting.ErrNotRecorded):
		return fmt.Errorf("these jobs have no recorded %s; choose another --of", Plural(r.Of))
	case errors.Is(err, fitting.ErrOneJob):
		return fmt.Errorf("there is only one job, so there are no %s", Plural(r.Of))
	}
	return err
}

// FitError wraps an error of Request.Fit, for a sample of that resolution, with its remedy.
func FitError(err error, r fitting.Request, resolution float64) error {
	o := r.Options
	var remedy string
	switch {
	case o.Floored && resolution == 0:
		remedy = "; give the step of the timestamps with --resolution"
	case errors.Is(err, fit.ErrExactZeros):
		remedy = "; pass --zeros drop, or give the step of the values with --resolution"
	case errors.Is(err, fit.ErrTooFew) && (o.DropZeros || o.Min > 0 || o.Max > 0):
		remedy = " within the range; widen --min and --max, or keep zeros"
	}
	return fmt.Errorf("cannot fit the %s: %w%s", Plural(r.Of), err, remedy)
}

// GroupsError words an error of Request.FitGroups.
func GroupsError(err error, r fitting.Request) error {
	if errors.Is(err, fitting.ErrNoGroups) {
		return fmt.Errorf("these jobs have no recorded %s; choose another --by", r.By)
	}
	if e, ok := errors.AsType[*fitting.TooManyGroupsError](err); ok {
		return fmt.Errorf("--by %s gives %s groups, and the most is %s; select fewer jobs",
			r.By, units.Count(e.Groups), units.Count(fitting.MostGroups))
	}
	if e, ok := errors.AsType[*fitting.GroupError](err); ok {
		return fmt.Errorf("cannot fit the %s of %s %s: %w", Plural(r.Of), r.By, e.Name, e.Err)
	}
	return err
}
