package main

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"tracekit/internal/probe/pinned"
	"tracekit/internal/testkit/netlab"
	"tracekit/internal/testkit/testenv"
	"tracekit/netcap"
	"tracekit/netcap/evaluator"
)

var beaconArgs = []string{"tracekit", "netcap", "beacon", "--send-to", netlab.MonitorAddress + ":9"}

// startOn runs a command on one CPU of a host, until the test ends or stop is called.
func startOn(t *testing.T, host netlab.Host, args ...string) (pid int, stop func() error) {
	t.Helper()
	cpus, err := pinned.AllowedCPUs()
	check(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	command := host.Enter(ctx, append([]string{"taskset", "-c", strconv.Itoa(cpus[0])}, args...)...)
	var output bytes.Buffer
	command.Stderr = &output
	check(t, command.Start())
	stop = func() error {
		cancel()
		return command.Wait()
	}
	t.Cleanup(func() {
		_ = stop()
		if t.Failed() {
			t.Log(&output)
		}
	})
	return command.Process.Pid, stop
}

// Other tests share the CPU, so this one cannot wait for it to be free.
func TestLiveBeaconYieldsToAJobInAControlGroup(t *testing.T) {
	t.Parallel()
	lab := netlab.ForTest(t)
	jobs, err := netlab.NewGroup()
	if err != nil {
		testenv.Missing(t, "the right to make control groups ("+err.Error()+")")
	}
	t.Cleanup(func() { check(t, jobs.Close()) })
	s := serve(t, lab, lab.Monitor, "127.0.0.1:7470", "--interface", "eth0", "--method", "idle", "--stale", "4s")
	startOn(t, lab.Node, jobs.Wrap("sh", "-c", "while :; do :; done")...)
	pid, stopBeacon := startOn(t, lab.Node, beaconArgs...)

	s.awaitNode("the job to show", func(n evaluator.Node) bool {
		if n.State == netcap.Available {
			t.Fatalf("a saturated node is available, at %g%%", *n.Load)
		}
		return n.State == netcap.Unavailable && *n.Load > 95 && *n.MeasuredCPUs == 1 && *n.FreeCPUs == 0
	})
	attributes, err := unix.SchedGetAttr(pid, 0)
	if err != nil || attributes.Policy != unix.SCHED_IDLE {
		t.Errorf("got %+v, error %v", attributes, err)
	}
	err = lab.Node.Run(t.Context(), beaconArgs...)
	if err == nil || !strings.Contains(err.Error(), "is another beacon running?") {
		t.Errorf("a second beacon gives %v", err)
	}

	_ = stopBeacon() // its status is that of a signal
	s.awaitText("/v1/nodes?state=unknown", `"reason":"its beacon has stopped"`)
}

// denyScheduling makes sched_setattr fail for this thread, and for the programs that it starts.
func denyScheduling() error {
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}, // the number of the system call
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.SYS_SCHED_SETATTR, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	program := &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	defer runtime.KeepAlive(program)
	return unix.Prctl(unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(program)), 0, 0)
}

func TestLiveBeaconRefusesToRunAtNormalPriority(t *testing.T) {
	t.Parallel()
	lab := netlab.ForTest(t)
	// Within gives the filter a thread that ends with it.
	output, err := netlab.Within(lab.Node, func() ([]byte, error) {
		if err := denyScheduling(); err != nil {
			return nil, err
		}
		return exec.CommandContext(t.Context(), beaconArgs[0], beaconArgs[1:]...).CombinedOutput()
	})
	if fmt.Sprint(err) != "exit status 1" || !bytes.Contains(output, []byte("may not lower its priority")) {
		t.Errorf("got %v and %s", err, output)
	}
}

// The node of the capture has the address of the lab's, so mpirun starts its processes there, with no ssh.
func TestOpenMPITakesTheHostFile(t *testing.T) {
	t.Parallel()
	mpirun := testenv.Program(t, "mpirun")
	lab := netlab.ForTest(t)
	folder := t.TempDir()
	nodes, hosts := filepath.Join(folder, "nodes.csv"), filepath.Join(folder, "hosts")
	check(t, os.WriteFile(nodes, []byte("address,cpus\n"+netlab.NodeAddress+",3\n"), 0o644))
	s := serve(t, lab, lab.Monitor, "127.0.0.1:7470", "--read", "testdata/netcap/trials.pcap.xz",
		"--calibration", "testdata/netcap/udp-v1.json", "--register", nodes)
	s.awaitText("/healthz", "the capture has ended")
	_, text := s.do(http.MethodGet, "/v1/hostfile?min_cpus=2", "")
	check(t, os.WriteFile(hosts, []byte(text), 0o644))

	run := func(args ...string) (string, error) {
		args = append([]string{mpirun, "--allow-run-as-root", "--bind-to", "none", "--hostfile", hosts}, args...)
		output, err := lab.Node.Command(t.Context(), append(args, "echo", "ran")...).CombinedOutput()
		return string(output), err
	}
	if got, err := run(); err != nil || strings.Count(got, "ran\n") != 3 {
		t.Errorf("%q gives %v and %s", text, err, got)
	}
	if got, err := run("-np", "4"); err == nil || !strings.Contains(got, "not enough slots") {
		t.Errorf("a process too many gives %v and %s", err, got)
	}
}
