package netcapcmd

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
	"tracekit/internal/probe/service"
	"tracekit/internal/view/netcapview"
	"tracekit/netcap"
	"tracekit/netcap/evaluator"
)

// tokenVariable is the environment variable that can hold the token.
const tokenVariable = "TRACEKIT_TOKEN"

func newServe(c *command.Console) *cli.Command {
	const source, method, nodes, server = "Packets", "Method", "Nodes", "Server"
	return &cli.Command{
		Name:  "serve",
		Usage: "watch an interface, and answer over HTTP which nodes are available",
		UsageText: `Serves /v1/available, /v1/nodes, /v1/hostfile, /healthz, /metrics and a status page at /. Beyond
loopback, writes need a token, from --token-file or ` + tokenVariable + `. Live capture needs Linux and
CAP_NET_RAW. By default --false-free-cost is 1, and 2 for pings.`,
		Description: `tracekit netcap serve --interface eth1 --method idle
tracekit netcap serve --interface eth1 --calibration udp.json --false-free-cost 3
tracekit netcap serve --interface eth1 --calibration icmp.json --registry nodes.json --ping
tracekit netcap serve --read mirror.pcap --calibration udp.json --register nodes.csv`,
		Flags: append(methodFlags(method),
			&cli.StringFlag{Category: source, Name: "interface", Usage: "NAME: the interface to capture on, or any"},
			&cli.StringFlag{Category: source, Name: "read", Usage: "CAPTURE: a file or pipe instead, on its own clock"},
			&cli.StringSliceFlag{
				Category: method,
				Name:     "calibration",
				Usage:    "FILE: what netcap calibrate wrote; one for each kind of traffic",
			},
			&cli.StringFlag{
				Category: source,
				Name:     "stale",
				Usage:    "TIME: when a state with no new window becomes unknown; by default 15s",
			},
			&cli.StringFlag{
				Category: nodes,
				Name:     "registry",
				Usage:    "FILE: where registered nodes are kept; made if it is missing",
			},
			&cli.StringFlag{
				Category: nodes,
				Name:     "register",
				Usage:    "FILE: nodes to register, in CSV: address,name,cpus,mhz,memory_gb,…",
			},
			&cli.BoolFlag{Category: nodes, Name: "registered-only", Usage: "leave all other nodes out"},
			&cli.StringFlag{Category: nodes, Name: "class", Usage: classUsage},
			&cli.BoolFlag{Category: nodes, Name: "ping", Usage: "ping registered nodes that are too quiet"},
			&cli.StringFlag{
				Category: nodes,
				Name:     "ping-rate",
				Value:    "5000",
				Usage:    "N: the most pings a second, over all nodes",
			},
			&cli.StringFlag{
				Category: server,
				Name:     "listen",
				Value:    service.DefaultAddress,
				Usage:    "HOST:PORT: where to listen; a port alone is on loopback",
			},
			&cli.StringFlag{
				Category: server,
				Name:     "token-file",
				Usage:    "FILE: holds the token that writes must carry",
			},
		),
		Action: command.Action(c, readServeOptions, runServe),
	}
}

type serveOptions struct {
	capture      string
	calibrations []string // with the idle method, one empty path
	method       method
	registry     string
	register     string
	tokenFile    string
	server       service.Settings
	table        evaluator.Options
}

func readServeOptions(f *command.Flags) serveOptions {
	o := serveOptions{
		capture:      f.String("read"),
		calibrations: f.StringSlice("calibration"),
		method:       readMethodFlags(f),
		registry:     f.String("registry"),
		register:     f.String("register"),
		tokenFile:    f.String("token-file"),
		server: service.Settings{
			Interface: f.String("interface"),
			Listen:    command.Parsed(f, "listen", service.ParseListen),
		},
		table: evaluator.Options{
			RegisteredOnly: f.Bool("registered-only"),
			Class:          f.String("class"),
			Stale:          command.Parsed(f, "stale", parseDuration),
		},
	}
	refuseArguments(f, "a capture goes after --read")
	f.Exclude("interface", "choose one source of packets", "read")

	pingRate := command.Parsed(f, "ping-rate", command.ParseCount)
	switch {
	case o.server.Interface == "" && o.capture == "":
		f.Refuse(errors.New("say where packets come from: --interface NAME, or --read CAPTURE"))
	case f.Bool("ping") && o.method.name == netcap.Idle:
		f.Refuse(errors.New("--ping cannot go with --method idle, which reads only beacons"))
	case f.Bool("ping") && o.server.Interface == "":
		f.Refuse(errors.New("--ping needs --interface: a capture that is read would not show the replies"))
	case f.Bool("ping"):
		o.server.PingRate = pingRate
	case f.IsSet("ping-rate"):
		f.Refuse(errors.New("--ping-rate is for --ping"))
	}

	if o.method.name == netcap.Idle {
		o.calibrations = []string{""}
	}

	inputs := append([]string{o.capture, o.register, o.tokenFile}, o.calibrations...)
	checkInputs(f, inputs...)
	checkOutputFlag(f, "registry", inputs...)
	return o
}

