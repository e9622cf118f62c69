package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/urfave/cli/v2"

	"tracekit/internal/files/outfile"
	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/windows"
	"tracekit/netcap"
	"tracekit/netcap/capture"
)

func netcapCommand(c *console) *cli.Command {
	return &cli.Command{
		Name:  "netcap",
		Usage: "tell from packet timing which nodes have spare CPU",
		Description: `tracekit netcap sources mirror.pcap
tracekit netcap calibrate trials.pcap --labels trials.csv -o udp.json
tracekit netcap classify mirror.pcap --calibration udp.json
tracekit netcap serve --interface eth1 --calibration udp.json`,
		Subcommands: []*cli.Command{
			netcapSourcesCommand(c),
			netcapFeaturesCommand(c),
			netcapCalibrateCommand(c),
			netcapClassifyCommand(c),
			netcapEvaluateCommand(c),
			netcapServeCommand(c),
			netcapQueryCommand(c),
			netcapLoadCommand(c),
			netcapPingCommand(c),
		},
	}
}

// mostListed is how many rows a list for people has. JSON and CSV have all.
const mostListed = 2000

var netcapTraffics = []netcap.Traffic{netcap.UDP, netcap.ICMP, netcap.TCP}

func trafficFlag(value, usage string) cli.Flag {
	return choiceFlag{
		StringFlag: &cli.StringFlag{Name: "traffic", Value: value, Usage: "udp|icmp|tcp: " + usage},
		choices:    []string{"udp", "icmp", "tcp"},
	}
}

func windowFlags() []cli.Flag {
	return []cli.Flag{
		trafficFlag("udp", "the packets to judge by; icmp is echo replies"),
		&cli.StringFlag{Name: "window", Usage: "N: packets in a window; by default 1024, and 520 for icmp"},
	}
}

func readWindowOptions(f *flagReader) netcap.WindowOptions {
	o := netcap.WindowOptions{Traffic: netcap.Traffic(f.choice("traffic")), Size: readWindowSize(f)}
	if o.Size == 0 {
		o.Size = o.Traffic.DefaultWindow()
	}
	return o
}

func readWindowSize(f *flagReader) int {
	return parsed(f, "window", func(text string) (int, error) {
		size, _ := parseCount(text) // 0 is refused too
		return size, windows.CheckSize(size)
	})
}

func labelsFlag() cli.Flag {
	return &cli.StringFlag{Name: "labels", Usage: "FILE: the known loads, in CSV: node,start,end,cpu_percent[,class]"}
}

func calibrationFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "calibration", Usage: "FILE: what netcap calibrate wrote"},
		trafficFlag("", "refuse a calibration of another kind"),
	}
}

// neededFile returns the value of a flag that must name a file.
func neededFile(f *flagReader, name, what, example string) string {
	if f.String(name) == "" {
		f.refuse(fmt.Errorf("name %s, as in %s", what, example))
	}
	return f.String(name)
}

func neededLabels(f *flagReader) string {
	return neededFile(f, "labels", "the known loads", "--labels trials.csv")
}

func neededCalibration(f *flagReader) string {
	return neededFile(f, "calibration", "what netcap calibrate wrote", "--calibration udp.json")
}

// noArguments refuses words that are not flags.
func noArguments(f *flagReader, advice string) {
	if f.Args().Present() {
		f.refuse(fmt.Errorf("%q is not expected; %s", f.Args().First(), advice))
	}
}

// parseLength reads a duration above 0.
func parseLength(text string) (time.Duration, error) {
	seconds, err := units.ParseSeconds(text)
	if err == nil && (seconds < 1e-6 || seconds > 1e9) {
		err = errors.New("it must be above 0, and under 30 years")
	}
	return time.Duration(seconds*1e9 + 0.5), err
}

// parseCPULoad reads a percentage. A bare 0.7 could mean 70%, and is refused.
func parseCPULoad(text string) (float64, error) {
	percent, marked, err := units.ParsePercent(text)
	if err != nil || percent < 0 || percent > 100 || percent > 0 && percent < 1 && !marked {
		return 0, errors.New("write a percentage, such as 70, up to 100")
	}
	return percent, nil
}

// checkNetcapFiles refuses to read standard input twice, or to write over an input.
func checkNetcapFiles(f *flagReader, inputs []string, outputs ...string) {
	piped := false
	for _, path := range inputs {
		if piped && path == "-" {
			f.refuse(errors.New("standard input (-) can be read only once"))
		}
		piped = piped || path == "-"
	}
	for _, name := range outputs {
		path := f.String(name)
		if path == "-" {
			f.check(name, path, errors.New("standard output has the result; name a file"))
		}
		for _, other := range inputs {
			if path != "" && (path == other || outfile.Same(path, other)) {
				f.check(name, path, errors.New("this command reads or writes that file already; name another"))
			}
		}
		inputs = append(inputs, path)
	}
}

