package evaluator

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"tracekit/internal/testkit/capgen"
	"tracekit/internal/testkit/testenv"
	"tracekit/netcap/capture"
)

var loopback = &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}

func call(h http.Handler, method, target, body string, headers ...string) (int, string) {
	url := "http://localhost:7470" + target
	r := httptest.NewRequestWithContext(context.Background(), method, url, strings.NewReader(body))
	w := httptest.NewRecorder()
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
		if headers[i] == "Host" {
			r.Host = headers[i+1]
		}
	}
	h.ServeHTTP(w, r)
	return w.Code, w.Body.String()
}

const markup = `<img src=x onerror="document.title='ran'"><script>document.title='ran'</script>\`

// cluster has three available nodes, the first less surely so and the third not registered, and a busy one.
func cluster(t *testing.T) *Table {
	t.Helper()
	table := newTable(
		t,
		Options{},
		Facts{
			Address:  address("10.0.0.1"),
			Name:     markup,
			CPUs:     8,
			MHz:      3000,
			MemoryGB: 64,
			DiskGB:   500,
			System:   "Linux",
			Class:    "xeon",
		},
		Facts{
			Address:  address("10.0.0.2"),
			Name:     "n02",
			CPUs:     32,
			MHz:      2000,
			MemoryGB: 256,
			DiskGB:   100,
			System:   "FreeBSD",
			Class:    "epyc",
		},
		Facts{Address: address("10.0.0.4"), CPUs: 64},
	)
	feed(t, table, nodeAt(1).Send(capture.UDP, size, 25), nodeAt(2).Send(capture.UDP, size, 10),
		nodeAt(3).Send(capture.UDP, size, 20), nodeAt(4).Send(capture.UDP, size, 100),
		nodeAt(5).Send(capture.UDP, 1, 10))
	return table
}

func TestFilters(t *testing.T) {
	h := cluster(t).handler(loopback, "")
	for target, want := range map[string]string{
		"/v1/nodes": "1 available; 2 available; 3 available; 4 unavailable; " +
			"5 unknown too few packets for a window",
		"/v1/nodes?state=unavailable":               "4 unavailable",
		"/v1/nodes?min_cpus=32":                     "2 available; 4 unavailable",
		"/v1/available?min_cpus=8":                  "2 available; 1 available",
		"/v1/available?min-cpus=8&count=1":          "2 available",
		"/v1/available?min_mhz=2500":                "1 available",
		"/v1/available?min_memory_gb=64.5":          "2 available",
		"/v1/available?min_disk_gb=500&class=xeon":  "1 available",
		"/v1/available?system=freebsd&count=999999": "2 available",
		"/v1/available?min_cpus=64":                 "",
	} {
		var got struct{ Nodes []Node }
		code, body := call(h, http.MethodGet, target, "")
		if err := json.Unmarshal([]byte(body), &got); err != nil || code != http.StatusOK || got.Nodes == nil ||
			summary(got.Nodes) != want {
			t.Errorf("%s: got %d %s", target, code, body)
		}
	}
}

func TestRequests(t *testing.T) {
	h := cluster(t).handler(loopback, "")
	for _, c := range []struct {
		request, body string
		code          int
		answer        string
	}{
		{"GET /healthz", "", 200, `"status":"degraded","time":"2024-03-13T09:00:00.`},
		{"GET /healthz", "", 200, `"stalled":false,"reason":"the capture has ended"`},
		{"GET /metrics", "", 200, "tracekit_capture_ended 1"},
		{"GET /", "", 200, `<p class="alert">The capture has ended.`},
		{"GET /v1/hostfile?min_cpus=8", "", 200, "10.0.0.2 slots=32\n10.0.0.1 slots=8\n"},
		{"GET /v1/hostfile?min_cpus=64", "", 404, "no such node is available"},
		{"GET /v1/hostfile?cpus=8", "", 400, "unknown parameter"},
		{"GET /metrics", "", 200, `tracekit_nodes{state="available"} 3`},
		{"GET /metrics", "", 200, `tracekit_packets_total 1025`},
		{"GET /metrics", "", 200,
			`name="<img src=x onerror=\"document.title='ran'\"><script>document.title='ran'</script>\\"} 1`},
		{"GET /", "", 200, "&lt;img src=x"},
		{"GET /v2", "", 404, ""},
		{"GET /v1/available?min_cpu=4", "", 400, "unknown parameter"},
		{"GET /v1/available?min_cpus=NaN", "", 400, "must be a number"},
		{"GET /v1/available?count=0", "", 400, "whole number"},
		{"GET /v1/available?class=a&class=b", "", 400, "more than once"},
		{"GET /v1/nodes?state=busy", "", 400, "state must be"},
		{"GET /v1/nodes?%zz", "", 400, "escape"},
		{"GET /v1/nodes/n01", "", 400, "not an IP address"},
		{"POST /v1/available", "", 405, ""},

		{"GET /v1/nodes/2001:db8::7", "", 404, "not in the table"},
		{"PUT /v1/nodes/2001:db8::7", `{"cpus": 2}`, 200, `"registered":4`},
		{"GET /v1/nodes/2001:DB8::7", "", 200,
			`{"address":"2001:db8::7","cpus":2,"state":"unknown","confidence":null,"age":null,`},
		{"POST /v1/nodes", `{"address": "10.0.0.3", "cpus": 128}`, 200, `"registered":5`},
		{"GET /v1/available?min_cpus=128", "", 200, `"10.0.0.3"`},
		{"POST /v1/nodes", ` [{"address": "10.0.0.8"}, {"address": "10.0.0.9"}]`, 200, `"registered":7`},
		{"DELETE /v1/nodes/2001:db8::7", "", 200, `"registered":6`},
		{"DELETE /v1/nodes/2001:db8::7", "", 404, "no such node"},
		{"GET /v1/nodes/2001:db8::7", "", 404, ""},

		{"POST /v1/nodes", "", 400, "not JSON"},
		{"POST /v1/nodes", `{"address": "10.0.0.3"} x`, 400, "not JSON"},
		{"POST /v1/nodes", `null`, 400, "no address"},
		{"POST /v1/nodes", `[7]`, 400, "a node is an object"},
		{"POST /v1/nodes", `{"address": "10.0.0.3", "cpus": "many"}`, 400, "cpus cannot be a JSON string"},
		{"POST /v1/nodes", `{"address": "10.0.0.3", "cores": 1}`, 400, "unknown field"},
		{"POST /v1/nodes", `{"address": "10.0.0.3", "name": "a\nb"}`, 400, "one line"},
		{"POST /v1/nodes", `{"address": "ff02::1"}`, 400, "not the address of one node"},
		{"PUT /v1/nodes/10.0.0.1", `{"address": "10.0.0.2"}`, 400, "10.0.0.1 alone"},
		{"PUT /v1/nodes/10.0.0.1", `[]`, 400, "10.0.0.1 alone"},
		{"POST /v1/nodes", "[" + strings.Repeat("0,", maxBody/4) + "0]", 400, "a node is an object"},
		{"POST /v1/nodes", "[" + strings.Repeat("{},", maxBody/4) + "{}]", 400, "at most 10,000"},
		{"POST /v1/nodes", "[" + strings.Repeat("null,", maxBody/8) + "null]", 400, "at most 10,000"},
		{"POST /v1/nodes", strings.Repeat(" ", maxBody+1), 413, "over 1 MiB"},
		{"GET /v1/nodes/10.0.0.3", "", 200, `"cpus":128`},

		{"PUT /v1/nodes/10.0.0.3", `{"cpus": 32.0}`, 200, `"registered":6`},
		{"PUT /v1/nodes/10.0.0.3", `{"cpus": 32.5}`, 400, "whole number"},
		{"PUT /v1/nodes/10.0.0.3", `{"cpus": 1e30}`, 400, "at most"},
		{"PUT /v1/nodes/10.0.0.3", `{"mhz": "fast"}`, 400, `"mhz cannot be a JSON string`},
		{"GET /v1/nodes/10.0.0.3", "", 200, `"cpus":32,`},
	} {
		method, target, _ := strings.Cut(c.request, " ")
		if code, body := call(h, method, target, c.body); code != c.code || !strings.Contains(body, c.answer) {
			t.Errorf("%s: got %d %s, want %d %s", c.request, code, body, c.code, c.answer)
		}
	}
}

