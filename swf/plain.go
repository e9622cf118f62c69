package swf

import (
	"bytes"
	"math"

	"tracekit/job"
)

// parsePlain reads the kind of line that makes up nearly every log: exactly 18
// numbers between blanks, each −1 or unsigned with at most three decimals. It
// reports false for anything else, which is then left to [lineParser].
func parsePlain(line []byte, j *job.Job) bool {
	var whole, milli [fieldCount]int64 // each field, and each field × 1000
	i, end := uint(0), uint(len(line)) // unsigned, which spares the bounds checks
	for f := range fieldCount {
		for i < end && isBlank(line[i]) {
			i++
		}
		start := i
		var v int64
		for ; i < end && line[i]-'0' <= 9; i++ {
			v = v*10 + int64(line[i]-'0')
		}
		whole[f], milli[f] = v, v*1000
		switch {
		case i == start:
			if i+1 >= end || line[i] != '-' || line[i+1] != '1' {
				return false
			}
			whole[f], milli[f], i = job.Unknown, job.Unknown, i+2
		case i-start > 11 || v > math.MaxInt32 && mayHaveDecimals&(1<<f) == 0: // 11 digits stay below job.MaxTime
			return false
		case i < end && line[i] == '.' && mayHaveDecimals&(1<<f) != 0:
			i++
			for unit := int64(100); unit > 0 && i < end && line[i]-'0' <= 9; i, unit = i+1, unit/10 {
				milli[f] += unit * int64(line[i]-'0')
			}
		}
		if i < end {
			if !isBlank(line[i]) {
				return false
			}
			i++
		}
	}
	if i < end && len(bytes.TrimSpace(line[i:])) > 0 {
		return false
	}

	j.Submit, j.Wait, j.Run = job.Time(milli[fieldSubmit]), job.Time(milli[fieldWait]), job.Time(milli[fieldRun])
	j.CPUTime, j.RequestedTime = job.Time(milli[fieldCPUTime]), job.Time(milli[fieldRequestedTime])
	j.ThinkTime, j.MaxWait, j.MinDelay = job.Time(milli[fieldThinkTime]), job.Unknown, job.Unknown
	j.Memory, j.RequestedMemory = kilobytes(milli[fieldMemory]), kilobytes(milli[fieldRequestedMemory])
	j.Procs, j.RequestedProcs = int32(whole[fieldProcs]), int32(whole[fieldRequestedProcs])
	j.Status, j.Line = job.Status(whole[fieldStatus]), job.Unknown
	j.ID, j.User, j.Group = job.Name(whole[fieldID]), job.Name(whole[fieldUser]), job.Name(whole[fieldGroup])
	j.Executable, j.Queue = job.Name(whole[fieldExecutable]), job.Name(whole[fieldQueue])
	j.Partition, j.Preceding = job.Name(whole[fieldPartition]), job.Name(whole[fieldPreceding])
	return true
}

const mayHaveDecimals = 1<<fieldSubmit | 1<<fieldWait | 1<<fieldRun | 1<<fieldCPUTime | 1<<fieldMemory |
	1<<fieldRequestedTime | 1<<fieldRequestedMemory | 1<<fieldThinkTime

func kilobytes(milli int64) float64 {
	if milli == job.Unknown {
		return job.Unknown
	}
	return float64(milli) / 1000
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' }
