package main

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"tracekit/internal/testkit/testenv"
)

// writers has a command for each output flag. OUT stands for the output without its extension.
// The inputs are missing, so a command that began its work would fail for another reason.
var writers = []string{
	"convert none OUT.csv",
	"generate --like none -o OUT.swf",
	"report none -o OUT.html",
	"fit none --plot OUT.pdf",
	"replay none --schedule OUT.csv",
	"replay none --plot OUT.pdf",
	"plot cdf none -o OUT.pdf",
	"plot daily none -o OUT.pdf",
	"plot waits none -o OUT.pdf",
	"plot waits none -o fine.pdf --data OUT.csv",
	"hierarchy --plot OUT.pdf",
	"sweep none --plot OUT.pdf",
	"sweep none --out OUT",
	"netcap calibrate none --labels none -o OUT.json",
	"netcap calibrate none --labels none -o fine.json --plot OUT.pdf",
	"netcap classify none --calibration none --plot OUT.pdf",
	"netcap evaluate none --labels none --calibration none --plot OUT.pdf",
	"netcap load --traffic icmp --node 127.0.0.1 -o OUT.csv",
	"netcap serve --read none --calibration none --listen 0 --registry OUT.json",
}

// expectRefusals runs each command after the words of prefix, with its output at out.
func expectRefusals(t *testing.T, commands, prefix []string, out, cause string) {
	t.Helper()
	for _, line := range commands {
		args := slices.Concat(prefix, []string{"tracekit"}, strings.Fields(strings.ReplaceAll(line, "OUT", out)))
		got, err := exec.CommandContext(t.Context(), args[0], args[1:]...).CombinedOutput()
		text := string(got)
		if err == nil || !strings.HasPrefix(text, "tracekit: cannot write "+out) || !strings.Contains(text, cause) {
			t.Errorf("%s: got %v: %s", line, err, got)
		}
	}
}

func TestOutputsAreCheckedBeforeTheWork(t *testing.T) {
	t.Chdir(t.TempDir())
	isFolder := func(line string) bool { return strings.Contains(line, "--out ") }
	fileWriters := slices.DeleteFunc(slices.Clone(writers), isFolder)

	t.Run("a missing folder", func(t *testing.T) {
		expectRefusals(t, fileWriters, nil, "missing/x", "no such file")
	})
	t.Run("a folder in its place", func(t *testing.T) {
		for _, extension := range []string{"csv", "swf", "html", "pdf", "json"} {
			check(t, os.Mkdir("folder."+extension, 0o755))
		}
		expectRefusals(t, fileWriters, nil, "folder", "is a directory")
	})
	t.Run("a file in its folder's place", func(t *testing.T) {
		check(t, os.WriteFile("file", nil, 0o644))
		expectRefusals(t, writers, nil, "file/x", "not a directory")
	})
	t.Run("no permission", func(t *testing.T) {
		check(t, os.Mkdir("closed", 0o555))
		var prefix []string
		if os.Geteuid() == 0 {
			prefix = []string{testenv.Program(t, "setpriv"), "--bounding-set=-dac_override", "--inh-caps=-all"}
		}
		expectRefusals(t, writers, prefix, "closed/x", "permission denied")
	})
	t.Run("a read-only file system", func(t *testing.T) {
		check(t, os.Mkdir("mounted", 0o755))
		// The mount is in a namespace of the command's own, and ends with it.
		prefix := []string{"--mount", "sh", "-c", `mount -t tmpfs -o ro none mounted && exec "$@"`, "sh"}
		unshare := testenv.Program(t, "unshare")
		if exec.CommandContext(t.Context(), unshare, append(prefix, "true")...).Run() != nil {
			testenv.Missing(t, "the right to make mount namespaces")
		}
		expectRefusals(t, writers, append([]string{unshare}, prefix...), "mounted/x", "read-only file system")
	})
	if left := temporaryFiles("."); len(left) > 0 {
		t.Errorf("the checks left %v", left)
	}
}

func temporaryFiles(dir string) []string {
	files, _ := filepath.Glob(filepath.Join(dir, ".tracekit-*"))
	return files
}

