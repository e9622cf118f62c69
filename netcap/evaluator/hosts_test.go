package evaluator

import (
	"bytes"
	"net/netip"
	"testing"
)

func TestAMachinefileTakesNoIPv6Address(t *testing.T) {
	nodes := []Node{{Facts: Facts{Address: netip.MustParseAddr("2001:db8::3"), CPUs: 8}}}
	var out bytes.Buffer
	err := WriteHosts(&out, nodes, Machinefile)
	if err == nil || out.Len() > 0 {
		t.Errorf("got %q, which is another address", &out)
	}
}
