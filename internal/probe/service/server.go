// Package service runs an evaluator as an HTTP server, and has the client that queries one.
package service

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"tracekit/internal/files/lines"
	"tracekit/internal/files/lock"
	"tracekit/internal/files/outfile"
	"tracekit/netcap"
	"tracekit/netcap/capture"
	"tracekit/netcap/evaluator"
)

// ClaimRegistry keeps other servers from a registry's file, where they would overwrite each
// other's changes. It also fails if the file cannot be written.
func ClaimRegistry(path string) (lock.Lock, error) {
	if err := outfile.Check(path); err != nil {
		return lock.Lock{}, err
	}

	// Each change replaces the registry's file, so the lock is on another, beside it.
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		target = path // it is yet to be made
	}
	folder, name := filepath.Split(target)
	claim, err := lock.Try(folder + "." + name + ".lock")
	if errors.Is(err, lock.ErrHeld) {
		return claim, fmt.Errorf("%s is in use by another netcap serve; stop that, or choose another --registry", path)
	}
	return claim, err
}

// NewTable returns a table with the nodes registered in it. The registry is kept in the
// file at registryPath, or only in memory if that is empty.
func NewTable(
	ctx context.Context,
	options evaluator.Options,
	registryPath string,
	nodes []evaluator.Facts,
) (*evaluator.Table, error) {
	registry, err := openRegistry(ctx, registryPath)
	if err != nil {
		return nil, err
	}
	options.Registry = registry
	table, err := evaluator.New(options)
	if err != nil || len(nodes) == 0 {
		return table, err
	}
	return table, registry.Register(ctx, nodes...)
}

// WithDefaultCost weighs the errors of a calibration for which the operator has given no cost. Pings miss
// a saturated node far more often than a sender does, so they err on the safe side.
func WithDefaultCost(c *netcap.Calibration) (*netcap.Calibration, error) {
	if c.Traffic == netcap.ICMP && c.Method == netcap.Profile && !c.Lags() {
		return c.WithFalseFreeCost(2)
	}
	return c, nil
}

func openRegistry(ctx context.Context, path string) (*evaluator.Registry, error) {
	if path == "" {
		return new(evaluator.Registry), nil
	}
	registry, err := evaluator.OpenRegistry(ctx, path)
	if err != nil && strings.HasSuffix(strings.ToLower(path), ".csv") {
		return nil, fmt.Errorf("%w; a CSV file of nodes goes after --register", err)
	}
	return registry, err
}

// ReadToken reads a file that holds a server's token.
func ReadToken(r io.Reader) (string, error) {
	const maxSize = 1024
	text, err := io.ReadAll(io.LimitReader(lines.Decode(r), maxSize+1))
	if err != nil {
		return "", err
	}
	token := strings.TrimSpace(string(text))
	notInWord := func(r rune) bool { return r <= ' ' || r > '~' }
	if token == "" || len(text) > maxSize || strings.ContainsFunc(token, notInWord) {
		return "", errors.New("a token is one word of ASCII, of up to 1 KiB; make one with: openssl rand -hex 16")
	}
	return token, nil
}

// Settings say where a server listens, and where its packets come from.
type Settings struct {
	Listen string // HOST:PORT
	Token  string // what writes need; may be empty
	// Interface is where to capture. If it is empty, Feed gives the table its packets.
	Interface string
	Feed      func(context.Context, *evaluator.Table) error
	// PingRate is the most pings a second, or 0 for none.
	PingRate int
}

// Server is a table with its sockets.
type Server struct {
	table    *evaluator.Table
	settings Settings
	live     *capture.Live // nil without an interface
	listener net.Listener
}

// Open opens the interface and the listener. Run closes them.
func Open(ctx context.Context, table *evaluator.Table, settings Settings) (*Server, error) {
	s := &Server{table: table, settings: settings}
	var err error
	if settings.Interface != "" {
		s.live, err = capture.OpenLive(settings.Interface)
		if err != nil {
			return nil, err
		}
	}
	s.listener, err = new(net.ListenConfig).Listen(ctx, "tcp", settings.Listen)
	if err != nil {
		s.closeInterface()
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	return s, nil
}

func (s *Server) closeInterface() {
	if s.live != nil {
		s.live.Close()
	}
}

// Address returns the host and port at which the server listens.
func (s *Server) Address() string { return s.listener.Addr().String() }

// ReadOnly reports whether the server refuses all writes: it listens beyond loopback, with no token.
func (s *Server) ReadOnly() bool {
	address, _ := netip.ParseAddrPort(s.Address())
	return !address.Addr().IsLoopback() && s.settings.Token == ""
}

// Run captures, pings and answers until ctx is done, or one of the three fails.
func (s *Server) Run(ctx context.Context) error {
	defer s.closeInterface()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return s.table.Serve(ctx, s.listener, s.settings.Token) })
	if s.live != nil {
		group.Go(func() error { return s.table.Watch(ctx, s.live) })
	} else {
		group.Go(func() error { return s.feed(ctx) })
	}
	if s.settings.PingRate > 0 {
		options := evaluator.PingOptions{Rate: s.settings.PingRate, Interface: s.settings.Interface}
		group.Go(func() error { return s.table.Ping(ctx, options) })
	}
	return group.Wait()
}

// feed returns when ctx is done, even if Feed is blocked on a pipe.
func (s *Server) feed(ctx context.Context) error {
	done := make(chan error, 1)
	go func() { done <- s.settings.Feed(ctx, s.table) }()
	select {
	case err := <-done:
		if ctx.Err() == nil {
			return err
		}
	case <-ctx.Done():
	}
	return nil
}
