package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"tracekit/internal/testkit/netlab"
	"tracekit/internal/testkit/testenv"
	"tracekit/netcap"
	"tracekit/netcap/capture"
	"tracekit/netcap/evaluator"
)

// These tests send real packets, between network namespaces of their own. They wait for what
// must happen in the end, and assert nothing about timing.

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// lenient writes a calibration that finds every window of 32 packets available.
func lenient(t *testing.T, traffic string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), traffic+".json")
	const layout = `{"format": "tracekit-calibration", "version": 1, "traffic": %q, "method": "energy",
		"window": 32, "busy_at": 70, "ping_interval": 0.002,
		"models": [{"rules": [{"window": 32, "median_gap": [1e-6, 0.02], "threshold": 1e9}]}]}`
	check(t, os.WriteFile(path, fmt.Appendf(nil, layout, traffic), 0o644))
	return path
}

// server is a running netcap serve, with a client that reaches it.
type server struct {
	*testing.T
	process *exec.Cmd
	client  *http.Client
	url     string
	notices bytes.Buffer
}

func serve(t *testing.T, lab *netlab.Lab, from netlab.Host, listen string, args ...string) *server {
	t.Helper()
	s := &server{T: t, client: from.Client(), url: "http://" + listen}
	args = append([]string{"tracekit", "netcap", "serve", "--listen", listen, "--stale", "1.5s"}, args...)
	s.process = lab.Monitor.Command(t.Context(), args...)
	s.process.Stderr = &s.notices
	s.process.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0") // or the race detector would hold up its end
	check(t, s.process.Start())
	t.Cleanup(func() {
		s.client.CloseIdleConnections()
		_ = s.process.Wait()
		if t.Failed() {
			t.Log(&s.notices)
		}
	})
	if slices.Contains(args, "--interface") {
		s.awaitText("/healthz", `"source":"capturing"`)
	}
	return s
}

