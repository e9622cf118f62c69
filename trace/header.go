package trace

import (
	"strconv"
	"time"

	"tracekit/job"
)

const swfVersion = "2.2"

// forSWF returns the jobs of t in the order in which they go into an SWF file, its
// header, and the time on t's clock at which its own starts.
func forSWF(t *job.Table) (_ *job.Table, h job.Header, origin job.Time) {
	h = t.Header
	count := strconv.Itoa(t.Len())
	first, _ := t.Span()
	if h.Get("UnixStartTime") == "0" && h.Get("Version") == "" {
		if _, dated := t.Date(first); dated {
			t = t.ByArrival()
			origin = first - first%job.Second
			h = h.With("UnixStartTime", strconv.FormatInt(int64(origin/job.Second), 10))
		}
	}
	stale := h.Get("MaxJobs") != count
	h = h.With("MaxJobs", count).With("MaxRecords", count)

	start, dated := t.Date(first)
	if !dated {
		return t, h, origin
	}
	if h.Get("UnixStartTime") == "" {
		h = h.With("UnixStartTime", "0") // the submit times are Unix times
	}
	if h.Get("TimeZoneString") == "" && h.Get("TimeZone") == "" {
		h = h.With("TimeZoneString", "UTC")
	}
	if h.Get("StartTime") == "" {
		h = h.With("StartTime", start.Format(time.UnixDate))
	}
	if stale || h.Get("EndTime") == "" {
		var last job.Time
		for _, j := range t.All() {
			last = max(last, j.Submit+max(j.Wait, 0)+max(j.Run, 0))
		}
		end, _ := t.Date(last)
		h = h.With("EndTime", end.Format(time.UnixDate))
	}
	return t, h, origin
}
