package evaluator

import (
	"math"
	"net/http"
	"time"

	"tracekit/internal/render/units"
)

// stallLimit is how long a source may bring no packet before it counts as stalled, unless states go stale sooner.
const stallLimit = 5 * time.Second

// status is the part of each answer that says how current it is.
type status struct {
	// Time is the table's clock, which for a file is the capture's.
	Time   *time.Time   `json:"time"`
	Source sourceStatus `json:"source"`
	// Silence is the seconds, by the server's own clock, since the source last brought a packet.
	Silence float64 `json:"silence"`
	Stalled bool    `json:"stalled"`
}

// status needs t.mu.
func (t *Table) status() status {
	silence := time.Since(t.source.lastArrival)
	expectsPackets := t.source.status != down && t.source.status != ended
	s := status{
		Source:  t.source.status,
		Silence: thousandths(silence.Seconds()),
		Stalled: expectsPackets && silence > min(stallLimit, time.Duration(t.stale)),
	}
	if t.now != 0 {
		s.Time = new(time.Unix(0, t.now).UTC())
	}
	return s
}

// fault says why the table is not about the present, or is empty if it is.
func (s status) fault() string {
	switch {
	case s.Source == down:
		return "the interface is down"
	case s.Source == ended:
		return "the capture has ended"
	case s.Stalled:
		return "the capture has stalled: no packet for " + units.Duration(math.Round(s.Silence))
	}
	return ""
}

// serveHealth answers 200 even with a fault, which a restart would not fix.
func (t *Table) serveHealth(w http.ResponseWriter, _ *http.Request) {
	health := struct {
		Status string `json:"status"`
		status
		Reason string `json:"reason,omitempty"`
	}{Status: "ok"}
	t.locked(func() { health.status = t.status() })
	health.Reason = health.fault()
	if health.Reason != "" {
		health.Status = "degraded"
	}
	writeJSON(w, http.StatusOK, health)
}
