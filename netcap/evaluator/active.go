package evaluator

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
)

// maxActive is how many answers are made at once. Each may need a copy of the table.
const maxActive = 8

// limitActive lets maxActive requests run at once, and makes others wait. A health check never waits.
//
// A request takes its turn only when all its body has come, and its answer is sent after the
// turn. So the length of a turn does not depend on the client.
func limitActive(next http.Handler) http.Handler {
	active := make(chan struct{}, maxActive)
	takeTurn := func(w http.ResponseWriter, r *http.Request) {
		select {
		case active <- struct{}{}:
			defer func() { <-active }()
			next.ServeHTTP(w, r)
		case <-clientOf(r).disconnected():
		case <-time.After(readTimeout):
			writeError(w, http.StatusServiceUnavailable, errors.New("too many requests are running; try again"))
		}
	}

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/healthz" {
			next.ServeHTTP(w, r)
			return
		}

		client := clientOf(r)
		request := &heldBody{client: client}
		if _, err := io.CopyN(request, r.Body, maxBody+1); err != nil && !errors.Is(err, io.EOF) {
			writeError(w, http.StatusBadRequest, fmt.Errorf("the body did not arrive whole: %w", err))
			return
		}
		received := r.WithContext(r.Context()) // a copy, since net/http goes on using the first body
		received.Body = io.NopCloser(&request.bytes)

		answer := &heldAnswer{heldBody: heldBody{client: client}, header: w.Header(), code: http.StatusOK}
		client.setWorking(true)
		takeTurn(answer, received)
		client.setWorking(false)

		w.WriteHeader(answer.code)
		_, _ = answer.bytes.WriteTo(w) // it fails only if the client has gone
	})
}

// heldBody keeps a body in memory, and counts it against its client.
type heldBody struct {
	client *client
	bytes  bytes.Buffer
}

func (b *heldBody) Write(p []byte) (int, error) {
	b.client.hold(len(p))
	return b.bytes.Write(p)
}

// heldAnswer is an http.ResponseWriter that sends nothing.
type heldAnswer struct {
	heldBody
	header http.Header
	code   int
}

func (a *heldAnswer) Header() http.Header  { return a.header }
func (a *heldAnswer) WriteHeader(code int) { a.code = code }
