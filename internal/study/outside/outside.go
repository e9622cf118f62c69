// Package outside lets another program schedule the jobs of a replay. docs/reference/schedulers.md
// has the protocol.
package outside

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"tracekit/internal/files/lines"
	"tracekit/internal/render/units"
	"tracekit/job"
	"tracekit/replay"
	"tracekit/replay/site"
)

// DefaultTimeout is the time that a program has for each answer.
const DefaultTimeout = 10 * time.Second

// Program is a scheduler that talks over its standard input and output.
type Program struct {
	Command string        // for the system's shell
	Timeout time.Duration // 0 for DefaultTimeout
}

// Error reports a program that has died, stalled or broken the protocol.
type Error struct {
	Err       error    // a clause, with the program as its subject
	Message   string   // the last line that it was sent
	Answer    string   // its answer to that, if any
	LastWords []string // the last lines of its standard error
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Excerpt returns the end of the conversation, in lines.
func (e *Error) Excerpt() []string {
	excerpt := []string{"it was sent: " + abridged(e.Message)}
	if e.Answer != "" {
		excerpt = append(excerpt, "it answered: "+abridged(e.Answer))
	}
	if len(e.LastWords) > 0 {
		excerpt = append(excerpt, "its last words:")
	}
	for _, line := range e.LastWords {
		excerpt = append(excerpt, "  "+abridged(line))
	}
	return excerpt
}

// Run starts the program, and hands it as a decider to simulate. When Run returns, the program
// and all that it has started are gone.
func (p Program) Run(
	ctx context.Context,
	w *replay.Workload,
	simulate func(site.Decider) (*site.Replay, error),
) (*site.Replay, error) {
	child, err := start(ctx, p.Command, cmp.Or(p.Timeout, DefaultTimeout))
	if err != nil {
		return nil, fmt.Errorf("the scheduler %s cannot be started: %w", lines.Quote(p.Command), err)
	}

	c := &conversation{child: child, names: w.Table().Names()}
	var replayed *site.Replay
	err = c.greet(w.Procs())
	if err == nil {
		replayed, err = simulate(c)
	}
	if err == nil {
		child.dismiss()
	}
	child.stop()

	_, isDecision := errors.AsType[*site.DecisionError](err)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil && (isDecision || !c.greeted):
		return nil, &Error{Err: err, Message: string(c.message), Answer: string(c.answer), LastWords: child.lastWords()}
	}
	return replayed, err
}

// conversation is the [site.Decider] that asks a child.
type conversation struct {
	child   *child
	names   *job.Names
	greeted bool

	message, answer []byte // the last ones
}

func (c *conversation) greet(procs int) error {
	var answer struct {
		Version int `json:"version"`
	}
	err := ask(c, greeting{Protocol: protocol, Version: version, Procs: procs}, &answer)
	if err == nil && answer.Version != version {
		err = fmt.Errorf(`does not answer the first line with {"version": %d}`, version)
	}
	if err != nil {
		return fmt.Errorf("at its start, the scheduler %w", err)
	}
	c.greeted = true
	return nil
}

// Decide implements [site.Decider].
func (c *conversation) Decide(_ context.Context, instant site.Instant) (site.Decision, error) {
	var answer decision
	if err := ask(c, newMessage(instant, c.names), &answer); err != nil {
		return site.Decision{}, err
	}
	return answer.parse()
}

func ask[M, A any](c *conversation, message M, answer *A) error {
	var err error
	c.answer = nil
	c.message, err = json.Marshal(message)
	if err != nil {
		return err
	}
	c.answer, err = c.child.exchange(append(c.message, '\n'))
	if err != nil {
		return err
	}

	err = json.Unmarshal(c.answer, answer)
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mistyped.Field != "" {
		return fmt.Errorf("answers with a wrong type, %s, in %q", mistyped.Value, mistyped.Field)
	}
	if err != nil {
		return errors.New("answers with a line that is no JSON object; print all else to standard error")
	}
	return nil
}

func abridged(line string) string {
	const most = 400 // bytes
	if len(line) <= most {
		return line
	}
	return strings.ToValidUTF8(line[:most], "") + "… (" + units.Count(len(line)) + " bytes)"
}
