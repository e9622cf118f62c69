package netcapview

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"tracekit/netcap/evaluator"
)

// The formats of a list of nodes for mpirun.
const (
	Hostfile    = "hostfile"    // Open MPI: 192.0.2.1 slots=32
	Machinefile = "machinefile" // MPICH and Intel MPI: 192.0.2.1:32
)

// WriteHosts writes a Hostfile or a Machinefile. It names nodes by address, since a registered
// name need not resolve.
func WriteHosts(w io.Writer, nodes []evaluator.Node, format string) error {
	if len(nodes) == 0 {
		return errors.New(`no such node is available, so there is no host file; ` +
			`"tracekit netcap query --all" shows why`)
	}
	beforeCPUs := " slots="
	if format == Machinefile {
		beforeCPUs = ":"
	}

	var text strings.Builder
	for _, n := range nodes {
		if format == Machinefile && n.Address.Is6() {
			return fmt.Errorf("a machinefile cannot hold %s, since a colon there begins the count of CPUs; "+
				"use --format hostfile", n.Address)
		}
		text.WriteString(n.Address.WithZone("").String())
		if n.CPUs > 0 {
			text.WriteString(beforeCPUs + strconv.Itoa(n.CPUs))
		}
		text.WriteString("\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}
