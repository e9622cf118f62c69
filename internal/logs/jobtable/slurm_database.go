package jobtable

import (
	"fmt"
	"strconv"
	"strings"

	"tracekit/internal/logs/columnar"
	"tracekit/internal/logs/intake"
	"tracekit/job"
)

// This file reads what is special in a dump of the job table of Slurm's database.

// isNoValue reports whether a cell holds NO_VAL or INFINITE, the two largest numbers of 32 bits.
func isNoValue(v columnar.Value) bool {
	text := strings.TrimSuffix(v.Text, ".0")
	return v.Float == 1<<32-2 || v.Float == 1<<32-1 || text == "4294967294" || text == "4294967295"
}

// databaseStates are the states by their numbers.
var databaseStates = strings.Fields(
	"PENDING RUNNING SUSPENDED COMPLETED CANCELLED FAILED TIMEOUT NODE_FAIL PREEMPTED BOOT_FAIL DEADLINE OUT_OF_MEMORY")

// databaseState reads a state's number: the state is in its lowest byte, and flags are above it.
func (p *row) databaseState(code int32) {
	const (
		requeued = 1 << 10
		resizing = 1 << 13
		revoked  = 1 << 19
	)
	var word string
	switch {
	case code&requeued != 0:
		word = "REQUEUED"
	case code&resizing != 0:
		word = "RESIZING"
	case code&revoked != 0:
		word = "REVOKED"
	case code == 0 && p.record.Start.Clock != intake.NoClock: // it has started, so the column is not filled in
		return
	case int(code&0xff) < len(databaseStates):
		word = databaseStates[code&0xff]
	default:
		p.record.AddProblem(job.OddValue)
	}
	s, _ := parseState(word)
	p.record.Status = s.status
	p.record.Stage = s.stage
}

// tresNames are the resources that have the same number at every site.
var tresNames = map[string]string{"1": "cpu", "2": "mem", "3": "energy", "4": "node"}

// tresName returns the name of a numbered resource, or "". Each site numbers its own from 1001.
func (p *row) tresName(number string) string {
	gpuType, isGPU := p.gpuTRES[number]
	if isGPU {
		return strings.TrimSuffix("gres/gpu:"+gpuType, ":")
	}
	if atoi(number) > 1000 && p.gpuTRES == nil && !p.has(fGPUs) && !p.has(fAllocGRES) {
		p.log.Note("GPUs are unknown, as only the site's tres_table names the resources from 1001 on; " +
			"if 1001 stands for GPUs, say so with --column gpus=tres_alloc:1001")
	}
	return tresNames[number]
}

// databaseMemory reads mem_req, and returns kilobytes per processor. The column holds mebibytes:
// for each processor if the highest of its 64 bits is set, else for each node.
func (p *row) databaseMemory(procs float64) float64 {
	const perProcessor = 1 << 63
	if p.origin != slurmDatabase {
		return job.Unknown
	}
	request, err := strconv.ParseUint(p.text(fMemReq), 10, 64)
	mebibytes := request &^ perProcessor
	nodes := p.record.Details.Nodes

	switch {
	case err != nil || mebibytes == 0 || mebibytes >= 1<<31:
		return job.Unknown
	case request >= perProcessor:
		return float64(mebibytes) * 1024
	case nodes > 0:
		return float64(mebibytes) * 1024 * float64(nodes) / procs
	}
	return job.Unknown
}

// addFromDatabase adds the jobs that a parsed row stands for.
func (p *row) addFromDatabase() error {
	r := &p.record
	p.readSlurm()
	suspended := p.duration(fSuspended)
	if p.err != nil {
		return p.err
	}
	if span := between(r.Start, r.End); r.Run == job.Unknown && suspended > 0 && span >= suspended {
		r.Run = span - suspended
	}
	if r.Stage != intake.NeverStarted {
		return p.add()
	}

	// One row stands for all the tasks of an array that have not started.
	if tasks := p.present(fPendingTasks); tasks != "" {
		return p.addArrayTasks(p.text(fID)+"_["+tasks+"]", fPendingTasks)
	}
	if count := atoi(p.text(fPendingCount)); count > 1 { // their indexes are unknown, so they are counted from 0
		return p.addArrayTasks(fmt.Sprintf("%s_[0-%d]", p.text(fID), count-1), fPendingCount)
	}
	return p.add()
}
