package view

import (
	"fmt"

	"tracekit/job"
)

// bytesPerJob is about what a job takes while a log is read and analysed.
const bytesPerJob = 200

// LargeLog says what a log will cost of which some jobs have been read. expected is about how
// many it has, or 0 if that is not known.
func LargeLog(read, expected int) string {
	millions := func(jobs int) string { return fmt.Sprintf("%.0f million", float64(jobs)/1e6) }
	memory := func(jobs int) string { return fmt.Sprintf("%.0f GB of memory", float64(jobs)*bytesPerJob/1e9) }

	switch {
	case expected == 0:
		return fmt.Sprintf("this is a large log: %s jobs so far; the limit is %s, which need up to %s",
			millions(read), millions(job.MaxJobs), memory(job.MaxJobs))
	case expected > job.MaxJobs:
		return fmt.Sprintf("this log seems to have about %s jobs; if so, it will be refused at the limit of %s, "+
			"after it has taken up to %s. You can stop now, and split it by date",
			millions(expected), millions(job.MaxJobs), memory(job.MaxJobs))
	}
	return fmt.Sprintf("this is a large log: about %s jobs, which need up to %s", millions(expected), memory(expected))
}
