package explain

import (
	"fmt"
	"math"
	"strconv"

	"tracekit/job"
)

// chooseMachine sets r.Log to the jobs that shared the machine, with its size in the header if the
// user gave one.
func (r *Result) chooseMachine(q Request) error {
	r.Log = q.Log.Whole
	procs := q.Log.Request.Machine
	given := q.Site.Site
	if given != nil {
		if procs > 0 && procs != given.TotalProcs() {
			const conflict = "the site has %d processors, not the %d of --procs; to try another size, use replay"
			return fmt.Errorf(conflict, given.TotalProcs(), procs)
		}
		procs = given.TotalProcs()
	}
	if procs == 0 {
		return nil
	}

	peak := r.Log.PeakProcs()
	part := r.Log.Select(job.Selection{Partitions: q.Log.Request.Partitions, Queues: q.Log.Request.Queues})
	if part.Len() < r.Log.Len() && (given == nil || len(given.Partitions) == 0) {
		if partPeak := part.PeakProcs(); isSizeOfPart(procs, partPeak, peak) {
			r.Log = part
			peak = partPeak
			r.Notes = append(r.Notes, OwnMachine{Procs: procs})
		}
	}

	const overlap = 1.1 // real logs pass their size a little, where ends are recorded late
	if float64(peak) > overlap*float64(procs) {
		r.Notes = append(r.Notes, PeakAboveSize{Peak: peak, Procs: procs})
	}
	if given == nil || r.Log != q.Log.Whole {
		r.Log = r.Log.Select(job.Selection{}) // a copy, so that the caller's header stays
		r.Log.Header = r.Log.Header.With("MaxProcs", strconv.Itoa(procs))
	}
	return nil
}

// isSizeOfPart reports whether a size is nearer, by ratio, to the most processors that were in use
// in a part of the machine than to the most in all of it. For peaks of 32 and 128, that is below 64.
func isSizeOfPart(procs, partPeak, wholePeak int) bool {
	return partPeak > 0 && float64(procs) < math.Sqrt(float64(partPeak)*float64(wholePeak))
}