func await(t *testing.T, what string, met func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !met(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// startStuckWrite starts a command that has half written a figure in dir, and cannot notice a
// signal: it waits for a reader of the pipe that its points go to.
func startStuckWrite(t *testing.T, prefix ...string) (command *exec.Cmd, dir string) {
	t.Helper()
	dir = t.TempDir()
	pipe := filepath.Join(dir, "points.csv")
	check(t, syscall.Mkfifo(pipe, 0o600))
	args := slices.Concat(prefix, []string{"tracekit", "plot", "cdf", "testdata/ten-jobs.swf", "--models", "none",
		"-o", filepath.Join(dir, "cdf.svg"), "--data", pipe})
	command = exec.CommandContext(t.Context(), args[0], args[1:]...)
	check(t, command.Start())

	// The file of the early check comes and goes, and that of the figure stays.
	var before []string
	await(t, "the temporary file", func() bool {
		time.Sleep(50 * time.Millisecond)
		now := temporaryFiles(dir)
		stays := len(now) > 0 && slices.Equal(now, before)
		before = now
		return stays
	})
	return command, dir
}

func TestSignalsLeaveNoTemporaryFile(t *testing.T) {
	for signal, status := range map[syscall.Signal]int{syscall.SIGHUP: 129, syscall.SIGINT: 130, syscall.SIGTERM: 130} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			command, dir := startStuckWrite(t, "env", "--default-signal=HUP") // the tests may run under nohup
			check(t, command.Process.Signal(signal))
			time.Sleep(50 * time.Millisecond)
			_ = command.Process.Signal(signal) // an impatient user; the process may have ended
			_ = command.Wait()

			files, err := os.ReadDir(dir)
			check(t, err)
			if got := command.ProcessState.ExitCode(); got != status || len(files) != 1 {
				t.Errorf("status %d, want %d; the folder holds %v, want only the pipe", got, status, files)
			}
		})
	}
}

func TestNohupProtectsARun(t *testing.T) {
	command, dir := startStuckWrite(t, testenv.Program(t, "nohup"))
	check(t, command.Process.Signal(syscall.SIGHUP))
	time.Sleep(50 * time.Millisecond)

	pipe, err := os.OpenFile(filepath.Join(dir, "points.csv"), os.O_RDWR, 0) // this does not wait for a writer
	check(t, err)
	defer pipe.Close()
	check(t, command.Wait())
	_, err = os.Stat(filepath.Join(dir, "cdf.svg"))
	check(t, err)
}

func TestAClosedPipeLeavesNoTemporaryFile(t *testing.T) {
	dir := t.TempDir()
	in, out, err := os.Pipe()
	check(t, err)
	defer out.Close()
	check(t, in.Close())

	command := exec.CommandContext(t.Context(), "tracekit", "plot", "cdf", "testdata/ten-jobs.swf",
		"--models", "none", "-o", filepath.Join(dir, "cdf.svg"), "--data", "-")
	command.Stdout = out
	if err := command.Run(); err == nil || len(temporaryFiles(dir)) > 0 {
		t.Errorf("got %v, and %v", err, temporaryFiles(dir))
	}
}

func kill(command *exec.Cmd) {
	_ = command.Process.Kill()
	_ = command.Wait()
}

func TestOneServerHasARegistry(t *testing.T) {
	dir := t.TempDir()
	registry, link := filepath.Join(dir, "nodes.json"), filepath.Join(dir, "link.json")
	check(t, os.Symlink(registry, link))
	start := func(registry string) (command *exec.Cmd, firstNotice string) {
		command = exec.CommandContext(t.Context(), "tracekit", "netcap", "serve", "--read", "-", "--listen", "0",
			"--calibration", lenient(t, "udp"), "--registry", registry)
		_, err := command.StdinPipe()
		check(t, err)
		stderr, err := command.StderrPipe()
		check(t, err)
		check(t, command.Start())
		t.Cleanup(func() { kill(command) })
		for lines := bufio.NewScanner(stderr); lines.Scan(); {
			firstNotice = lines.Text()
			if !strings.Contains(firstNotice, "udp.json") {
				break
			}
		}
		return command, firstNotice
	}

	const serving = "http://127.0.0.1"
	first, notice := start(registry)
	if !strings.Contains(notice, serving) {
		t.Fatalf("the first server says %q", notice)
	}
	for _, path := range []string{registry, link} {
		if _, notice := start(path); !strings.Contains(notice, "in use by another netcap serve") {
			t.Errorf("a second server on %s says %q", path, notice)
		}
	}
	kill(first)
	if _, notice := start(registry); !strings.Contains(notice, serving) {
		t.Errorf("after a kill, the next server says %q", notice)
	}
}

func TestOneSweepHasAShard(t *testing.T) {
	dir := t.TempDir()
	sweep := func(shard string) *exec.Cmd {
		return exec.CommandContext(t.Context(), "tracekit", "sweep", "--jobs=300", "--repeats=20000",
			"--out", dir, "--shard", shard)
	}
	first := sweep("0/2")
	check(t, first.Start())
	defer kill(first)
	await(t, "a piece", func() bool {
		pieces, _ := filepath.Glob(filepath.Join(dir, "cell-*"))
		return len(pieces) > 0
	})
	check(t, first.Process.Signal(syscall.SIGSTOP))

	// Each of these shards has one piece, and only the even one is also in 0/2.
	const even, odd = "5998/6000", "5999/6000"
	if got, err := sweep(even).CombinedOutput(); err == nil || !strings.Contains(string(got), "in use by another") {
		t.Errorf("got %v: %s", err, got)
	}
	check(t, sweep(odd).Run())
	kill(first)
	check(t, sweep(even).Run())
}
