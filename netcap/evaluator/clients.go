package evaluator

import (
	"context"
	"net"
	"net/http"
	"sync"
	"time"
)

const (
	maxConnections = 1024
	// maxHeld is the bytes of all bodies that are being received or sent.
	maxHeld = 64 << 20
	// patience is how long a full server waits for a client before it gives the connection to another.
	patience = 250 * time.Millisecond
)

// clients shares out connections and memory. When either runs short, the client that has kept
// the server waiting longest is disconnected. So no number of stalled clients locks the others out.
type clients struct {
	mu   sync.Mutex // also guards the fields of each client
	open map[net.Conn]*client
	held int // the sum over open
}

// client is one connection. The methods of a nil client do nothing.
type client struct {
	all     *clients
	conn    net.Conn
	gone    chan struct{} // closed when it is disconnected
	since   time.Time     // when the server began to wait for its request, or for it to take the answer
	working bool          // whether it is the client that waits, for its answer to be made
	held    int           // bytes
}

// clientKey leads from a request's context to its client.
type clientKey struct{}

func clientOf(r *http.Request) *client {
	c, _ := r.Context().Value(clientKey{}).(*client)
	return c
}

func newClients() *clients { return &clients{open: map[net.Conn]*client{}} }

// admit waits until there is room for a new connection. It returns nil if ctx ends first.
func (all *clients) admit(ctx context.Context, conn net.Conn) *client {
	for ctx.Err() == nil {
		if c := all.tryAdmit(conn); c != nil {
			return c
		}
		time.Sleep(patience / 25)
	}
	return nil
}

func (all *clients) tryAdmit(conn net.Conn) *client {
	all.mu.Lock()
	defer all.mu.Unlock()
	if len(all.open) >= maxConnections {
		stalled := all.oldest(func(c *client) bool { return !c.working })
		if stalled == nil || time.Since(stalled.since) < patience {
			return nil
		}
		all.disconnect(stalled)
	}
	c := &client{all: all, conn: conn, gone: make(chan struct{}), since: time.Now()}
	all.open[conn] = c
	return c
}

// follow is the server's ConnState.
func (all *clients) follow(conn net.Conn, state http.ConnState) {
	all.mu.Lock()
	defer all.mu.Unlock()
	c := all.open[conn]
	switch {
	case c == nil:
	case state == http.StateClosed:
		all.disconnect(c)
	case state == http.StateIdle:
		all.held -= c.held
		c.held = 0
		c.since = time.Now()
	}
}

// oldest returns nil if no client is eligible.
func (all *clients) oldest(eligible func(*client) bool) *client {
	var oldest *client
	for _, c := range all.open {
		if eligible(c) && (oldest == nil || c.since.Before(oldest.since)) {
			oldest = c
		}
	}
	return oldest
}

func (all *clients) disconnect(c *client) {
	_ = c.conn.Close() // it may be closed already
	close(c.gone)
	all.held -= c.held
	delete(all.open, c.conn)
}

// hold counts more bytes as kept for c, until its request ends.
func (c *client) hold(bytes int) {
	if c == nil {
		return
	}
	all := c.all
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.open[c.conn] == nil {
		return
	}

	c.held += bytes
	all.held += bytes
	for all.held > maxHeld && all.held > c.held {
		all.disconnect(all.oldest(func(other *client) bool { return other != c && other.held > 0 }))
	}
}

func (c *client) disconnected() <-chan struct{} {
	if c == nil {
		return nil
	}
	return c.gone
}

func (c *client) setWorking(working bool) {
	if c == nil {
		return
	}
	c.all.mu.Lock()
	defer c.all.mu.Unlock()
	c.working = working
	c.since = time.Now()
}
