// Package slurm runs a command as a Slurm job array.
package slurm

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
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
	// sbatch looks for #SBATCH lines only above the first command.
	return "#!/bin/sh\nset -e\n" +
		"exec >" + shell.Quote(a.LogPrefix) + index + ".log 2>&1\n" +
		"cd " + shell.Quote(a.Dir) + "\n" +
		"exec " + strings.Join(words, " ") + " " + shell.Quote(a.Prefix) + index + shell.Quote(a.Suffix) + "\n"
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
	args := append([]string{"--job-name=" + a.Name, "--output=/dev/null"}, a.Options...)
	sbatch := exec.CommandContext(ctx, "sbatch", append(args, "--parsable", "--wait", "--array="+ranges(a.Indexes))...)
	var complaint bytes.Buffer
	sbatch.Stdin = strings.NewReader(a.Script())
	sbatch.Stderr = &complaint
	sbatch.WaitDelay = 100 * time.Millisecond
	stdout, err := sbatch.StdoutPipe()
	if err == nil {
		err = sbatch.Start()
	}
	if errors.Is(err, exec.ErrNotFound) {
		return errors.New(
			"sbatch is not on the PATH; run this on a Slurm login node, or use --shard with another launcher",
		)
	} else if err != nil {
		return err
	}
	var id, cluster string
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		number, name, _ := strings.Cut(strings.TrimSpace(lines.Text()), ";")
		if _, err := strconv.ParseUint(number, 10, 64); err == nil && id == "" {
			id, cluster = number, name
			submitted(id)
		}
	}
	err = sbatch.Wait()
	switch {
	case ctx.Err() != nil && id != "":
		return errors.Join(ctx.Err(), cancel(context.WithoutCancel(ctx), id, cluster))
	case err != nil && id == "":
		return fmt.Errorf("sbatch failed (%w): %s", err, strings.TrimSpace(complaint.String()))
	}
	return ctx.Err()
}

func cancel(ctx context.Context, id, cluster string) error {
	args := []string{id}
	if cluster != "" {
		args = []string{"--clusters=" + cluster, id}
	}
	return exec.CommandContext(ctx, "scancel", args...).Run()
}
