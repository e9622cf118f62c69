package netcapview

import (
	"fmt"
	"net/netip"
	"strings"
	"time"

	"tracekit/internal/files/lines"
	"tracekit/internal/probe/beacon"
	"tracekit/internal/probe/loadsteps"
	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
)

// Notices of a server that starts.
const (
	NoneRegistered = "no node is registered yet, and --ping and --registered-only are for those that are; " +
		"see --register"
	ReadOnly = "this is beyond loopback and there is no token, so no node can be registered over HTTP; " +
		"see --token-file"
	Lagging = "the calibration has version 1, so a state takes two clear windows to change, and is right less often; " +
		"calibrate again"
)

// Serving says where a server listens.
func Serving(address string) string { return "serving at http://" + address }

// CaptureEnded says that a server has read all of its capture.
func CaptureEnded(c Capture) string {
	return "the capture ended after " + units.Plural(c.Counts.Records, "record") + "; the table stays as it is"
}

// IgnoredColumns names the columns of a list of nodes that hold no known fact.
func IgnoredColumns(titles []string) string {
	return fmt.Sprintf("ignored %s (%s); the facts are name, cpus, mhz, memory_gb, disk_gb, system and class",
		units.Plural(len(titles), "column"), lines.Quote(strings.Join(titles, ", ")))
}

// LoadPlan announces a run under load.
func LoadPlan(p loadsteps.Plan) string {
	return fmt.Sprintf("running %s, which takes at least %s",
		units.Plural(int(p.TotalTrials()), "trial"), units.Duration(p.Seconds()))
}

// LabelsWritten says what a run under load wrote to a file.
func LabelsWritten(path string, s loadsteps.Summary) string {
	return fmt.Sprintf("%s has %s of %s, at loads from %.0f%% to %.0f%%.",
		table.Printable(path), units.Plural(s.Labels, "label"), s.Node, s.MinCPU, s.MaxCPU)
}

// BeaconStarted says what a beacon sends, and how it stands to control groups.
func BeaconStarted(s beacon.Summary) []string {
	notices := []string{fmt.Sprintf("sending to %s from %s, up to %s packets a second", table.Printable(s.SendTo),
		units.Plural(s.CPUs, "CPU"), units.Count(s.CPUs*int(time.Second/s.Pause)))}
	if s.Group != "" {
		notices = append(notices, "moved into the control group "+s.Group+", to yield to the jobs of other groups")
	}
	if s.Blind != "" {
		notices = append(notices, "the beacon cannot yield to the jobs of other control groups or login sessions ("+
			s.Blind+"), so a node that is busy with those will look free; its systemd unit avoids this")
	}
	return notices
}

// PingsSent says that a node was pinged.
func PingsSent(count int, address netip.Addr) string {
	return fmt.Sprintf("Sent %s to %s. The capture shows the replies.", units.Plural(count, "ping"), address)
}
