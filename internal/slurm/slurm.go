// Package slurm runs a command as a Slurm job array.
package slurm

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"tracekit/internal/render/shell"
)

// MaxTasks is the most tasks in an array: by default Slurm stops at index 1000.
const MaxTasks = 1000

// Array describes a job array.
type Array struct {
	Name    string
	Indexes []int // ascending
	// Each task runs Command in Dir, with one more argument: Prefix, its index, and Suffix.
	Dir            string
	Command        []string
	Prefix, Suffix string
	// A task's output goes to LogPrefix, its index, and ".log".
	LogPrefix string
	Options   []string // further options for sbatch
}

// Script returns the batch script. It opens the log itself, since sbatch would read
// patterns into its path.
func (a Array) Script() string {
	const index = `"$SLURM_ARRAY_TASK_ID"`
	words := make([]string, len(a.Command))
	for i, word := range a.Command {
		words[i] = shell.Quote(word)
	}
	words = append(words, shell.Quote(a.Prefix)+index+shell.Quote(a.Suffix))

	lines := []string{
		"#!/bin/sh",
		"set -e", // sbatch reads no #SBATCH line below this one, so an argument cannot hold one
		"exec >" + shell.Quote(a.LogPrefix) + index + ".log 2>&1",
		"cd " + shell.Quote(a.Dir),
		"exec " + strings.Join(words, " "),
	}
	return strings.Join(lines, "\n") + "\n"
}

// ranges writes ascending indexes as "0-3,7".
func ranges(indexes []int) string {
	var parts []string
	for i := 0; i < len(indexes); i++ {
		first := indexes[i]
		for i+1 < len(indexes) && indexes[i+1] == indexes[i]+1 {
			i++
		}
		part := strconv.Itoa(first)
		if indexes[i] > first {
			part += "-" + strconv.Itoa(indexes[i])
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ",")
}

// Run submits the array, tells submitted its job ID, and waits for it to leave the
// queue. If ctx ends first, it cancels the job.
//
// It fails only if the array could not be submitted. Whether the tasks did their
// work, only their results can tell: sbatch exits 0 when pending ones are cancelled.
func (a Array) Run(ctx context.Context, submitted func(id string)) error {
	var stderr bytes.Buffer
	sbatch := a.sbatch(ctx)
	sbatch.Stderr = &stderr
	stdout, err := sbatch.StdoutPipe()
	if err != nil {
		return err
	}
	err = sbatch.Start()
	if errors.Is(err, exec.ErrNotFound) {
		return errNoSbatch
	}
	if err != nil {
		return err
	}

	// sbatch prints the job at once, and closes its output when the last task has ended.
	var queued *job
	lines := bufio.NewScanner(stdout)
	for lines.Scan() {
		if j, ok := parseJob(lines.Text()); ok && queued == nil {
			queued = &j
			submitted(j.id)
		}
	}

	err = sbatch.Wait()
	switch {
	case queued != nil && ctx.Err() != nil:
		return errors.Join(ctx.Err(), queued.cancel(context.WithoutCancel(ctx)))
	case queued == nil && err != nil:
		return fmt.Errorf("sbatch failed (%w): %s", err, strings.TrimSpace(stderr.String()))
	}
	return ctx.Err()
}

var errNoSbatch = errors.New(
	"sbatch is not on the PATH; run this on a Slurm login node, or use --shard with another launcher")

// sbatch returns the command that submits the array. The last of two options wins, so
// a.Options can change the name and the output, but not what Run relies on.
func (a Array) sbatch(ctx context.Context) *exec.Cmd {
	defaults := []string{"--job-name=" + a.Name, "--output=/dev/null"}
	required := []string{"--parsable", "--wait", "--array=" + ranges(a.Indexes)}
	cmd := exec.CommandContext(ctx, "sbatch", slices.Concat(defaults, a.Options, required)...)
	cmd.Stdin = strings.NewReader(a.Script())
	cmd.WaitDelay = 100 * time.Millisecond
	return cmd
}

// job is a job in Slurm's queue.
type job struct {
	id      string
	cluster string // empty for the local one
}

// parseJob reads the line of sbatch --parsable: "ID" or "ID;CLUSTER". A site's wrapper
// may print other lines too.
func parseJob(line string) (job, bool) {
	id, cluster, _ := strings.Cut(strings.TrimSpace(line), ";")
	_, err := strconv.ParseUint(id, 10, 64)
	return job{id: id, cluster: cluster}, err == nil
}

func (j job) cancel(ctx context.Context) error {
	args := []string{j.id}
	if j.cluster != "" {
		args = []string{"--clusters=" + j.cluster, j.id}
	}
	return exec.CommandContext(ctx, "scancel", args...).Run()
}