// readCapture hands a capture to use, and then reports the records that gave no packet.
// Those may be why use failed.
func (c *console) readCapture(
	ctx context.Context,
	path string,
	use func(*capture.Reader) error,
) (counts capture.Counts, err error) {
	sound := false
	err = c.read(path, func(r io.Reader) error {
		reader, err := capture.NewReader(ctx, r)
		if err != nil {
			return err
		}
		defer reader.Close()
		err = use(reader)
		counts = reader.Counts()
		sound = reader.Err() == nil
		return err
	})
	if sound {
		c.noticesAbout(path, captureNotices(counts))
	}
	return counts, err
}

func (c *console) noticesAbout(path string, texts []string) {
	for _, text := range texts {
		c.noticeAbout(path, text)
	}
}

func captureNotices(counts capture.Counts) []string {
	var notices []string
	add := func(count int, noun, text string) {
		if count > 0 {
			notices = append(notices, fmt.Sprintf(text, units.Plural(count, noun)))
		}
	}
	if counts.CutOff {
		notices = append(
			notices,
			"the capture is cut off in the middle of a record; the "+units.Count(
				counts.Records,
			)+" whole ones were read",
		)
	}
	add(
		counts.Undecodable,
		"frame",
		"left out %s that could not be decoded: malformed, or cut off before the IP source",
	)
	add(counts.UnsupportedLink, "frame", "left out %s of interfaces whose link type is not supported")
	add(counts.Untimed, "record", "left out %s with no usable time")
	add(
		counts.BlindTunnels,
		"tunnelled packet",
		"the inside of %s is cut off or malformed, so the tunnel stands as the source; raise the snap length",
	)
	add(counts.Dropped, "packet", "the capturing system lost %s, which can make nodes look busy")
	return notices
}

// loadCalibration refuses one of another kind than traffic, if that is given.
func (c *console) loadCalibration(ctx context.Context, path, traffic string) (*netcap.Calibration, error) {
	calibration, err := loadFile(ctx, c, path, netcap.ReadCalibration)
	if err == nil && traffic != "" && traffic != string(calibration.Traffic) {
		return nil, about(
			path,
			fmt.Errorf(
				"the calibration is for %s traffic, not %s; calibrate with --traffic %[2]s",
				calibration.Traffic,
				traffic,
			),
		)
	}
	return calibration, err
}

// captureJSON is the part of a JSON result that accounts for the capture's records.
type captureJSON struct {
	File            string `json:"file"`
	Records         int    `json:"records"`
	NotIP           int    `json:"not_ip"`
	Undecodable     int    `json:"undecodable"`
	UnsupportedLink int    `json:"unsupported_link"`
	Untimed         int    `json:"untimed"`
	BlindTunnels    int    `json:"blind_tunnels"`
	Dropped         int    `json:"dropped"`
	CutOff          bool   `json:"cut_off"`
}

func captureToJSON(path string, c capture.Counts) captureJSON {
	return captureJSON{
		File:            path,
		Records:         c.Records,
		NotIP:           c.NotIP,
		Undecodable:     c.Undecodable,
		UnsupportedLink: c.UnsupportedLink,
		Untimed:         c.Untimed,
		BlindTunnels:    c.BlindTunnels,
		Dropped:         c.Dropped,
		CutOff:          c.CutOff,
	}
}

// tallyJSON accounts for the packets of the kind that was asked for.
type tallyJSON struct {
	Packets        int `json:"packets"`
	Windows        int `json:"windows"`
	Unlabelled     int `json:"unlabelled"`
	Leftover       int `json:"leftover"`
	Late           int `json:"late"`
	Forgotten      int `json:"forgotten"`
	ForgottenNodes int `json:"forgotten_nodes"`
	ClockJumps     int `json:"clock_jumps"`
	EmptyLabels    int `json:"empty_labels"`
}

// describeTally says how many of the packets were used.
func describeTally(t netcap.Tally, traffic netcap.Traffic, size int) string {
	return fmt.Sprintf(
		"%s of %s packets, which hold %s of the capture's %s",
		units.Plural(t.Windows, "window"),
		units.Count(size),
		units.Count(t.Windows*size),
		units.Plural(t.Packets, string(traffic)+" packet"),
	)
}

func nanosecondsCell(t int64) table.Cell { return table.Number(fmt.Sprint(t)) }

func instantCell(t int64) table.Cell {
	return table.Number(time.Unix(0, t).UTC().Format("2006-01-02 15:04:05.000"))
}

func countCell(n int) table.Cell { return table.Number(units.Count(n)) }

func chanceCell(p float64) table.Cell { return table.Number(units.Chance(p)) }

// noteUnlisted ends a list that stopped at mostListed.
func noteUnlisted(d *table.Doc, total int, noun string) {
	if total > mostListed {
		d.Paragraph(
			fmt.Sprintf("There are %s; --format csv lists them all.", units.Plural(total-mostListed, "more "+noun)),
		)
	}
}

// listOrEmpty keeps JSON from showing no entries as null.
func listOrEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
