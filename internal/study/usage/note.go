package usage

import (
	"math"

	"tracekit/internal/accounting"
	"tracekit/internal/study/selection"
	"tracekit/job"
)

// Note is one of the types in this file.
type Note interface{ note() }

// NoDates says that the periods count from the first submit.
type NoDates struct{ Unit string }

// NotRecorded names a field that no selected job has.
type NotRecorded struct{ Field string }

// NoHours says that no job has both a run time and a size.
type NoHours struct{}

// NoSize says that utilization is unknown for lack of the machine's size.
type NoSize struct{ Peak int } // or job.Unknown

// Overfull is a utilization above 100%.
type Overfull struct {
	Utilization float64
	Procs, Peak int
	Cause       OverfullCause
}

// OverfullCause is the likeliest reason for an [Overfull].
type OverfullCause int

// The causes.
const (
	SizeTooSmall    OverfullCause = iota
	NoWaits                       // jobs count as if they had started at their submit
	SizeCountsNodes               // and the jobs' sizes count processors
	SizeCountsCores               // and the jobs' sizes count two threads for each
	Overlaps                      // the size is about right, but recorded runs overlap
)

// Unplaced counts the jobs that ran, but have no recorded wait.
type Unplaced struct{ Jobs int }

// Unfinished counts the jobs that started, but have no run time.
type Unfinished struct{ Jobs int }

// Unsized counts the jobs that ran, but have no size.
type Unsized struct{ Jobs int }

// LongDrain says that the covered time goes on well beyond the last submit, with ever fewer jobs.
type LongDrain struct{ LastSubmit job.Time }

// LeadIn says that the covered time opens with few jobs, which were left over from before the export.
type LeadIn struct {
	selection.LeftoverJobs
	LaterUtilization float64 // of the time after it
}

// CPUAboveRun says that jobs record more CPU time than their processors had.
type CPUAboveRun struct{}

func (NoDates) note()     {}
func (NotRecorded) note() {}
func (NoHours) note()     {}
func (NoSize) note()      {}
func (Overfull) note()    {}
func (Unplaced) note()    {}
func (Unfinished) note()  {}
func (Unsized) note()     {}
func (LongDrain) note()   {}
func (LeadIn) note()      {}
func (CPUAboveRun) note() {}

func (r *Result) addNotes() {
	add := func(applies bool, note Note) {
		if applies {
			r.Notes = append(r.Notes, note)
		}
	}
	if i := r.PeriodField(); i >= 0 {
		_, dated := r.Log.Date(r.Total.From)
		add(!dated, NoDates{Unit: r.By[i]})
	}
	for i, field := range r.By {
		add(!r.Records(i), NotRecorded{Field: field})
	}

	const rounding = 1e-9
	switch fullest := r.fullest(); {
	case math.IsNaN(r.Total.CoreHours):
		add(true, NoHours{})
		return
	case r.Procs == job.Unknown:
		add(true, NoSize{Peak: r.Log.Whole.PeakProcs()})
	case fullest > 1+rounding:
		add(true, r.overfull(fullest))
	}
	add(r.Unplaced > 0, Unplaced{Jobs: r.Unplaced})
	add(r.Unfinished > 0, Unfinished{Jobs: r.Unfinished})
	add(r.Unsized > 0, Unsized{Jobs: r.Unsized})
	add(r.Total.CPUEfficiency > 1.01, CPUAboveRun{})
	r.addEdgeNotes()
}

// addEdgeNotes tells where the log lacks the other jobs that the machine ran.
func (r *Result) addEdgeNotes() {
	for _, warning := range r.Log.Warnings {
		if leftover, ok := warning.(selection.LeftoverJobs); ok && r.Procs != job.Unknown {
			later := accounting.Period{From: r.Total.From + leftover.Length, To: r.Total.To}
			utilization := later.Utilization(later.Busy(r.Log.Table), r.Procs)
			r.Notes = append(r.Notes, LeadIn{LeftoverJobs: leftover, LaterUtilization: utilization})
		}
	}

	_, last := r.Log.Whole.Span()
	if drain := r.Total.To - last; drain > max(job.Day, (r.Total.To-r.Total.From)/20) {
		r.Notes = append(r.Notes, LongDrain{LastSubmit: last})
	}
}

func (r *Result) overfull(utilization float64) Overfull {
	o := Overfull{Utilization: utilization, Procs: r.Procs, Peak: r.Log.PeakProcs()}
	excess := float64(o.Peak) / float64(o.Procs)
	perNode := float64(mostProcsPerNode(r.Log.Table))
	sizeOfNodes := r.Log.Header.Get("MaxProcs") == "" // the header gave only MaxNodes
	switch {
	case r.Unplaced > r.Total.Jobs/10 && utilization < 2:
		o.Cause = NoWaits
	case perNode > 2 && excess > 0.6*perNode && excess <= perNode, sizeOfNodes && excess > 1.5:
		o.Cause = SizeCountsNodes
	case excess > 1.8 && excess <= 2:
		o.Cause = SizeCountsCores
	case utilization < 1.05:
		o.Cause = Overlaps
	}
	return o
}

// mostProcsPerNode is 0 for a log without nodes.
func mostProcsPerNode(t *job.Table) int {
	most := 0
	for _, j := range t.All() {
		if nodes := int(t.Details(j).Nodes); nodes > 0 {
			most = max(most, j.Width()/nodes)
		}
	}
	return most
}
