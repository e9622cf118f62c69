package outside

import (
	"errors"
	"math"

	"tracekit/job"
	"tracekit/replay/site"
)

// A later release may add keys to a version. Any other change makes a new one.
const (
	protocol = "tracekit-scheduler"
	version  = 1
)

type greeting struct {
	Protocol string `json:"protocol"`
	Version  int    `json:"version"`
	Procs    int    `json:"procs"`
}

// message is a [site.Instant]. Times are seconds.
type message struct {
	Now    float64 `json:"now"`
	Idle   int     `json:"idle"`
	Events []event `json:"events"`
}

type event struct {
	Kind     site.EventKind `json:"event"`
	Job      int            `json:"job"`
	Time     float64        `json:"time"`
	Estimate float64        `json:"estimate,omitempty"`
	*queuedJob
}

type queuedJob struct {
	Submit    float64 `json:"submit"`
	Procs     int     `json:"procs"`
	User      string  `json:"user"`
	Group     string  `json:"group"`
	Queue     string  `json:"queue"`
	Partition string  `json:"partition"`
}

func newMessage(instant site.Instant, names *job.Names) message {
	m := message{Now: instant.Now.Seconds(), Idle: instant.Idle, Events: make([]event, len(instant.Events))}
	for i, e := range instant.Events {
		r := e.Request
		m.Events[i] = event{Kind: e.Kind, Job: r.Index, Time: e.Time.Seconds()}
		if e.Kind == site.Queued || e.Kind == site.Corrected {
			m.Events[i].Estimate = r.Requested.Seconds()
		}
		if e.Kind == site.Queued {
			m.Events[i].queuedJob = &queuedJob{
				Submit:    r.Submit.Seconds(),
				Procs:     r.Procs,
				User:      names.Text(r.User),
				Group:     names.Text(r.Group),
				Queue:     names.Text(r.Queue),
				Partition: names.Text(r.Partition),
			}
		}
	}
	return m
}

type decision struct {
	Start []int    `json:"start"`
	Wake  *float64 `json:"wake"`
}

func (d decision) parse() (site.Decision, error) {
	const latestWake = 1e15 // seconds; far beyond any schedule, and far from overflow
	switch {
	case d.Start == nil:
		return site.Decision{}, errors.New(`answers without a list "start"; to start nothing, send {"start": []}`)
	case d.Wake == nil:
		return site.Decision{Start: d.Start}, nil
	}
	wake := math.Round(min(*d.Wake, latestWake) * float64(job.Second))
	if wake <= 0 {
		return site.Decision{}, errors.New("asks to be woken at a time that is not later")
	}
	return site.Decision{Start: d.Start, Wake: job.Time(wake)}, nil
}
