package sge

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"tracekit/internal/logs/intake"
	"tracekit/job"
)

// entry is a record of either syntax.
type entry struct {
	Number       int64  `json:"job_number"`
	Task         int64  `json:"task_number"` // in an array, else 0
	ParallelTask string `json:"pe_taskid"`   // set if the record is of one part of a parallel job

	Queue   string `json:"qname"`
	Host    string `json:"hostname"` // the first of a parallel job
	Group   string `json:"group"`
	Owner   string `json:"owner"`
	Name    string `json:"job_name"`
	Account string `json:"account"`
	Project string `json:"project"`

	Submit int64 `json:"submission_time"`
	Start  int64 `json:"start_time"`
	End    int64 `json:"end_time"`

	Failed     int64  `json:"failed"`
	ExitStatus int64  `json:"exit_status"`
	DeletedBy  string `json:"deleted_by"`

	Slots       int64  `json:"slots"`
	Category    string `json:"category"` // what the job requested, as options of qsub
	Reservation int64  `json:"arid"`
	Command     string `json:"submit_cmd_line"`

	usage   usage
	running float64 // the seconds in which it was not suspended, or 0 if they are not recorded
}

// usage is what a job used, on all its slots together.
type usage struct {
	CPU           float64 `json:"cpu"`     // in seconds
	Memory        float64 `json:"maxrss"`  // in bytes
	VirtualMemory float64 `json:"maxvmem"` // in bytes
}

// Values of the field failed, from sge_status(5). After these, the job runs again.
const (
	failedMigrating    = 24
	failedRescheduling = 25
)

// defaultAccount is the account of a job that names none.
const defaultAccount = "sge"

// given returns text, unless it stands for no value.
func given(text string) string {
	if text == "NONE" || text == "UNKNOWN" || text == "(null)" {
		return ""
	}
	return text
}

// addTo adds the job of e, if it is one.
func (e *entry) addTo(log *intake.Log, line int) error {
	switch {
	case given(e.ParallelTask) != "":
		log.Count(job.NotAJob, line)
		return nil
	case e.Failed == failedMigrating || e.Failed == failedRescheduling:
		log.Count(job.Rerun, line)
		return nil
	case e.Slots > math.MaxInt32:
		return fmt.Errorf("it has more than %d slots", math.MaxInt32)
	}

	r := intake.NewRecord(line)
	r.Submitted = instant(&r, e.Submit)
	r.Start = instant(&r, e.Start)
	r.End = instant(&r, e.End)
	if r.Start.Clock == intake.NoClock {
		r.Stage = intake.NeverStarted
	}
	running, _ := job.FromSeconds(e.running)
	log.LeaveOutSuspension(&r, running, job.Minute)
	r.Status = e.status()

	request := parseCategory(e.Category)
	e.readSlots(&r)
	request.apply(log, &r)
	if err := e.readNames(log, &r, request); err != nil {
		return err
	}
	return log.Add(r)
}

// instant reads a Unix time, where 0 stands for none. Sun's versions write seconds, Univa's from
// 8.2 milliseconds, and version 9 microseconds, and a file may span an upgrade. The size tells
// them apart for every date from 1974 to 5000.
func instant(r *intake.Record, value int64) intake.Instant {
	switch {
	case value < 0:
		r.AddProblem(job.Negative)
		return intake.Instant{}
	case value < 1e11:
		return intake.Unix(value)
	case value < 1e14:
		return intake.Instant{At: job.Time(value), Clock: intake.UnixClock}
	}
	if value%1000 != 0 {
		r.AddProblem(job.Rounded)
	}
	return intake.Instant{At: job.Time((value-500)/1000 + 1), Clock: intake.UnixClock}
}

func (e *entry) status() job.Status {
	switch {
	case e.Failed == 0 && e.ExitStatus == 0 && e.Start > 0:
		return job.Completed
	case given(e.DeletedBy) != "":
		return job.Cancelled
	}
	return job.Failed
}

// readSlots reads the processors, and the CPU time and memory for each.
func (e *entry) readSlots(r *intake.Record) {
	if e.Slots < 0 {
		r.AddProblem(job.Negative)
	}
	if e.Slots <= 0 {
		return
	}

	r.Procs = int32(e.Slots)
	r.RequestedProcs = r.Procs
	if e.Slots == 1 {
		r.Details.Nodes = 1
	}
	if e.usage.CPU > 0 {
		r.CPUTime, _ = job.FromSeconds(e.usage.CPU / float64(e.Slots))
	}
	if bytes := cmp.Or(e.usage.Memory, e.usage.VirtualMemory); bytes > 0 {
		r.Memory = bytes / 1024 / float64(e.Slots)
	}
}

func (e *entry) readNames(log *intake.Log, r *intake.Record, request category) error {
	id := strconv.FormatInt(e.Number, 10)
	if e.Task > 0 {
		id += "." + strconv.FormatInt(e.Task, 10)
	}
	account := given(e.Account)
	if account == defaultAccount || account == "" {
		account = given(e.Project)
	}
	var host, reservation string
	if e.Slots == 1 && e.Start > 0 { // of a larger job, the other hosts are not recorded
		host = given(e.Host)
	}
	if e.Reservation > 0 {
		reservation = strconv.FormatInt(e.Reservation, 10)
	}

	names := log.NewNamer()
	r.ID = names.Name(id)
	r.User = names.Name(e.Owner)
	r.Group = names.Name(e.Group)
	r.Executable = names.Name(e.Name)
	r.Queue = names.Name(given(e.Queue))
	r.Details.Account = names.Name(account)
	r.Details.NodeList = names.Name(host)
	r.Details.Reservation = names.Name(reservation)
	r.Details.GPUType = names.Name(request.first("gpu_type", "gputype", "gpu_model"))
	r.Details.Options = names.Name(request.options())
	r.Details.Dependency = names.Detail(dependency(log, e.Command))
	return names.Err
}
