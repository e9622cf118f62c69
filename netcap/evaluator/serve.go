package evaluator

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"log"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"
)

const (
	maxHeader = 16 << 10

	headerTimeout = 5 * time.Second
	readTimeout   = 10 * time.Second
	writeTimeout  = 20 * time.Second
	idleTimeout   = 30 * time.Second
	// shutdownGrace is how long requests get to finish when the server stops.
	shutdownGrace = 300 * time.Millisecond
)

// Serve answers HTTP requests until ctx is done, and then closes the listener. It limits their
// time, size and number. The manual lists the routes.
//
// Anybody may read. If there is a token, writes need it as "Authorization: Bearer TOKEN". If
// there is none, they are taken only if the listener is on loopback. A web page of another
// origin cannot write in either case.
func (t *Table) Serve(ctx context.Context, listener net.Listener, token string) error {
	if t.nodes == nil {
		return errNotMade
	}
	clients := newClients()
	server := &http.Server{
		ConnContext: func(base context.Context, conn net.Conn) context.Context {
			return context.WithValue(base, clientKey{}, clients.admit(ctx, conn))
		},
		ConnState:         clients.follow,
		Handler:           t.handler(listener.Addr(), token),
		MaxHeaderBytes:    maxHeader - 4096, // net/http allows 4096 more
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       readTimeout,
		WriteTimeout:      writeTimeout,
		IdleTimeout:       idleTimeout,
		ErrorLog:          log.New(noticeWriter(t.options.Notice), "", 0),
	}

	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}

	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}

type noticeWriter func(string)

func (notice noticeWriter) Write(b []byte) (int, error) {
	notice(strings.TrimSpace(string(b)))
	return len(b), nil
}

// handler puts the checks of access and load before the routes, for a server that listens at an address.
func (t *Table) handler(listening net.Addr, token string) http.Handler {
	tcp, isTCP := listening.(*net.TCPAddr)
	access := writeAccess{
		token:    token,
		loopback: isTCP && tcp.IP.IsLoopback(),
		origins:  http.NewCrossOriginProtection(),
	}
	routes := limitActive(t.routes())

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("Content-Security-Policy", contentSecurityPolicy())
		code, err := access.check(r)
		if err != nil {
			if code == http.StatusUnauthorized {
				w.Header().Set("WWW-Authenticate", "Bearer")
			}
			writeError(w, code, err)
			return
		}
		routes.ServeHTTP(w, r)
	})
}

// writeAccess decides who may change the registry.
type writeAccess struct {
	token    string
	loopback bool // whether the server listens only on loopback
	origins  *http.CrossOriginProtection
}

// check returns an error, with its HTTP status, for a request that is refused.
func (a writeAccess) check(r *http.Request) (code int, err error) {
	switch {
	case r.Method == http.MethodGet || r.Method == http.MethodHead:
		return http.StatusOK, nil
	case a.origins.Check(r) != nil:
		return http.StatusForbidden, errors.New("a web page of another origin cannot write")
	case a.token != "" && !hasToken(r, a.token):
		return http.StatusUnauthorized,
			errors.New("writes need the server's token, as the header Authorization: Bearer TOKEN")
	case a.token == "" && !a.loopback:
		return http.StatusForbidden,
			errors.New("this server listens beyond loopback and has no token, so it takes no writes")
	case a.token == "" && !isLoopbackHost(r.Host):
		// DNS rebinding: a page can point its own name at 127.0.0.1, and is then of the same origin.
		return http.StatusForbidden,
			errors.New("without a token, writes must be addressed to localhost or a loopback address")
	}
	return http.StatusOK, nil
}

// hasToken compares hashes, so that the time it takes shows neither the token nor its length.
func hasToken(r *http.Request, token string) bool {
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	got := sha256.Sum256([]byte(given))
	want := sha256.Sum256([]byte(token))
	return strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare(got[:], want[:]) == 1
}

func isLoopbackHost(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	address, err := netip.ParseAddr(name)
	return strings.EqualFold(name, "localhost") || err == nil && address.IsLoopback()
}
