package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"strconv"
	"strings"
	"sync"

	"github.com/urfave/cli/v2"
	"golang.org/x/sync/errgroup"

	"tracekit/internal/files/lines"
	"tracekit/internal/render/units"
	"tracekit/netcap"
	"tracekit/netcap/capture"
	"tracekit/netcap/evaluator"
)

const (
	defaultPort   = "7470"
	defaultListen = "127.0.0.1:" + defaultPort
	tokenVariable = "TRACEKIT_TOKEN"
)

func netcapServeCommand(c *console) *cli.Command {
	const source, nodes, server = "Packets", "Nodes", "Server"
	return &cli.Command{
		Name:  "serve",
		Usage: "watch an interface, and answer over HTTP which nodes are available",
		UsageText: `Serves /v1/available, /v1/nodes, /healthz, /metrics and a status page at /. Beyond loopback, writes
need a token, from --token-file or ` + tokenVariable + `. Live capture needs Linux and CAP_NET_RAW.`,
		Description: `tracekit netcap serve --interface eth1 --calibration udp.json
tracekit netcap serve --interface eth1 --calibration icmp.json --registry nodes.json --ping
tracekit netcap serve --read mirror.pcap --calibration udp.json --register nodes.csv`,
		Flags: []cli.Flag{
			&cli.StringFlag{Category: source, Name: "interface", Usage: "NAME: the interface to capture on"},
			&cli.StringFlag{Category: source, Name: "read", Usage: "CAPTURE: a file or pipe instead, on its own clock"},
			&cli.StringSliceFlag{
				Category: source,
				Name:     "calibration",
				Usage:    "FILE: what netcap calibrate wrote; one for each kind of traffic",
			},
			&cli.StringFlag{
				Category: source,
				Name:     "stale",
				Usage:    "TIME: when a state with no new window turns unknown; by default 15s",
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
				Value:    defaultListen,
				Usage:    "HOST:PORT: where to listen; a port alone is on loopback",
			},
			&cli.StringFlag{Category: server, Name: "token-file", Usage: "FILE: holds the token that writes must bear"},
		},
		Action: func(ctx *cli.Context) error {
			f := &flagReader{Context: ctx}
			request := readServeRequest(f)
			if err := f.err(); err != nil {
				return err
			}
			// Several goroutines give notices.
			shared := &console{stdin: c.stdin, stdout: c.stdout, stderr: c.stderr}
			if _, isFile := c.stderr.(*os.File); !isFile {
				shared.stderr = &lockedWriter{w: c.stderr}
			}
			return shared.serve(ctx.Context, request)
		},
	}
}

type lockedWriter struct {
	sync.Mutex
	w io.Writer
}

func (l *lockedWriter) Write(b []byte) (int, error) {
	l.Lock()
	defer l.Unlock()
	return l.w.Write(b)
}

type serveRequest struct {
	device, capture, registry, register, listen, tokenFile string
	calibrations                                           []string
	options                                                evaluator.Options
	pingRate                                               int // 0 is no pings
}

func parseListen(text string) (string, error) {
	if !strings.Contains(text, ":") {
		text = "127.0.0.1:" + text
	}
	_, port, _ := net.SplitHostPort(text)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return "", errors.New("write a port, or a host and port such as " + defaultListen)
	}
	return text, nil
}

func readServeRequest(f *flagReader) serveRequest {
	r := serveRequest{
		device:       f.String("interface"),
		capture:      f.String("read"),
		registry:     f.String("registry"),
		register:     f.String("register"),
		listen:       parsed(f, "listen", parseListen),
		tokenFile:    f.String("token-file"),
		calibrations: f.StringSlice("calibration"),
		options: evaluator.Options{
			RegisteredOnly: f.Bool("registered-only"),
			Class:          f.String("class"),
			Stale:          parsed(f, "stale", parseLength),
		},
	}
	noArguments(f, "a capture goes after --read")
	f.exclude("interface", "choose one source of packets", "read")
	switch rate := parsed(f, "ping-rate", parseCount); {
	case r.device == "" && r.capture == "":
		f.refuse(errors.New("say where packets come from: --interface NAME, or --read CAPTURE"))
	case len(r.calibrations) == 0:
		f.refuse(
			errors.New(
				`name a calibration, as in --calibration udp.json; "tracekit netcap load --help" tells how to get one`,
			),
		)
	case f.Bool("ping") && r.device == "":
		f.refuse(errors.New("--ping needs --interface: a capture that is read would not show the replies"))
	case f.Bool("ping"):
		r.pingRate = rate
	case f.IsSet("ping-rate"):
		f.refuse(errors.New("--ping-rate is for --ping"))
	}
	checkNetcapFiles(f, append([]string{r.capture, r.register, r.tokenFile}, r.calibrations...), "registry")
	return r
}

