package netcapcmd

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
	"tracekit/internal/files/outfile"
	"tracekit/internal/probe/ping"
	"tracekit/internal/render/units"
	"tracekit/netcap"
)

const classUsage = "NAME: the hardware class of nodes whose class is not known"

func trafficFlag(value, usage string) cli.Flag {
	return command.Choice([]string{"udp", "icmp", "tcp"}, &cli.StringFlag{
		Name:  "traffic",
		Value: value,
		Usage: "udp|icmp|tcp: " + usage,
	})
}

func windowFlags() []cli.Flag {
	return []cli.Flag{
		trafficFlag("udp", "the packets to classify by; icmp is echo replies"),
		&cli.StringFlag{Name: "window", Usage: "N: packets in a window; by default 1024, and 520 for icmp"},
	}
}

func readWindowFlags(f *command.Flags) netcap.WindowOptions {
	o := netcap.WindowOptions{
		Traffic: netcap.Traffic(f.Choice("traffic")),
		Size:    command.Parsed(f, "window", parseWindowSize),
	}
	if o.Size == 0 {
		o.Size = o.Traffic.DefaultWindow()
	}
	return o
}

func labelsFlag() cli.Flag {
	return &cli.StringFlag{
		Name:  "labels",
		Usage: "FILE: the known loads, in CSV: node,start,end,cpu_percent[,class,load]",
	}
}

func readLabelsFlag(f *command.Flags) string {
	return requiredFile(f, "labels", "the known loads", "--labels trials.csv")
}

// requiredFile returns the value of a flag that must name a file.
func requiredFile(f *command.Flags, name, what, example string) string {
	path := f.String(name)
	if path == "" {
		f.Refuse(fmt.Errorf("name %s, as in %s", what, example))
	}
	return path
}

// refuseArguments is for a command that takes only flags.
func refuseArguments(f *command.Flags, advice string) {
	if f.Args().Present() {
		f.Refuse(fmt.Errorf("%q is not expected; %s", f.Args().First(), advice))
	}
}

// checkInputs refuses to read standard input twice.
func checkInputs(f *command.Flags, paths ...string) {
	first := slices.Index(paths, "-")
	if first >= 0 && slices.Contains(paths[first+1:], "-") {
		f.Refuse(errors.New("standard input (-) can be read only once"))
	}
}

// checkOutputFlag refuses a flag that would write to standard output, or over an input.
func checkOutputFlag(f *command.Flags, name string, inputs ...string) {
	path := f.String(name)
	isOutput := func(input string) bool { return path == input || outfile.Same(path, input) }
	switch {
	case path == "-":
		f.Check(name, path, errors.New("standard output has the result; name a file"))
	case path != "" && slices.ContainsFunc(inputs, isOutput):
		f.Check(name, path, errors.New("this command reads or writes that file already; name another"))
	}
}

func parseWindowSize(text string) (int, error) {
	size, _ := command.ParseCount(text) // an error gives 0, which the check refuses
	return size, netcap.CheckWindowSize(size)
}

// parseDuration reads a duration above 0.
func parseDuration(text string) (time.Duration, error) {
	seconds, err := units.ParseSeconds(text)
	if err == nil && (seconds < 1e-6 || seconds > 1e9) {
		err = errors.New("it must be above 0, and under 30 years")
	}
	return time.Duration(seconds*1e9 + 0.5), err
}

// parseInterval keeps a sender to 10,000 packets a second.
func parseInterval(text string) (time.Duration, error) {
	interval, err := parseDuration(text)
	if err == nil && (interval < 100*time.Microsecond || interval > time.Second) {
		err = errors.New("it must be from 0.1ms to 1s")
	}
	return interval, err
}

// parseCPULoad reads a percentage. It refuses 0.7 without a % sign, which could mean 70%.
func parseCPULoad(text string) (float64, error) {
	percent, hasSign, err := units.ParsePercent(text)
	ambiguous := percent > 0 && percent < 1 && !hasSign
	if err != nil || percent < 0 || percent > 100 || ambiguous {
		return 0, errors.New("write a percentage, such as 70, up to 100")
	}
	return percent, nil
}

func parseNodeAddress(text string) (netip.Addr, error) {
	address, err := netip.ParseAddr(text)
	if err != nil {
		return address, errors.New("it is not an IP address")
	}
	address = address.Unmap()
	return address, ping.CheckAddress(address)
}
