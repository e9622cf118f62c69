package netcapcmd_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"tracekit/internal/cli"
	"tracekit/internal/testkit/capgen"
	"tracekit/netcap/capture"
)

const testdata = "../../../testdata/netcap/"

// Exit statuses.
const (
	done   = 0
	failed = 1
)

// startServing runs netcap serve until the test ends, and waits for a notice. It returns the URL.
func startServing(t *testing.T, stdin io.Reader, notice string, args ...string) (url string) {
	t.Helper()
	notices, stderr := io.Pipe()
	status := make(chan int)
	go func() {
		args = append([]string{"netcap", "serve", "--listen", "0", "--calibration", testdata + "udp-v1.json"}, args...)
		code := cli.Run(t.Context(), args, stdin, io.Discard, stderr)
		_ = stderr.Close()
		status <- code
	}()
	t.Cleanup(func() {
		_ = notices.Close()
		if code := <-status; code != done {
			t.Errorf("it ends with status %d", code)
		}
	})
	for scanner := bufio.NewScanner(notices); scanner.Scan(); {
		if _, rest, found := strings.Cut(scanner.Text(), "serving at "); found {
			url = rest
		}
		if strings.Contains(scanner.Text(), notice) {
			return url
		}
	}
	t.Fatalf("it never said %q", notice)
	return ""
}

func query(ctx context.Context, server, flags string) (status int, output string) {
	var out bytes.Buffer
	args := append([]string{"netcap", "query", "--server", server}, strings.Fields(flags)...)
	status = cli.Run(ctx, args, nil, &out, &out)
	return status, out.String()
}

func TestQueryAServerThatReadAFile(t *testing.T) {
	url := startServing(t, nil, "the capture ended",
		"--read", testdata+"trials.pcap.xz", "--register", testdata+"nodes.csv")
	for flags, want := range map[string]string{
		"": "states at 2024-03-13 09:00:11 UTC\n1 node available.\n\n" +
			"node       name  state      sure ",
		"--all":                "1 node available, 1 unavailable and 2 unknown.",
		"--all --format csv":   "\n192.0.2.2,n02,unavailable,",
		"--all --format latex": `\& `,
		"--json":               `{"nodes":[{"address":"192.0.2.1","name":"n01","cpus":32,`,
		"--min-cpus 33 --json": `{"nodes":[],`,
		"--count 2":            "found 1 of the 2 nodes",
		"--format hostfile":    "UTC\n192.0.2.1 slots=32\n",
		"--format machinefile": "UTC\n192.0.2.1:32\n",
	} {
		if status, got := query(t.Context(), url, flags); status != done || !strings.Contains(got, want) {
			t.Errorf("%s: got status %d and\n%s", flags, status, got)
		}
	}
	if status, got := query(t.Context(), url, "--system bsd --format hostfile"); status != failed ||
		!strings.Contains(got, "no host file") {
		t.Errorf("an empty host file gives status %d and %s", status, got)
	}
}

func TestServeAnswersAndStopsWhileAPipeIsSilent(t *testing.T) {
	stdin, keepOpen, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { keepOpen.Close() })
	url := startServing(t, stdin, "serving at", "--read", "-")
	status, got := query(t.Context(), url, "")
	if status != done || got != "0 nodes available.\n" {
		t.Errorf("got status %d and %s", status, got)
	}
}

func TestQuerySomethingElse(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	if status, got := query(t.Context(), server.URL, ""); status != failed ||
		!strings.Contains(got, `answers "404 Not Found", with no list of nodes`) {
		t.Errorf("got status %d and %s", status, got)
	}
}

func TestStreamedFeaturesAreOneObject(t *testing.T) {
	for window, want := range map[string]int{"128": 80, "1024": 0} {
		var out bytes.Buffer
		args := []string{"netcap", "features", testdata + "trials.pcap.xz", "--json", "--window", window}
		cli.Run(t.Context(), args, nil, &out, io.Discard)
		var got struct {
			Windows []struct{ Energy float64 }
			Tally   struct{ Windows int }
		}
		err := json.Unmarshal(out.Bytes(), &got)
		oneLine := bytes.Count(out.Bytes(), []byte("\n")) == 1
		if err != nil || got.Windows == nil || len(got.Windows) != want || got.Tally.Windows != want || !oneLine {
			t.Errorf("--window %s: got %+v, error %v", window, got, err)
		}
	}
}

func TestWhatACaptureLacksIsToldBeforeAFailure(t *testing.T) {
	file := capgen.File(capgen.NewNode("192.0.2.1", 1).Send(capture.UDP, 10, 0))
	var notices bytes.Buffer
	args := []string{"netcap", "features", "-", "--labels", testdata + "trials.csv"}
	status := cli.Run(t.Context(), args, bytes.NewReader(file[:len(file)-1]), io.Discard, &notices)
	if got := notices.String(); status != failed || !strings.Contains(got, "cut off") ||
		!strings.Contains(got, "no label holds a window") {
		t.Errorf("got status %d and %s", status, got)
	}
}
