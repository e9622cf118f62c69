package main

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"tracekit/internal/slurm/export"
	"tracekit/internal/testkit/testenv"
	"tracekit/job"
	"tracekit/replay"
	"tracekit/replay/site"
	"tracekit/trace"
)

// exportScript returns the script that the manual gives for making an export.
func exportScript(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile(filepath.Join("docs", "guides", "slurm.md"))
	if err != nil {
		t.Fatal(err)
	}
	script := regexp.MustCompile("(?s)\n(#!/bin/sh\n.*?)```").FindSubmatch(page)
	if script == nil {
		t.Fatal("the manual has no script")
	}
	return string(script[1])
}

func TestMessagesGiveTheCommandsOfTheExportScript(t *testing.T) {
	script := strings.NewReplacer("\\\n", "", `"$since"`, "YYYY-MM-DD").Replace(exportScript(t))
	made := regexp.MustCompile(`(?m)^.* > (\S+)$`).FindAllStringSubmatch(script, -1)
	for _, line := range made {
		if file := line[1]; file != "sacct.txt" && line[0] != export.Command(file) {
			t.Errorf("the manual has\n%s\nbut messages have\n%s", line[0], export.Command(file))
		}
	}
	if len(made) != 10 {
		t.Errorf("the script makes %d files", len(made))
	}
}

// awaitOutput runs a program until its output is what isDone asks for.
func awaitOutput(t *testing.T, isDone func(string) bool, program string, args ...string) {
	t.Helper()
	deadline := time.Now().Add(3 * time.Minute)
	for out := output(t, program, args...); !isDone(out); out = output(t, program, args...) {
		if time.Now().After(deadline) {
			t.Fatalf("%s %q still prints:\n%s", program, args, out)
		}
		time.Sleep(300 * time.Millisecond)
	}
}

func TestAnExportOfRealSlurmReplaysInTheSameOrder(t *testing.T) {
	testenv.Program(t, "slurmdbd")
	testenv.Program(t, "mariadbd")
	script := exportScript(t)
	t.Setenv("ACCT", "1")
	startSlurm(t)
	t.Chdir(t.TempDir())

	// A node event and a reservation, both out of the jobs' way, put a row into every file.
	node := strings.TrimSpace(output(t, "sinfo", "-h", "-o", "%N"))
	output(t, "scontrol", "update", "NodeName="+node, "State=DRAIN", "Reason=a test")
	output(t, "scontrol", "create", "reservation", "Reservation=later", "StartTime=now+1day", "Duration=60",
		"Nodes=ALL", "Users=root", "Flags=MAINT")
	output(t, "scontrol", "create", "PartitionName=urgent", "Nodes=ALL", "PriorityTier=5")
	time.Sleep(2 * time.Second)
	output(t, "scontrol", "update", "NodeName="+node, "State=RESUME")

	// Each job takes three of the four processors. While the first runs, the others queue up.
	submit := func(seconds string, options ...string) string {
		args := slices.Concat([]string{"--parsable", "-c3", "-t1", "-o/dev/null"}, options)
		return strings.TrimSpace(output(t, "sbatch", append(args, "--wrap=sleep "+seconds)...))
	}
	first := submit("10")
	awaitOutput(t, func(out string) bool { return out != "" }, "squeue", "-h", "-tR")
	time.Sleep(3 * time.Second) // so that no phase of the timers lets another job start first
	second := submit("2")
	third := submit("2")
	dependent := submit("2", "--partition=urgent", "--dependency=afterok:"+third)
	urgent := submit("2", "--partition=urgent")
	want := []string{first, urgent, second, third, dependent}
	allEnded := func(out string) bool { return strings.Count(out, "COMPLETED") == len(want) }
	awaitOutput(t, allEnded, "sacct", "-X", "-Snow-1hour")

	output(t, "sh", "-c", script, "export.sh", "folder", time.Now().AddDate(0, 0, -1).Format(time.DateOnly))
	s, warnings, err := export.ReadSite(os.DirFS("folder"))
	if err != nil || len(warnings) > 0 {
		t.Fatalf("error %v, warnings %v", err, warnings)
	}
	if s.TotalProcs() != 4 || len(s.Partitions) != 2 || len(s.Outages) != 2 || len(s.NotModelled) > 0 {
		t.Errorf("the site is %+v", s)
	}
	log, err := trace.Open(t.Context(), filepath.Join("folder", "sacct.txt"), trace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	w, err := replay.NewWorkload(log, replay.Options{Procs: s.TotalProcs()})
	if err != nil {
		t.Fatal(err)
	}

	recorded := orderOfStarts(w, func(i int) job.Time { return w.Job(i).Submit + w.Job(i).Source.Wait })
	if !slices.Equal(recorded, want) {
		t.Errorf("Slurm started the jobs in the order %v, not %v", recorded, want)
	}
	for phase := range uint64(8) {
		r, err := site.Run(t.Context(), w, s, site.Options{Phase: phase, Check: true})
		if err != nil {
			t.Fatal(err)
		}
		if got := orderOfStarts(w, func(i int) job.Time { return r.Results[i].Start }); !slices.Equal(got, recorded) {
			t.Errorf("with phase %d the order is %v, but Slurm's was %v", phase, got, recorded)
		}
	}
}

// orderOfStarts returns the IDs of a workload's jobs.
func orderOfStarts(w *replay.Workload, start func(int) job.Time) []string {
	order := make([]int, w.Len())
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(start(a), start(b)) })
	ids := make([]string, len(order))
	for place, i := range order {
		ids[place] = w.Table().Names().Text(w.Job(i).Source.ID)
	}
	return ids
}
