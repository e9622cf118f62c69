package service

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"tracekit/netcap/evaluator"
)

const (
	queryTimeout  = 15 * time.Second
	maxAnswerSize = 64 << 20
)

// Query asks a server for nodes.
type Query struct {
	Server *url.URL
	// All asks for unavailable and unknown nodes too.
	All bool
	// Filter has the parameters of the route, such as min_cpus.
	Filter url.Values
}

// SourceState says what a server's source of packets is doing.
type SourceState string

// The states in which an answer is not about the present.
const (
	Down    SourceState = "down"    // the interface is down
	Reading SourceState = "reading" // a capture is being read
	Ended   SourceState = "ended"   // a capture was read to its end
)

// Answer is a server's list of nodes.
type Answer struct {
	Nodes []evaluator.Node `json:"nodes"`
	// Time is the server's clock, which for a capture is the time of its latest packet.
	Time   *time.Time  `json:"time"`
	Source SourceState `json:"source"`
	// Silence is the seconds since its source brought a packet, and Stalled whether that is too long.
	Silence float64 `json:"silence"`
	Stalled bool    `json:"stalled"`
}

// Ask sends the query.
func (q Query) Ask(ctx context.Context) (Answer, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, q.url(), nil)
	if err != nil {
		return Answer{}, err
	}
	client := http.Client{Timeout: queryTimeout}
	response, err := client.Do(request)
	if err != nil {
		return Answer{}, fmt.Errorf(`no answer from %s (%w); start "tracekit netcap serve", or name another --server`,
			q.Server.Host, errors.Unwrap(err))
	}
	defer response.Body.Close()

	var body struct {
		Answer
		Error string
	}
	err = json.NewDecoder(io.LimitReader(response.Body, maxAnswerSize)).Decode(&body)
	if body.Error != "" {
		return Answer{}, fmt.Errorf("%s refuses: %s", q.Server.Host, body.Error)
	}
	if err != nil || response.StatusCode != http.StatusOK || body.Nodes == nil {
		return Answer{}, fmt.Errorf(
			"%s answers %q, with no list of nodes; check that --server names a tracekit netcap serve",
			q.Server.Host, response.Status)
	}
	return body.Answer, nil
}

func (q Query) url() string {
	route := "available"
	if q.All {
		route = "nodes"
	}
	target := q.Server.JoinPath("v1", route)
	target.RawQuery = q.Filter.Encode()
	return target.String()
}
