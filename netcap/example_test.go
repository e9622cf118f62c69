package netcap_test

import (
	"bytes"
	"context"
	"fmt"
	"os"

	"tracekit/netcap"
	"tracekit/netcap/capture"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func Example() {
	ctx := context.Background()
	trials := must(os.ReadFile("../testdata/netcap/trials.pcap.xz"))
	labels := must(netcap.ReadLabels(bytes.NewReader(must(os.ReadFile("../testdata/netcap/trials.csv")))))

	calibration, heldOut, err := netcap.Calibrate(
		ctx,
		must(capture.NewReader(ctx, bytes.NewReader(trials))),
		netcap.CalibrateOptions{
			WindowOptions: netcap.WindowOptions{Traffic: netcap.UDP, Size: 128, Labels: labels},
			Method:        netcap.Profile,
		},
	)
	if err != nil {
		panic(err)
	}
	fmt.Printf("held-out accuracy %.2f\n", heldOut.Accuracy())

	result := must(
		netcap.Classify(must(capture.NewReader(ctx, bytes.NewReader(trials))), calibration, netcap.ClassifyOptions{}),
	)
	for _, node := range result.Nodes[:3] {
		fmt.Println(node.Address, node.State)
	}
	// Output:
	// held-out accuracy 0.91
	// 192.0.2.1 available
	// 192.0.2.2 unavailable
	// 192.0.2.254 unknown
}