// The addresses here are only told to the handler. Nothing listens.
func TestWhoMayWrite(t *testing.T) {
	everywhere := &net.TCPAddr{IP: net.IPv6zero}
	bearer := []string{"Authorization", "Bearer sesame"}
	for name, c := range map[string]struct {
		listening net.Addr
		token     string
		headers   []string
		want      int
	}{
		"a local program":        {loopback, "", nil, 200},
		"by IPv6":                {loopback, "", []string{"Host", "[::1]:7470"}, 200},
		"a page of another site": {loopback, "", []string{"Sec-Fetch-Site", "cross-site"}, 403},
		"a page on another port": {loopback, "", []string{"Origin", "http://localhost:8000"}, 403},
		"a sandboxed page":       {loopback, "", []string{"Origin", "null"}, 403},
		"a page whose name resolves": {loopback, "",
			[]string{"Host", "page.example:7470", "Sec-Fetch-Site", "same-origin"}, 403},
		"a token holds on loopback": {loopback, "sesame", nil, 401},
		"no token beyond loopback":  {everywhere, "", nil, 403},
		"no address":                {nil, "", nil, 403},
		"a wrong token":             {everywhere, "barley", bearer, 401},
		"the token": {everywhere, "sesame",
			append([]string{"Host", "monitor.example"}, bearer...), 200},
		"a page with the token": {everywhere, "sesame",
			append([]string{"Origin", "http://page.example"}, bearer...), 403},
	} {
		table := newTable(t, Options{})
		h := table.handler(c.listening, c.token)
		code, body := call(h, http.MethodPut, "/v1/nodes/10.0.0.1", "{}", c.headers...)
		read, _ := call(h, http.MethodGet, "/v1/nodes", "", c.headers...)
		if code != c.want || (len(table.Nodes()) == 1) != (code == 200) || read != 200 {
			t.Errorf("%s: got %d %s, and %d for a read", name, code, body, read)
		}
	}
}

