package evaluator

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
)

// HostFormat is a way to list nodes for mpirun.
type HostFormat string

// The formats of a host file.
const (
	Hostfile    HostFormat = "hostfile"    // Open MPI: 192.0.2.1 slots=32
	Machinefile HostFormat = "machinefile" // MPICH and Intel MPI: 192.0.2.1:32
)

var errNoHosts = errors.New(`no such node is available, so there is no host file; ` +
	`"tracekit netcap query --all" shows why`)

// WriteHosts writes a host file. It names nodes by address, since a registered name need not resolve.
// A node's slots are its free CPUs if those are measured, and at most its registered ones.
func WriteHosts(w io.Writer, nodes []Node, format HostFormat) error {
	if len(nodes) == 0 {
		return errNoHosts
	}
	beforeSlots := " slots="
	if format == Machinefile {
		beforeSlots = ":"
	}

	var text strings.Builder
	for _, n := range nodes {
		if format == Machinefile && n.Address.Is6() {
			return fmt.Errorf("a machinefile cannot hold %s, since a colon there begins the count of CPUs; "+
				"use --format hostfile", n.Address)
		}
		text.WriteString(n.Address.WithZone("").String())
		if slots := n.slots(); slots > 0 {
			text.WriteString(beforeSlots + strconv.Itoa(slots))
		}
		text.WriteString("\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// slots returns 0 if nothing is known of the node's CPUs.
func (n *Node) slots() int {
	if n.FreeCPUs == nil {
		return n.CPUs
	}
	return min(*n.FreeCPUs, cmp.Or(n.CPUs, maxCPUs))
}

// serveHosts answers with the nodes of /v1/available, as a file to download.
func (t *Table) serveHosts(format HostFormat) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		f, err := parseFilter(r.URL.RawQuery)
		if err != nil {
			writeError(w, http.StatusBadRequest, err)
			return
		}
		nodes, _ := t.available(f)
		var text bytes.Buffer
		err = WriteHosts(&text, nodes, format)
		switch {
		case errors.Is(err, errNoHosts):
			writeError(w, http.StatusNotFound, err)
		case err != nil:
			writeError(w, http.StatusBadRequest, err)
		default:
			w.Header().Set("Content-Type", "text/plain; charset=utf-8")
			w.Header().Set("Content-Disposition", `attachment; filename="`+string(format)+`.txt"`)
			_, _ = text.WriteTo(w) // it fails only if the client has gone
		}
	}
}
