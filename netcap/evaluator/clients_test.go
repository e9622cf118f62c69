package evaluator

import (
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

// upload is a request whose body never ends.
const upload = "PUT /v1/nodes/10.0.0.1 HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{"

// send opens a connection that lasts as long as the test, and sends text on it.
func send(t *testing.T, server, text string) net.Conn {
	t.Helper()
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", server)
	check(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	check(t, conn.SetDeadline(time.Now().Add(time.Minute)))
	_, err = io.WriteString(conn, text)
	check(t, err)
	return conn
}

func expectAnswer(t *testing.T, server, request string) {
	t.Helper()
	answer, err := io.ReadAll(send(t, server, request))
	if !strings.HasPrefix(string(answer), "HTTP/1.0 200") {
		t.Errorf("%q: got %.200q and %v", request, answer, err)
	}
}

func isStillWaiting(conn net.Conn) bool {
	_ = conn.SetReadDeadline(time.Now().Add(time.Millisecond))
	_, err := conn.Read(make([]byte, 1))
	return errors.Is(err, os.ErrDeadlineExceeded)
}

// The stalled clients must still be connected at the end, or the queries have waited for a timeout.
func TestStalledUploadsDoNotBlockQueries(t *testing.T) {
	server := listen(t, cluster(t))
	var stalled []net.Conn
	for range 4 * maxActive {
		stalled = append(stalled, send(t, server, upload))
	}
	expectAnswer(t, server, "GET /v1/available HTTP/1.0\r\n\r\n")
	expectAnswer(t, server, "PUT /v1/nodes/10.0.0.2 HTTP/1.0\r\nHost: localhost\r\nContent-Length: 2\r\n\r\n{}")
	if slices.ContainsFunc(stalled, func(conn net.Conn) bool { return !isStillWaiting(conn) }) {
		t.Error("the answers came only after a stalled client had timed out")
	}
}

// stalledReader is a client that takes no answer until the test ends.
type stalledReader struct {
	heldAnswer
	t       *testing.T
	stalled chan<- struct{}
}

func (r *stalledReader) Write([]byte) (int, error) {
	r.stalled <- struct{}{}
	<-r.t.Context().Done()
	return 0, io.ErrClosedPipe
}

func TestStalledDownloadsDoNotBlockQueries(t *testing.T) {
	h := cluster(t).handler(loopback, "")
	stalled := make(chan struct{})
	for range maxActive {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "/v1/nodes", http.NoBody)
		check(t, err)
		go h.ServeHTTP(&stalledReader{heldAnswer: heldAnswer{header: http.Header{}}, t: t, stalled: stalled}, request)
		<-stalled
	}
	if code, body := call(h, http.MethodGet, "/v1/available", ""); code != http.StatusOK {
		t.Errorf("got %d %s", code, body)
	}
}

func TestAFullServerDisconnectsTheLongestStalled(t *testing.T) {
	server := listen(t, cluster(t))
	var stalled []net.Conn
	for range maxConnections + 10 {
		stalled = append(stalled, send(t, server, upload))
	}
	expectAnswer(t, server, "GET /v1/available HTTP/1.0\r\n\r\n")
	if isStillWaiting(stalled[0]) || !isStillWaiting(stalled[20]) {
		t.Error("want the first clients disconnected, and only those")
	}
}

func TestHeldMemoryIsLimited(t *testing.T) {
	all := newClients()
	var list []*client
	for i := range 3 {
		conn, _ := net.Pipe()
		c := all.admit(t.Context(), conn)
		c.since = time.Unix(int64(i), 0)
		c.hold(maxHeld / 2)
		list = append(list, c)
	}
	if all.held != maxHeld || len(all.open) != 2 || all.open[list[0].conn] != nil {
		t.Errorf("%d clients hold %d bytes", len(all.open), all.held)
	}

	all.follow(list[1].conn, http.StateIdle)
	all.follow(list[2].conn, http.StateClosed)
	if all.held != 0 || len(all.open) != 1 {
		t.Errorf("after their requests, %d clients hold %d bytes", len(all.open), all.held)
	}
}
