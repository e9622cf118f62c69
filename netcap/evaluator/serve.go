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

	"golang.org/x/net/netutil"
)

const (
	maxConnections = 1024
	maxHeader      = 16 << 10
	// maxAtWork is how many requests may hold a body or a copy of the table at once.
	maxAtWork = 8

	headerTimeout, readTimeout, writeTimeout, idleTimeout = 5 * time.Second, 10 * time.Second, 20 * time.Second, 30 * time.Second
	// lastAnswers is how long requests get to finish when the server stops.
	lastAnswers = 300 * time.Millisecond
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
	server := &http.Server{
		Handler:           t.handler(listener.Addr(), token),
		MaxHeaderBytes:    maxHeader - 4096, // which net/http adds
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       readTimeout,
		WriteTimeout:      writeTimeout,
		IdleTimeout:       idleTimeout,
		ErrorLog:          log.New(noticeWriter(t.options.Notice), "", 0),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(netutil.LimitListener(listener, maxConnections)) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastAnswers)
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

// handler puts the guards before the routes, for a server that listens at an address.
func (t *Table) handler(listening net.Addr, token string) http.Handler {
	routes := t.routes()
	origins := http.NewCrossOriginProtection()
	atWork := make(chan struct{}, maxAtWork)
	tcp, _ := listening.(*net.TCPAddr)
	private := tcp != nil && tcp.IP.IsLoopback()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set(
			"Content-Security-Policy",
			"default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'",
		)
		switch {
		case r.Method == http.MethodGet || r.Method == http.MethodHead:
		case origins.Check(r) != nil:
			refuse(w, http.StatusForbidden, errors.New("a web page of another origin cannot write"))
			return
		case token != "" && !bears(r, token):
			w.Header().Set("WWW-Authenticate", "Bearer")
			refuse(
				w,
				http.StatusUnauthorized,
				errors.New("writes need the server's token, as the header Authorization: Bearer TOKEN"),
			)
			return
		case token == "" && !private:
			refuse(
				w,
				http.StatusForbidden,
				errors.New("this server listens beyond loopback and has no token, so it takes no writes"),
			)
			return
		case token == "" && !namesLoopback(r.Host):
			// A page can point its own name at 127.0.0.1, and is then of the same origin.
			refuse(
				w,
				http.StatusForbidden,
				errors.New("without a token, writes must be addressed to localhost or a loopback address"),
			)
			return
		}
		if r.URL.Path != "/healthz" {
			select {
			case atWork <- struct{}{}:
				defer func() { <-atWork }()
			case <-time.After(readTimeout):
				refuse(w, http.StatusServiceUnavailable, errors.New("too many requests are at work; try again"))
				return
			}
		}
		routes.ServeHTTP(w, r)
	})
}

func bears(r *http.Request, token string) bool {
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	a := sha256.Sum256([]byte(given))
	b := sha256.Sum256([]byte(token)) // of one length
	return strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare(a[:], b[:]) == 1
}

func namesLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	address, err := netip.ParseAddr(name)
	return strings.EqualFold(name, "localhost") || err == nil && address.IsLoopback()
}
