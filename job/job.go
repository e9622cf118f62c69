// Package job defines the one record type that the rest of tracekit works on:
// a [Job], and the [Table] that holds a log's jobs, header and data problems.
//
// Every field that a log may leave out has the value [Unknown].
package job

import (
	"math"
	"strconv"
	"strings"
)

// Unknown is the value of any field that the log does not give.
const Unknown = -1

// Time is a duration, or an instant on a log's own clock, in milliseconds.
// Integers keep ties exact. One Time is at most [MaxTime], but a sum over many
// jobs can overflow: add up [Time.Seconds] instead.
type Time int64

// Common durations.
const (
	Millisecond Time = 1
	Second           = 1000 * Millisecond
	Minute           = 60 * Second
	Hour             = 60 * Minute
	Day              = 24 * Hour
)

// MaxTime is the largest time that a job may hold: 10¹¹ s, about 3,000 years.
// Epoch milliseconds that are mistaken for seconds lie above it.
const MaxTime = 100_000_000_000 * Second

// Seconds returns t in seconds.
func (t Time) Seconds() float64 { return float64(t) / float64(Second) }

// FromSeconds rounds s to a Time. It reports false unless 0 ≤ s ≤ [MaxTime].
func FromSeconds(s float64) (Time, bool) {
	if !(s >= 0 && s <= MaxTime.Seconds()) {
		return Unknown, false
	}
	return Time(math.Round(s * float64(Second))), true
}

// Status says how a job ended, in the codes of the Standard Workload Format.
// A log may hold other codes, which are kept as they are.
type Status int32

// The statuses that have a name.
const (
	Failed    Status = 0
	Completed Status = 1
	Cancelled Status = 5
)

// String returns the status's name in lower case, or else its code.
func (s Status) String() string {
	switch s {
	case Failed:
		return "failed"
	case Completed:
		return "completed"
	case Cancelled:
		return "cancelled"
	case Unknown:
		return "unknown"
	}
	return strconv.Itoa(int(s))
}

// ParseStatus is the inverse of [Status.String], in any letter case. It also
// takes the code of a status that has a name.
func ParseStatus(text string) (Status, bool) {
	for _, s := range []Status{Failed, Completed, Cancelled, Unknown} {
		if strings.EqualFold(text, s.String()) {
			return s, true
		}
	}
	if strings.EqualFold(text, "canceled") {
		return Cancelled, true
	}
	code, err := strconv.ParseInt(text, 10, 32)
	return Status(code), err == nil && code >= Unknown
}

// Job is one row of a log. It holds no pointers, so the garbage collector
// never has to look inside a table. Start from [New]: zero is a known value.
type Job struct {
	Submit        Time // on the log's own clock
	Wait          Time // from submit to start
	Run           Time // from start to end
	CPUTime       Time // used, per processor
	RequestedTime Time
	ThinkTime     Time // from the end of the preceding job to this submit
	MaxWait       Time // the longest that the job may spend in the queue
	MinDelay      Time // the job may not start before Submit + MinDelay

	Memory          float64 // used, in kilobytes per processor
	RequestedMemory float64 // in kilobytes per processor

	Procs          int32 // allocated
	RequestedProcs int32
	Status         Status
	Line           int32 // where the job stands in its file, from 1: the line, or a binary table's row

	ID         Name
	User       Name
	Group      Name
	Executable Name
	Queue      Name
	Partition  Name
	Preceding  Name // the ID of a job that had to end first

	DetailsKey DetailsKey // see [Table.Details]
}

// New returns a job whose every field is [Unknown].
func New() Job {
	return Job{
		Submit:        Unknown,
		Wait:          Unknown,
		Run:           Unknown,
		CPUTime:       Unknown,
		RequestedTime: Unknown,
		ThinkTime:     Unknown,
		MaxWait:       Unknown,
		MinDelay:      Unknown,

		Memory:          Unknown,
		RequestedMemory: Unknown,

		Procs:          Unknown,
		RequestedProcs: Unknown,
		Status:         Unknown,
		Line:           Unknown,

		ID:         Unknown,
		User:       Unknown,
		Group:      Unknown,
		Executable: Unknown,
		Queue:      Unknown,
		Partition:  Unknown,
		Preceding:  Unknown,
	}
}

// Width returns the processors that the job was allocated, else those it
// requested, else [Unknown]. A count of 0 is taken for unknown.
func (j *Job) Width() int {
	switch {
	case j.Procs > 0:
		return int(j.Procs)
	case j.RequestedProcs > 0:
		return int(j.RequestedProcs)
	}
	return Unknown
}

// Area returns width × run in processor-seconds, or [Unknown].
func (j *Job) Area() float64 {
	width := j.Width()
	if width == Unknown || j.Run == Unknown {
		return Unknown
	}
	return float64(width) * float64(j.Run) / float64(Second)
}

// Start returns the recorded start on the log's clock, or [Unknown].
func (j *Job) Start() Time {
	if j.Submit == Unknown || j.Wait == Unknown {
		return Unknown
	}
	return j.Submit + j.Wait
}

// WithinGrace reports whether the job ran past its requested time, but by at most two minutes.
// A scheduler takes that long to notice the limit and to stop the job, so such a record is sound.
func (j *Job) WithinGrace() bool {
	const grace = 2 * Minute
	return j.RequestedTime > 0 && j.Run > j.RequestedTime && j.Run <= j.RequestedTime+grace
}
