package evaluator

import (
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"tracekit/internal/testkit/capgen"
	"tracekit/netcap"
)

// BenchmarkThousandNodes reads a file of 1,000 nodes, while a client asks for the available ones
// 50 times a second. MB is all that the Go runtime ever took from the system, for both of them.
func BenchmarkThousandNodes(b *testing.B) {
	const nodes, packets = 1000, 10_000_000
	file, err := os.Create(filepath.Join(b.TempDir(), "cluster.pcap"))
	check(b, err)
	defer file.Close()
	check(b, capgen.Cluster(file, nodes, packets))
	options := Options{Calibrations: []*netcap.Calibration{calibrate(b, netcap.UDP, 1024, 0, "")}}

	var waits []time.Duration
	for b.Loop() {
		table := newTable(b, options)
		reading, stop := context.WithCancel(b.Context())
		asked := make(chan []time.Duration)
		url := "http://" + listen(b, table) + "/v1/available"
		go func() { asked <- keepAsking(reading, b, url) }()
		_, err := file.Seek(0, io.SeekStart)
		check(b, err)
		check(b, table.Read(open(b, file)))
		stop()
		waits = append(waits, <-asked...)
		available, _ := table.snapshot(func(n *Node) bool { return n.State == netcap.Available })
		if len(available) != nodes/2 {
			b.Fatalf("%d nodes are available", len(available))
		}
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	var slowest time.Duration
	for _, wait := range waits {
		slowest = max(slowest, wait)
	}
	b.ReportMetric(float64(b.N*packets)/b.Elapsed().Seconds(), "packets/s")
	b.ReportMetric(float64(len(waits))/b.Elapsed().Seconds(), "answers/s")
	b.ReportMetric(1000*slowest.Seconds(), "slowest-ms")
	b.ReportMetric(float64(memory.Sys)/1e6, "MB")
}

// keepAsking returns how long each answer took.
func keepAsking(until context.Context, b *testing.B, url string) (waits []time.Duration) {
	for ticks := time.Tick(20 * time.Millisecond); until.Err() == nil; <-ticks {
		start := time.Now()
		request, _ := http.NewRequestWithContext(b.Context(), http.MethodGet, url, nil)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			b.Error(err)
			break
		}
		if _, err := io.Copy(io.Discard, response.Body); err != nil || response.StatusCode != http.StatusOK {
			b.Error(response.Status, err)
		}
		response.Body.Close()
		waits = append(waits, time.Since(start))
	}
	return waits
}