// listen serves a table on loopback until the test ends, and returns the address.
func listen(tb testing.TB, table *Table) string {
	tb.Helper()
	listener, err := new(net.ListenConfig).Listen(tb.Context(), "tcp", "127.0.0.1:0")
	check(tb, err)
	done := make(chan error)
	go func() { done <- table.Serve(tb.Context(), listener, "") }()
	tb.Cleanup(func() { check(tb, <-done) })
	return listener.Addr().String()
}

func TestMalformedAndUnfinishedRequests(t *testing.T) {
	t.Parallel()
	server := listen(t, cluster(t))
	for _, c := range [][2]string{
		{"\x16\x03\x01 hello\r\n\r\n", "HTTP/1.1 400"},
		{"GET / HTTP/1.1\r\nX: " + strings.Repeat("x", maxHeader) + "\r\n\r\n", "HTTP/1.1 431"},
		{"GET / HTTP/1.1\r\n", ""}, // the server hangs up
		{"GET /healthz HTTP/1.0\r\n\r\n", "HTTP/1.0 200"},
	} {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", server)
		check(t, err)
		check(t, conn.SetDeadline(time.Now().Add(time.Minute)))
		_, err = io.WriteString(conn, c[0])
		check(t, err)
		if answer, err := io.ReadAll(conn); os.IsTimeout(err) || !strings.HasPrefix(string(answer), c[1]) {
			t.Errorf("got %q and %v, want %q", answer, err, c[1])
		}
		check(t, conn.Close())
	}
}

// This one is for the race detector.
func TestQueriesWhileReading(t *testing.T) {
	table := newTable(t, Options{})
	h := table.handler(loopback, "")
	in, out := io.Pipe()
	reading, stop := context.WithCancel(t.Context())
	var busy sync.WaitGroup
	busy.Go(func() { out.CloseWithError(capgen.Cluster(out, 50, 100_000)) })
	requests := []string{"GET /", "GET /metrics", "GET /v1/available", "GET /healthz", "PUT /v1/nodes/10.0.0.1"}
	for _, request := range requests {
		busy.Go(func() {
			method, target, _ := strings.Cut(request, " ")
			for ; reading.Err() == nil; time.Sleep(time.Millisecond) {
				if code, body := call(h, method, target, "{}"); code != http.StatusOK {
					t.Errorf("%s: got %d %s", request, code, body)
				}
			}
		})
	}
	err := table.Read(open(t, in))
	stop()
	busy.Wait()
	check(t, err)
	if got := summary(table.Nodes()); strings.Count(got, " available") != 25 ||
		strings.Count(got, " unavailable") != 25 {
		t.Errorf("got %s", got)
	}
}

func TestThePageInABrowser(t *testing.T) {
	t.Parallel()
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
		"--disable-background-networking",
		"--disable-component-update",
		"--disable-sync",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--virtual-time-budget=5000", // long enough for the page to renew itself
		"--dump-dom",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	browser := testenv.Program(t, "chromium")
	profile, err := os.MkdirTemp("", "chromium") //nolint:usetesting // the browser may still write there at the end
	check(t, err)
	defer os.RemoveAll(profile)

	// A node is registered once the page has been loaded, so it shows only if the page's script runs.
	table := cluster(t)
	h := table.handler(loopback, "")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Sec-Fetch-Dest") == "empty" {
			call(h, http.MethodPut, "/v1/nodes/10.0.0.6", "{}")
		}
		h.ServeHTTP(w, r)
	}))
	defer server.Close()
	args = append(args, "--user-data-dir="+profile, server.URL)
	output, err := exec.CommandContext(t.Context(), browser, args...).Output()
	check(t, err)
	dom := string(output)
	asText := `<td class="text">` + strings.NewReplacer("<", "&lt;", ">", "&gt;").Replace(markup) + "</td>"
	if !strings.Contains(dom, "<h1>3 of 6 nodes available</h1>") || !strings.Contains(dom, asText) ||
		!strings.Contains(dom, "<title>Available nodes") ||
		strings.Contains(dom, "<img") ||
		strings.Count(dom, "<script") != 1 {
		t.Errorf("got %s", dom)
	}
}
