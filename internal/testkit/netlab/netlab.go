//go:build linux

// Package netlab builds a small network out of Linux network namespaces, for tests and
// measurements. It needs root and iproute2. No packet can leave it.
package netlab

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// Host is a namespace, by its name.
type Host string

// Lab is a monitor and a node, joined by a virtual cable whose ends are both eth0.
type Lab struct{ Monitor, Node Host }

// The addresses of the two.
const (
	MonitorAddress = "192.0.2.254"
	NodeAddress    = "192.0.2.1"
)

// New builds a lab, which must be closed.
func New(ctx context.Context) (*Lab, error) {
	id := "tracekit-" + strings.ToLower(rand.Text()[:8])
	l := &Lab{Monitor: Host(id + "-monitor"), Node: Host(id + "-node")}
	for _, line := range []string{
		"netns add MONITOR",
		"netns add NODE",
		"-n MONITOR link add eth0 type veth peer name eth0 netns NODE",
		"-n MONITOR address add " + MonitorAddress + "/24 dev eth0",
		"-n NODE address add " + NodeAddress + "/24 dev eth0",
		"-n MONITOR link set lo up",
		"-n MONITOR link set eth0 up",
		"-n NODE link set lo up",
		"-n NODE link set eth0 up",
	} {
		line = strings.NewReplacer("MONITOR", string(l.Monitor), "NODE", string(l.Node)).Replace(line)
		if err := run(exec.CommandContext(ctx, "ip", strings.Fields(line)...)); err != nil {
			_ = l.Close() // the first error says more
			return nil, err
		}
	}
	return l, nil
}

func run(command *exec.Cmd) error {
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", command, err, output)
	}
	return nil
}

// Close deletes the namespaces.
func (l *Lab) Close() (err error) {
	for _, h := range []Host{l.Monitor, l.Node} {
		err = errors.Join(err, run(exec.CommandContext(context.Background(), "ip", "netns", "delete", string(h))))
	}
	return err
}

// Command returns a command that runs on the host, and gets SIGTERM when ctx is done.
func (h Host) Command(ctx context.Context, args ...string) *exec.Cmd {
	return terminable(exec.CommandContext(ctx, "ip", append([]string{"netns", "exec", string(h)}, args...)...))
}

// Enter is like Command, but keeps the machine's /sys, and so its control groups.
func (h Host) Enter(ctx context.Context, args ...string) *exec.Cmd {
	return terminable(exec.CommandContext(ctx, "nsenter", append([]string{"--net=" + h.path()}, args...)...))
}

func (h Host) path() string { return "/run/netns/" + string(h) }

func terminable(command *exec.Cmd) *exec.Cmd {
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	return command
}

// Run runs a command on the host. An error has its output.
func (h Host) Run(ctx context.Context, args ...string) error { return run(h.Command(ctx, args...)) }

// Within calls open on the host. A socket that it makes stays there.
func Within[T any](h Host, open func() (T, error)) (v T, err error) {
	namespace, err := os.Open(h.path())
	if err != nil {
		return v, err
	}
	defer namespace.Close()
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread() // never unlocked, so the thread ends with the goroutine and is not reused
		err = unix.Setns(int(namespace.Fd()), unix.CLONE_NEWNET)
		if err == nil {
			v, err = open()
		}
	}()
	<-done
	return v, err
}

// Client returns an HTTP client on the host, for URLs with an IP address.
func (h Host) Client() *http.Client {
	dial := func(ctx context.Context, network, address string) (net.Conn, error) {
		return Within(h, func() (net.Conn, error) { return new(net.Dialer).DialContext(ctx, network, address) })
	}
	return &http.Client{Transport: &http.Transport{DialContext: dial}}
}

// Get decodes the JSON at a URL.
func Get[T any](ctx context.Context, client *http.Client, url string) (v T, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return v, err
	}
	response, err := client.Do(request)
	if err != nil {
		return v, err
	}
	defer response.Body.Close()
	err = json.NewDecoder(response.Body).Decode(&v)
	return v, err
}