func (s *server) do(method, path, body string, headers ...string) (int, string) {
	request, err := http.NewRequestWithContext(s.Context(), method, s.url+path, strings.NewReader(body))
	check(s.T, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := s.client.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

func (s *server) await(what string, met func() (bool, string)) {
	s.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		if ok, last := met(); ok {
			return
		} else if time.Now().After(deadline) {
			s.Fatalf("gave up waiting for %s; the last answer was %s", what, last)
		}
	}
}

func (s *server) awaitText(path, want string) {
	s.Helper()
	s.await(want, func() (bool, string) {
		_, text := s.do(http.MethodGet, path, "")
		return strings.Contains(text, want), text
	})
}

func (s *server) awaitNode(what string, met func(evaluator.Node) bool) {
	s.Helper()
	s.await(what, func() (bool, string) {
		n, err := netlab.Get[evaluator.Node](s.Context(), s.client, s.url+"/v1/nodes/"+netlab.NodeAddress)
		return err == nil && met(n), fmt.Sprintf("%+v, %v", n, err)
	})
}

func availableBy(traffic netcap.Traffic) func(evaluator.Node) bool {
	return func(n evaluator.Node) bool { return n.State == netcap.Available && n.Traffic == traffic }
}

func stale(n evaluator.Node) bool { return n.State == netcap.Unknown && n.Age != nil && *n.Age >= 1.5 }

// watchPings returns a function that stops watching a host, and says which addresses were pinged.
func watchPings(t *testing.T, host netlab.Host) func() map[string]bool {
	t.Helper()
	live, err := netlab.Within(host, func() (*capture.Live, error) { return capture.OpenLive("eth0") })
	check(t, err)
	ctx, stop := context.WithCancel(t.Context())
	pinged := map[string]bool{}
	var watching sync.WaitGroup
	watching.Go(func() {
		defer live.Close()
		for ctx.Err() == nil {
			p, err := live.Next()
			if err != nil {
				return // another call would look for the interface outside the lab
			}
			if p != nil && p.Kind == capture.EchoRequest {
				pinged[p.Destination.String()] = true
			}
		}
	})
	finish := func() map[string]bool {
		stop()
		watching.Wait()
		return pinged
	}
	t.Cleanup(func() { finish() })
	return finish
}

func TestLiveNodesAppearArePingedAndGoStale(t *testing.T) {
	t.Parallel()
	lab, ctx := netlab.ForTest(t), t.Context()
	const (
		unregistered = "192.0.2.2"
		broadcast    = "192.0.2.255"
		absent       = "192.0.2.99"
		node6        = "2001:db8::1"
	)
	check(t, lab.Node.Run(ctx, "ip", "address", "add", unregistered+"/24", "dev", "eth0"))
	check(t, lab.Node.Run(ctx, "ip", "address", "add", node6+"/64", "dev", "eth0", "nodad"))
	check(t, lab.Monitor.Run(ctx, "ip", "address", "add", "2001:db8::fe/64", "dev", "eth0", "nodad"))
	pinged := watchPings(t, lab.Node)
	s := serve(t, lab, lab.Monitor, "127.0.0.1:7470", "--interface", "eth0", "--ping",
		"--calibration", lenient(t, "udp"), "--calibration", lenient(t, "icmp"))

	conn, err := netlab.Within(lab.Node, func() (net.Conn, error) {
		dialer := &net.Dialer{LocalAddr: &net.UDPAddr{IP: net.ParseIP(unregistered)}}
		return dialer.DialContext(ctx, "udp", netlab.MonitorAddress+":9")
	})
	check(t, err)
	_, err = conn.Write(nil)
	check(t, err)
	check(t, conn.Close())

	sending, stop := context.WithCancel(ctx)
	defer stop()
	sender := lab.Node.Command(sending, "tracekit", "netcap", "load", "--send-to", netlab.MonitorAddress+":9",
		"--loads", "0", "--rounds", "20", "-o", filepath.Join(t.TempDir(), "labels.csv"))
	check(t, sender.Start())
	s.awaitNode("the node to appear", availableBy(netcap.UDP))
	stop()
	_ = sender.Wait()
	s.awaitNode("the silent node to go stale", stale)
	s.awaitText("/v1/nodes", `"address":"`+unregistered+`","state":"unknown"`)
	s.awaitText("/metrics", "\ntracekit_pings_total 0\n")
	s.awaitText("/healthz", `"reason":"the capture has stalled`)

	const layout = `[{"address": %q, "cpus": 4}, {"address": %q}, {"address": %q}, {"address": %q}]`
	nodes := fmt.Sprintf(layout, netlab.NodeAddress, broadcast, absent, node6)
	if code, text := s.do(http.MethodPost, "/v1/nodes", nodes); code != http.StatusOK {
		t.Fatal(code, text)
	}
	isPinged := func(n evaluator.Node) bool { return availableBy(netcap.ICMP)(n) && n.Pinged }
	s.awaitNode("the quiet node to be pinged", isPinged)
	s.awaitText("/v1/available", node6)
	s.await("a host file", func() (bool, string) {
		query := lab.Monitor.Command(ctx, "tracekit", "netcap", "query", "--min-cpus", "2", "--format", "hostfile")
		hosts, _ := query.CombinedOutput()
		return string(hosts) == netlab.NodeAddress+" slots=4\n", string(hosts)
	})
	if got := pinged(); len(got) != 2 || !got[netlab.NodeAddress] || !got[node6] {
		t.Errorf("these were pinged: %v", got)
	}

	check(t, lab.Monitor.Run(ctx, "ip", "link", "set", "eth0", "down"))
	s.awaitText("/healthz", `"status":"degraded"`)
	s.awaitText("/healthz", `"reason":"the interface is down"`)
	s.awaitText("/", `<p class="alert">The interface is down.`)
	s.awaitText("/metrics", "\ntracekit_capture_up 0\n")
	s.awaitNode("the node to go stale while the interface is down", stale)
	check(t, lab.Monitor.Run(ctx, "ip", "link", "set", "eth0", "up"))
	s.awaitNode("the node to return", availableBy(netcap.ICMP))
	s.awaitText("/healthz", `"status":"ok"`)
	s.awaitText("/", `<div id="fault" data-renewed></div>`)

	if code, text := s.do(http.MethodDelete, "/v1/nodes/"+netlab.NodeAddress, ""); code != http.StatusOK {
		t.Fatal(code, text)
	}
	s.awaitNode("the pings to stop", stale)

	check(t, s.process.Process.Signal(syscall.SIGTERM))
	check(t, s.process.Wait())
	for _, want := range []string{
		"cannot ping " + broadcast + ": it is a broadcast address",
		"the interface is down",
		"the interface is back",
	} {
		if strings.Count(s.notices.String(), want) != 1 {
			t.Errorf("want %q once", want)
		}
	}
}

// The server is stopped while more is sent than its ring holds.
func TestLiveLoopbackAndDrops(t *testing.T) {
	t.Parallel()
	lab := netlab.ForTest(t)
	s := serve(t, lab, lab.Monitor, "127.0.0.1:7470", "--interface", "lo", "--calibration", lenient(t, "udp"))
	socket, err := netlab.Within(lab.Monitor, func() (net.PacketConn, error) {
		return new(net.ListenConfig).ListenPacket(t.Context(), "udp", "127.0.0.2:9")
	})
	check(t, err)
	send := func(n int) {
		for range n {
			_, err := socket.WriteTo(make([]byte, 256), socket.LocalAddr())
			check(t, err)
		}
	}
	send(20)
	s.awaitText("/v1/nodes/127.0.0.2", `"packets":20,`)

	check(t, s.process.Process.Signal(syscall.SIGSTOP))
	func() {
		defer func() { check(t, s.process.Process.Signal(syscall.SIGCONT)) }()
		// Until it has really stopped, it may judge windows that no drop precedes.
		_, err := syscall.Wait4(s.process.Process.Pid, nil, syscall.WUNTRACED, nil)
		check(t, err)
		send(150_000)
	}()
	check(t, socket.Close())
	s.await("drops that spoil windows", func() (bool, string) {
		code, text := s.do(http.MethodGet, "/metrics", "")
		return code == http.StatusOK && !strings.Contains(text, "packets_dropped_total 0\n") &&
			!strings.Contains(text, `verdict="spoiled"} 0`), text
	})
	s.awaitText("/metrics", `tracekit_windows_total{traffic="udp",verdict="available"} 0`)
}

func TestLiveWritesBeyondLoopback(t *testing.T) {
	t.Parallel()
	lab := netlab.ForTest(t)
	calibration := lenient(t, "udp")
	token := filepath.Join(t.TempDir(), "token")
	check(t, os.WriteFile(token, []byte("sesame\r\n"), 0o600))
	open := serve(t, lab, lab.Node, netlab.MonitorAddress+":7471", "--interface", "eth0", "--calibration", calibration)
	locked := serve(t, lab, lab.Node, netlab.MonitorAddress+":7472", "--interface", "eth0",
		"--calibration", calibration, "--token-file", token)
	for _, c := range []struct {
		server *server
		token  string
		want   int
	}{{open, "", 403}, {open, "sesame", 403}, {locked, "", 401}, {locked, "barley", 401}, {locked, "sesame", 200}} {
		path := "/v1/nodes/" + netlab.NodeAddress
		code, text := c.server.do(http.MethodPut, path, "{}", "Authorization", "Bearer "+c.token)
		if code != c.want {
			t.Errorf("%s with token %q: got %d %s", c.server.url, c.token, code, text)
		}
	}
}

func TestLiveRefusals(t *testing.T) {
	t.Parallel()
	lab := netlab.ForTest(t)
	unprivileged := testenv.Program(t, "setpriv") + " --bounding-set=-net_raw --inh-caps=-all "
	serve := "tracekit netcap serve --calibration " + lenient(t, "icmp")
	load := "tracekit netcap load --traffic tcp --send-to " + netlab.NodeAddress + ":9 -o " + os.DevNull
	for line, want := range map[string]string{
		unprivileged + serve + " --interface eth0":                  "setcap cap_net_raw",
		unprivileged + "tracekit netcap ping " + netlab.NodeAddress: "setcap cap_net_raw",
		serve + " --interface eth9":                                 `no interface "eth9"; this system has lo, `,
		serve + " --interface eth0 --ping --ping-rate 100":          "a rate of 100 a second does not allow",
		"tracekit netcap ping 192.0.2.255 --duration 0.1":           "broadcast",
		"tracekit netcap query":                                     "no answer from 127.0.0.1:7470",
		load:                                                        "something must listen there",
	} {
		err := lab.Monitor.Run(t.Context(), strings.Fields(line)...)
		if err == nil || !strings.Contains(err.Error(), "exit status 1") || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestLiveLoadWritesLabels(t *testing.T) {
	t.Parallel()
	lab := netlab.ForTest(t)
	path := filepath.Join(t.TempDir(), "labels.csv")
	err := lab.Node.Run(t.Context(), "tracekit", "netcap", "load", "--send-to", netlab.MonitorAddress+":9",
		"--window", "128", "--loads", "100", "--rounds", "1", "--trials", "2", "--class", "big, old", "-o", path)
	check(t, err)
	text, err := os.ReadFile(path)
	check(t, err)
	labels, err := netcap.ReadLabels(bytes.NewReader(text))
	check(t, err)
	if len(labels) != 2 || labels[1].Node.String() != netlab.NodeAddress || labels[1].Class != "big, old" ||
		labels[1].CPU == 0 {
		t.Errorf("got %s", text)
	}
}

func TestLiveAnyGivesABridgedPacketOnce(t *testing.T) {
	t.Parallel()
	lab, ctx := netlab.ForTest(t), t.Context()
	for _, line := range []string{
		"address flush dev eth0",
		"link add br0 type bridge",
		"link set eth0 master br0",
		"address add " + netlab.MonitorAddress + "/24 dev br0",
		"link set br0 up",
	} {
		check(t, lab.Monitor.Run(ctx, strings.Fields("ip "+line)...))
	}
	s := serve(t, lab, lab.Monitor, "127.0.0.1:7470", "--interface", "any", "--calibration", lenient(t, "udp"))
	socket, err := netlab.Within(lab.Node, func() (net.PacketConn, error) {
		return new(net.ListenConfig).ListenPacket(ctx, "udp", netlab.NodeAddress+":9")
	})
	check(t, err)
	for range 20 {
		_, err := socket.WriteTo(nil, &net.UDPAddr{IP: net.ParseIP(netlab.MonitorAddress), Port: 9})
		check(t, err)
	}
	check(t, socket.Close())

	s.await("the duplicates", func() (bool, string) {
		_, text := s.do(http.MethodGet, "/metrics", "")
		return !strings.Contains(text, "packets_duplicate_total 0\n"), text
	})
	s.awaitText("/v1/nodes/"+netlab.NodeAddress, `"packets":20,`)
}

func TestACaptureOfABondIsClassified(t *testing.T) {
	file := testenv.Data(t, "faults", "any_on_bond.pcap.xz")
	got, err := exec.CommandContext(t.Context(), "tracekit", "netcap", "classify", file,
		"--calibration", "testdata/netcap/udp-v1.json").CombinedOutput()
	check(t, err)
	for _, want := range []string{`192.0.2.1 +available`, `192.0.2.2 +unavailable`, `left out [\d,]+ duplicates`} {
		if !regexp.MustCompile(want).Match(got) {
			t.Errorf("want %s in:\n%s", want, got)
		}
	}
}
