package evaluator_test

import (
	"context"
	"fmt"
	"os"

	"tracekit/netcap"
	"tracekit/netcap/capture"
	"tracekit/netcap/evaluator"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func Example() {
	stored := must(os.Open("../../testdata/netcap/udp-v1.json"))
	packets := must(os.Open("../../testdata/netcap/trials.pcap.xz"))
	defer stored.Close()
	defer packets.Close()

	table := must(
		evaluator.New(evaluator.Options{Calibrations: []*netcap.Calibration{must(netcap.ReadCalibration(stored))}}),
	)
	if err := table.Read(must(capture.NewReader(context.Background(), packets))); err != nil {
		panic(err)
	}
	for _, node := range table.Nodes()[:3] {
		fmt.Println(node.Address, node.State, node.Windows)
	}
	// Output:
	// 192.0.2.1 available 40
	// 192.0.2.2 unavailable 40
	// 192.0.2.254 unknown 0
}
