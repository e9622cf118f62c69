package grid

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"tracekit/job"
)

// Digests are stored in plans. If one is computed differently, no older sweep can be resumed.

// DigestFile returns a setting that stands for the content of a file.
func DigestFile(text []byte) string { return fmt.Sprintf("content %.8x", sha256.Sum256(text)) }

// digestJobs returns a setting that stands for all that a replay or a fit can see of t.
func digestJobs(t *job.Table) string {
	digest := sha256.New()
	var row []byte
	for _, j := range t.All() {
		row = row[:0]
		for _, time := range [...]job.Time{j.Submit, j.Run, j.RequestedTime, j.MaxWait, j.MinDelay} {
			row = binary.AppendVarint(row, int64(time))
		}
		row = binary.AppendVarint(row, int64(j.Procs))
		row = binary.AppendVarint(row, int64(j.RequestedProcs))
		for _, name := range [...]job.Name{j.User, j.Group, j.Queue, j.Partition} {
			row = append(row, t.Names().Text(name)...)
			row = append(row, 0)
		}
		digest.Write(row)
	}
	return fmt.Sprintf("%d jobs, content %.8x", t.Len(), digest.Sum(nil))
}
