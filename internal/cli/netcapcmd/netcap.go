// Package netcapcmd is tracekit netcap, with a file for each of its commands.
package netcapcmd

import (
	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
)

// New returns the command.
func New(c *command.Console) *cli.Command {
	return &cli.Command{
		Name:  "netcap",
		Usage: "find from packet timing which nodes have spare CPU",
		Description: `tracekit netcap sources mirror.pcap
tracekit netcap calibrate trials.pcap --labels trials.csv -o udp.json
tracekit netcap classify mirror.pcap --calibration udp.json
tracekit netcap serve --interface eth1 --calibration udp.json
tracekit netcap serve --interface eth1 --method idle`,
		Subcommands: []*cli.Command{
			newSources(c),
			newFeatures(c),
			newCalibrate(c),
			newClassify(c),
			newEvaluate(c),
			newServe(c),
			newQuery(c),
			newBeacon(c),
			newLoad(c),
			newPing(c),
		},
	}
}
