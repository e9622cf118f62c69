package jobtable

import (
	"math"
	"strings"

	"tracekit/internal/files/lines"
	"tracekit/job"
)

// cpus returns the count in a list such as "billing=48,cpu=16,node=1".
func (p *row) cpus(tres string) int32 {
	for entry := range strings.SplitSeq(tres, ",") {
		if p.shortened(entry) {
			p.record.AddProblem(job.Shortened)
		} else if text, ok := strings.CutPrefix(entry, "cpu="); ok {
			n, scaled := slurmCount(text)
			if !scaled {
				n = float64(atoi(text))
			}
			if n > 0 && n <= math.MaxInt32 {
				return int32(n)
			}
		}
	}
	return job.Unknown
}

// slurmCount reads a count such as 2K, which is 2048.
func slurmCount(text string) (float64, bool) {
	if text == "" || text[len(text)-1] != 'K' && text[len(text)-1] != 'M' {
		return 0, false
	}
	v, ok := binaryAmount(text)
	return math.Round(v), ok
}

// binaryAmount reads a number with one of the letters K, M, G, T and P: 1.5K is 1536.
func binaryAmount(text string) (float64, bool) {
	number := strings.TrimRight(text, "KMGTP")
	v, err := lines.ParseNumber(number)
	if err != nil || v < 0 || v > 1e15 || len(text) != len(number)+1 {
		return 0, false
	}
	return math.Ldexp(v, 10+10*strings.Index("KMGTP", text[len(number):])), true
}

// requestedMemory reads ReqMem, which is for the whole job unless it ends in c for
// each CPU or n for each node, and returns kilobytes per processor.
func (p *row) requestedMemory(procs float64) float64 {
	text := p.text(fReqMem)
	bytes, ok := binaryAmount(strings.TrimRight(text, "cn"))
	nodes := atoi(p.text(fNodes))
	switch {
	case !ok || bytes == 0:
		return job.Unknown
	case strings.HasSuffix(text, "c"):
		return bytes / 1024
	case !strings.HasSuffix(text, "n"):
		return bytes / 1024 / procs
	case nodes > 0:
		return bytes / 1024 * float64(nodes) / procs
	}
	return job.Unknown
}
