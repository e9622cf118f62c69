package netcapview

import (
	"bytes"
	"net/netip"
	"testing"

	"tracekit/netcap/evaluator"
)

func TestAMachinefileTakesNoIPv6Address(t *testing.T) {
	nodes := []evaluator.Node{{Facts: evaluator.Facts{Address: netip.MustParseAddr("2001:db8::3"), CPUs: 8}}}
	var out bytes.Buffer
	err := WriteHosts(&out, nodes, Machinefile)
	if err == nil || out.Len() > 0 {
		t.Errorf("got %q, which is another address", &out)
	}
}
