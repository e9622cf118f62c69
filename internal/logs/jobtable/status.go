package jobtable

import (
	"strings"

	"tracekit/internal/logs/columnar"
	"tracekit/internal/logs/intake"
	"tracekit/job"
)

type state struct {
	status job.Status
	stage  intake.Stage
}

// parseState reads a job's state as Slurm, Batsim, LSF or people word it.
func parseState(text string) (state, bool) {
	word, _, _ := strings.Cut(text, " ") // CANCELLED by 1001
	word = strings.ToUpper(strings.TrimSuffix(word, "+"))
	switch word {
	case "COMPLETED", "CD", "COMPLETE", "COMPLETED_SUCCESSFULLY", "DONE", "SUCCESS", "SUCCEEDED", "FINISHED", "OK",
		"PASS", "PASSED", "SUCCESSFUL":
		return state{status: job.Completed, stage: intake.Ended}, true
	case "FAILED", "TIMEOUT", "NODE_FAIL", "OUT_OF_MEMORY", "OUT_OF_ME", "BOOT_FAIL", "DEADLINE", "PREEMPTED",
		"REQUEUED", "TO", "NF", "OOM", // Slurm
		"COMPLETED_FAILED", "COMPLETED_WALLTIME_REACHED", "COMPLETED_KILLED", // Batsim
		"KILLED", "EXIT", "ERROR", "FAIL", "FAILURE", "ABORTED", "TIMED_OUT", "TIMEDOUT":
		return state{status: job.Failed, stage: intake.Ended}, true
	case "CANCELLED", "CANCELED", "CA", "REVOKED":
		return state{status: job.Cancelled, stage: intake.Ended}, true
	case "REJECTED":
		return state{status: job.Cancelled, stage: intake.NeverStarted}, true
	case "RUNNING", "SUSPENDED":
		return state{status: job.Unknown, stage: intake.Running}, true
	case "PENDING", "PD", "QUEUED":
		return state{status: job.Unknown, stage: intake.NeverStarted}, true
	}
	return state{status: job.Unknown, stage: intake.Ended}, word == "RESIZING" || isMissing(word)
}

func (p *row) status() {
	r := &p.record
	v := p.raw(fStatus)
	if v.Kind == columnar.Null {
		return
	}
	if v.Kind == columnar.Text && !strings.ContainsAny(v.Text[:min(1, len(v.Text))], "-0123456789") {
		s, ok := parseState(v.Text)
		r.Status = s.status
		r.Stage = s.stage
		if !ok {
			r.AddProblem(job.OddValue)
		}
		return
	}
	code := p.count(fStatus)
	if p.origin == slurmDatabase && code != job.Unknown {
		p.databaseState(code)
		return
	}
	r.Status = job.Status(code)
}

// StatusOf returns the status that a scheduler's word for a state is read as.
func StatusOf(word string) (job.Status, bool) {
	s, ok := parseState(word)
	return s.status, ok
}