func runServe(ctx context.Context, c *command.Console, o serveOptions) error {
	if o.registry != "" {
		claim, err := service.ClaimRegistry(o.registry)
		if err != nil {
			return err
		}
		defer claim.Release()
	}

	c = forGoroutines(c)
	token, err := loadToken(ctx, c, o.tokenFile)
	if err != nil {
		return err
	}
	table, err := loadTable(ctx, c, o)
	if err != nil {
		return err
	}
	if (o.server.PingRate > 0 || o.table.RegisteredOnly) && len(table.Nodes()) == 0 {
		c.Notice(netcapview.NoneRegistered)
	}

	o.server.Token = token
	o.server.Feed = func(ctx context.Context, table *evaluator.Table) error {
		read, err := readCapture(ctx, c, o.capture, table.Read)
		if err == nil {
			c.NoticeAbout(o.capture, netcapview.CaptureEnded(read))
		}
		return err
	}
	server, err := service.Open(ctx, table, o.server)
	if err != nil {
		return err
	}
	c.Notice(netcapview.Serving(server.Address()))
	if server.ReadOnly() {
		c.Notice(netcapview.ReadOnly)
	}
	return server.Run(ctx)
}

func loadToken(ctx context.Context, c *command.Console, path string) (string, error) {
	if path == "" {
		return strings.TrimSpace(os.Getenv(tokenVariable)), nil
	}
	return command.LoadFile(ctx, c, path, service.ReadToken)
}

// loadTable reads the calibrations and the nodes to register, and makes a table of them.
func loadTable(ctx context.Context, c *command.Console, o serveOptions) (*evaluator.Table, error) {
	options := o.table
	options.Notice = c.Notice
	for _, path := range o.calibrations {
		calibration, err := o.method.load(ctx, c, path)
		if err == nil && o.method.cost == 0 {
			calibration, err = service.WithDefaultCost(calibration)
		}
		if err != nil {
			return nil, err
		}
		if err := checkClass(options.Class, calibration); err != nil {
			return nil, err
		}
		noticesAbout(c, path, netcapview.Warnings(calibration.TypedWarnings()))
		if calibration.Lags() {
			c.NoticeAbout(path, netcapview.Lagging)
		}
		options.Calibrations = append(options.Calibrations, calibration)
	}
	isICMP := func(c *netcap.Calibration) bool { return c.Traffic == netcap.ICMP }
	if o.server.PingRate > 0 && !slices.ContainsFunc(options.Calibrations, isICMP) {
		return nil, errors.New("--ping needs a calibration for icmp; add one with another --calibration")
	}

	nodes, err := loadFacts(ctx, c, o.register)
	if err != nil {
		return nil, err
	}
	return service.NewTable(ctx, options, o.registry, nodes)
}

func loadFacts(ctx context.Context, c *command.Console, path string) ([]evaluator.Facts, error) {
	if path == "" {
		return nil, nil
	}
	return command.LoadFile(ctx, c, path, func(r io.Reader) ([]evaluator.Facts, error) {
		nodes, ignored, err := evaluator.ReadFacts(r)
		if len(ignored) > 0 {
			c.NoticeAbout(path, netcapview.IgnoredColumns(ignored))
		}
		return nodes, err
	})
}

// forGoroutines returns a console on which several goroutines can give notices. A file needs
// no lock, and must stay a file for the progress bar to see a terminal in it.
func forGoroutines(c *command.Console) *command.Console {
	if _, isFile := c.Stderr.(*os.File); isFile {
		return c
	}
	return &command.Console{Stdin: c.Stdin, Stdout: c.Stdout, Stderr: &lockedWriter{w: c.Stderr}}
}

type lockedWriter struct {
	mu sync.Mutex
	w  io.Writer
}

func (l *lockedWriter) Write(b []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.w.Write(b)
}