func (c *console) serve(ctx context.Context, r serveRequest) error {
	token, err := c.loadToken(ctx, r.tokenFile)
	if err != nil {
		return err
	}
	table, err := c.makeTable(ctx, r)
	if err != nil {
		return err
	}
	if (r.pingRate > 0 || r.options.RegisteredOnly) && len(table.Nodes()) == 0 {
		c.notice("no node is registered yet, and --ping and --registered-only are for those that are; see --register")
	}
	var live *capture.Live
	if r.device != "" {
		live, err = capture.OpenLive(r.device)
		if err != nil {
			return err
		}
		defer live.Close()
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", r.listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	c.notice("serving at http://" + listener.Addr().String())
	if address, _ := netip.ParseAddrPort(listener.Addr().String()); !address.Addr().IsLoopback() && token == "" {
		c.notice(
			"this is beyond loopback and there is no token, so no node can be registered over HTTP; see --token-file",
		)
	}

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return table.Serve(ctx, listener, token) })
	group.Go(func() error {
		if live == nil {
			return c.feed(ctx, table, r.capture)
		}
		return table.Watch(ctx, live)
	})
	if r.pingRate > 0 {
		group.Go(func() error { return table.Ping(ctx, evaluator.PingOptions{Rate: r.pingRate, Interface: r.device}) })
	}
	return group.Wait()
}

// feed returns when ctx is done, even if a pipe keeps the reading waiting.
func (c *console) feed(ctx context.Context, table *evaluator.Table, path string) error {
	done := make(chan error, 1)
	go func() {
		counts, err := c.readCapture(ctx, path, table.Read)
		if err == nil {
			c.noticeAbout(
				path,
				"the capture ended after "+units.Plural(counts.Records, "record")+"; the table stays as it is",
			)
		}
		done <- err
	}()
	select {
	case err := <-done:
		if ctx.Err() == nil {
			return err
		}
	case <-ctx.Done():
	}
	return nil
}

func (c *console) loadToken(ctx context.Context, path string) (string, error) {
	if path == "" {
		return strings.TrimSpace(os.Getenv(tokenVariable)), nil
	}
	return loadFile(ctx, c, path, func(r io.Reader) (string, error) {
		const longest = 1024
		text, err := io.ReadAll(io.LimitReader(lines.Decode(r), longest+1))
		token := strings.TrimSpace(string(text))
		if err == nil &&
			(token == "" || len(text) > longest || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' })) {
			err = errors.New("a token is one word of ASCII, of up to 1 KiB; make one with: openssl rand -hex 16")
		}
		return token, err
	})
}

func (c *console) loadFacts(ctx context.Context, path string) ([]evaluator.Facts, error) {
	return loadFile(ctx, c, path, func(r io.Reader) ([]evaluator.Facts, error) {
		facts, ignored, err := evaluator.ReadFacts(r)
		if len(ignored) > 0 {
			c.noticeAbout(
				path,
				fmt.Sprintf("ignored %s (%s); the facts are name, cpus, mhz, memory_gb, disk_gb, system and class",
					units.Plural(len(ignored), "column"), lines.Quote(strings.Join(ignored, ", "))),
			)
		}
		return facts, err
	})
}

func (c *console) makeTable(ctx context.Context, r serveRequest) (table *evaluator.Table, err error) {
	o, canPing := r.options, false
	for _, path := range r.calibrations {
		calibration, err := c.loadCalibration(ctx, path, "")
		if err != nil {
			return nil, err
		}
		if err := checkClass(o.Class, calibration); err != nil {
			return nil, err
		}
		c.noticesAbout(path, calibration.Warnings())
		o.Calibrations = append(o.Calibrations, calibration)
		canPing = canPing || calibration.Traffic == netcap.ICMP
	}
	if r.pingRate > 0 && !canPing {
		return nil, errors.New("--ping needs a calibration for icmp; add one with another --calibration")
	}
	var facts []evaluator.Facts
	if r.register != "" {
		facts, err = c.loadFacts(ctx, r.register)
		if err != nil {
			return nil, err
		}
	}
	o.Notice = c.notice
	o.Registry = new(evaluator.Registry)
	if r.registry != "" {
		o.Registry, err = evaluator.OpenRegistry(ctx, r.registry)
		if err != nil {
			if strings.HasSuffix(strings.ToLower(r.registry), ".csv") {
				err = fmt.Errorf("%w; a CSV file of nodes goes after --register", err)
			}
			return nil, err
		}
	}
	table, err = evaluator.New(o)
	if err != nil || len(facts) == 0 {
		return table, err
	}
	return table, o.Registry.Register(ctx, facts...)
}
