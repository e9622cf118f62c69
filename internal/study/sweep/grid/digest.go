package grid

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"time"

	"tracekit/job"
	"tracekit/replay/site"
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
		for _, span := range [...]job.Time{j.Submit, j.Run, j.RequestedTime, j.MaxWait, j.MinDelay} {
			row = binary.AppendVarint(row, int64(span))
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

// addSiteSettings records the site, and what only a replay at a site sees of the jobs.
func addSiteSettings(settings map[string]string, s *site.Site, t *job.Table) error {
	var text bytes.Buffer
	if err := s.Write(&text); err != nil {
		return fmt.Errorf("the site cannot be recorded: %w", err)
	}
	settings["site"] = DigestFile(text.Bytes())
	if t.Len() > 0 {
		settings["log details"] = digestDetails(t)
	}
	return nil
}

func digestDetails(t *job.Table) string {
	digest := sha256.New()
	if origin, hasDates := t.Date(0); hasDates {
		digest.Write([]byte(origin.Format(time.RFC3339Nano)))
	}

	var row []byte
	for _, j := range t.All() {
		d := t.Details(j)
		row = binary.AppendUvarint(row[:0], math.Float64bits(j.RequestedMemory))
		for _, span := range [...]job.Time{j.Wait, j.ThinkTime, d.Eligible, d.Begin} {
			row = binary.AppendVarint(row, int64(span))
		}
		for _, count := range [...]int32{int32(j.Status), d.Nodes, d.RequestedNodes, d.GPUs, d.ArrayLimit} {
			row = binary.AppendVarint(row, int64(count))
		}
		names := [...]job.Name{
			j.ID, j.Executable, j.Preceding, d.GPUType, d.Account, d.QOS, d.Reservation, d.Dependency, d.Options,
		}
		for _, name := range names {
			row = append(row, t.Names().Text(name)...)
			row = append(row, 0)
		}
		digest.Write(row)
	}
	return fmt.Sprintf("content %.8x", digest.Sum(nil))
}
