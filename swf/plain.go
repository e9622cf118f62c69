package swf

import (
	"bytes"
	"math"

	"tracekit/job"
)

// parsePlain reads the kind of line that makes up nearly every log: exactly 18
// short numbers between blanks, each −1 or unsigned with at most three decimals. It
// reports false for anything else, which is then left to [lineParser]. It makes one pass
// over the line and allocates nothing; most of the time of reading a log is spent here.
func parsePlain(line []byte, j *job.Job) bool {
	// The copy ends in a blank and zeros, which stop every loop below. Its index is a byte, so
	// the compiler needs no bounds checks.
	var text [256]byte
	if len(line) > len(text)-2 {
		return false
	}
	text[copy(text[:], line)] = ' '

	var whole [fieldCount]int64
	var thousandths [fieldCount]int16
	var i uint8
	for f := range fieldCount {
		for isBlank(text[i]) {
			i++
		}
		v := int64(job.Unknown)
		if digit := text[i] - '0'; digit <= 9 {
			start := i
			for v = 0; digit <= 9; digit = text[i] - '0' {
				v = v*10 + int64(digit)
				i++
			}
			// Nine digits fit any field. A time or an amount of memory may have eleven.
			digits := i - start
			if digits > 9 && (digits > 11 || v > math.MaxInt32 && mayHaveDecimals&(1<<f) == 0) {
				return false
			}
			if text[i] == '.' && mayHaveDecimals&(1<<f) != 0 {
				i++
				for k := 0; k < len(places) && text[i]-'0' <= 9; k++ {
					thousandths[f] += places[k] * int16(text[i]-'0')
					i++
				}
			}
		} else if text[i] == '-' && text[i+1] == '1' {
			i += 2
		} else {
			return false
		}
		if !isBlank(text[i]) {
			return false
		}
		whole[f] = v
		i++
	}
	if int(i) < len(line) && len(bytes.TrimSpace(line[i:])) > 0 {
		return false
	}

	milli := func(f int) int64 { return max(whole[f]*1000+int64(thousandths[f]), job.Unknown) }
	j.Submit = job.Time(milli(fieldSubmit))
	j.Wait = job.Time(milli(fieldWait))
	j.Run = job.Time(milli(fieldRun))
	j.CPUTime = job.Time(milli(fieldCPUTime))
	j.RequestedTime = job.Time(milli(fieldRequestedTime))
	j.ThinkTime = job.Time(milli(fieldThinkTime))
	j.MaxWait = job.Unknown
	j.MinDelay = job.Unknown
	j.Memory = kilobytes(milli(fieldMemory))
	j.RequestedMemory = kilobytes(milli(fieldRequestedMemory))
	j.Procs = int32(whole[fieldProcs])
	j.RequestedProcs = int32(whole[fieldRequestedProcs])
	j.Status = job.Status(whole[fieldStatus])
	j.Line = job.Unknown
	j.ID = job.Name(whole[fieldID])
	j.User = job.Name(whole[fieldUser])
	j.Group = job.Name(whole[fieldGroup])
	j.Executable = job.Name(whole[fieldExecutable])
	j.Queue = job.Name(whole[fieldQueue])
	j.Partition = job.Name(whole[fieldPartition])
	j.Preceding = job.Name(whole[fieldPreceding])
	return true
}

// places has the value of each decimal place, in thousandths.
var places = [...]int16{100, 10, 1}

// mayHaveDecimals has a bit for each field that is a time or an amount of memory.
const mayHaveDecimals = 1<<fieldSubmit | 1<<fieldWait | 1<<fieldRun | 1<<fieldCPUTime | 1<<fieldMemory |
	1<<fieldRequestedTime | 1<<fieldRequestedMemory | 1<<fieldThinkTime

func kilobytes(milli int64) float64 {
	if milli == job.Unknown {
		return job.Unknown
	}
	return float64(milli) / 1000
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' }
