package main

import (
	"bufio"
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"tracekit/internal/testkit/testenv"
)

// output runs a program that must succeed.
func output(t *testing.T, program string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	command := exec.CommandContext(t.Context(), program, args...)
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", program, args, err, &stderr)
	}
	return string(out)
}

func TestTheFirstRepeatIsWhatGenerateAndReplayGive(t *testing.T) {
	log := filepath.Join(t.TempDir(), "a.swf")
	wait := regexp.MustCompile(`"mean_wait":[0-9.]+`)
	output(t, "tracekit", "generate", "--beta=0.4", "--seed=7", "-o", log)
	want := wait.FindString(output(t, "tracekit", "replay", log, "--policy=mrs", "--seed=7", "--json"))
	swept := output(t, "tracekit", "sweep", "--beta=0.4", "--policy=mrs", "--seed=7", "--repeats=1", "--json")
	if got := wait.FindString(swept); got != want || want == "" {
		t.Errorf("the sweep has %s, and the replay %s", got, want)
	}
}

func TestAKilledSweepResumes(t *testing.T) {
	args := []string{"sweep", "--repeats=40", "--json"}
	dir := t.TempDir()
	want := output(t, "tracekit", args...)
	args = append(args, "--out", dir)
	command := exec.CommandContext(t.Context(), "tracekit", args...)
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	var pieces []string
	deadline := time.Now().Add(time.Minute)
	for len(pieces) == 0 && time.Now().Before(deadline) {
		time.Sleep(time.Millisecond)
		pieces, _ = filepath.Glob(filepath.Join(dir, "cell-*"))
	}
	_ = command.Process.Kill()
	t.Logf("with %d of 12 pieces: %v", len(pieces), command.Wait())
	if got := output(t, "tracekit", args...); got != want || len(pieces) == 0 {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

// startSlurm starts a one-node Slurm on loopback, until the test ends.
func startSlurm(t *testing.T) {
	t.Helper()
	start := testenv.Data(t, "slurm", "start.sh")
	stop := testenv.Data(t, "slurm", "stop.sh")
	testenv.Program(t, "slurmctld")
	if os.Geteuid() != 0 {
		testenv.Missing(t, "root, to start Slurm")
	}
	// The folder's path must be short, since Slurm's sockets lie in it.
	unique := strings.TrimPrefix(filepath.Base(filepath.Dir(t.TempDir())), t.Name())
	dir := filepath.Join("/tmp", "tk-slurm-"+unique)
	t.Cleanup(func() {
		command := exec.Command("bash", stop, dir) //nolint:noctx // the test's context has ended
		if out, err := command.CombinedOutput(); err != nil {
			t.Errorf("%v: %s", err, out)
		}
		os.RemoveAll(dir)
	})
	output(t, "bash", start, dir)
	t.Setenv("SLURM_CONF", filepath.Join(dir, "slurm.conf"))
}

func TestSweepOnSlurm(t *testing.T) {
	startSlurm(t)
	sample, err := os.ReadFile(filepath.Join("testdata", "sample.swf"))
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	const log, dir = `my "log's" $(touch x).swf`, "it's 100%a `out`"
	if err := os.WriteFile(log, sample, 0o600); err != nil {
		t.Fatal(err)
	}
	args := []string{
		"sweep", "--like", log, "--beta=0.5,0.7", "--policy=easy,mrs", "--stream=procs<=2:jd",
		"--repeats=15", "--seed=3", "--json",
	}
	want := output(t, "tracekit", args...)
	args = slices.Clip(append(args, "--out", dir, "--slurm", "--tasks=3"))

	// With one task cancelled while it is pending, the merge names what is missing.
	held := exec.CommandContext(t.Context(), "tracekit", append(args, "--", "--hold")...)
	stderr, err := held.StderrPipe()
	if err != nil || held.Start() != nil {
		t.Fatal("cannot start", err)
	}
	var notices string
	for lines := bufio.NewScanner(stderr); lines.Scan(); notices += lines.Text() {
		if m := regexp.MustCompile(`Slurm job (\d+), with 3 tasks`).FindStringSubmatch(lines.Text()); m != nil {
			output(t, "scancel", m[1]+"_1")
			output(t, "scontrol", "release", m[1]+"_0", m[1]+"_2")
		}
	}
	if err := held.Wait(); err == nil || !strings.Contains(notices, "lacks 3 of 8 pieces: cell 1 (β 0.5, ") {
		t.Fatalf("%v: %s", err, notices)
	}

	kept := filepath.Join(dir, "task-0.log")
	if err := os.Remove(kept); err != nil {
		t.Fatal(err)
	}
	if got := output(t, "tracekit", args...); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	if _, err := os.Stat(kept); err == nil {
		t.Error("a task that was done has run again")
	}
	if _, err := os.Stat("x"); err == nil {
		t.Error("a file's name was run as a command")
	}

	checkSiteSweepOnSlurm(t, log)
}

func checkSiteSweepOnSlurm(t *testing.T, log string) {
	if err := os.WriteFile("my site.toml", []byte("version = 1\nprocs = 192\n[scheduler.slurm]"), 0o600); err != nil {
		t.Fatal(err)
	}
	args := []string{
		"sweep", log, "--site=my site.toml", "--set=SchedulerParameters=[bf_window=60,defer],[bf_interval=300]",
		"--repeats=2", "--to=7d", "--json",
	}
	want := output(t, "tracekit", args...)
	if got := output(t, "tracekit", append(args, "--out=at-site", "--slurm")...); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestTheRepeatsAtASiteAreThePhasesOfReplay(t *testing.T) {
	args := []string{filepath.Join("testdata", "sample.swf"), "--site=auto", "--set=scheduler.interval=5m", "--json"}
	wait := regexp.MustCompile(`"mean_wait":\d+\.\d{3}`)
	want := wait.FindString(output(t, "tracekit", slices.Concat([]string{"replay", "--phases=3"}, args)...))
	got := wait.FindString(output(t, "tracekit", slices.Concat([]string{"sweep", "--repeats=3"}, args)...))
	if got != want || want == "" {
		t.Errorf("the sweep has %s, and the replay %s", got, want)
	}
}
