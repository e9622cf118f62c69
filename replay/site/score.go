package site

import (
	"errors"
	"maps"
	"math"
	"slices"

	"tracekit/job"
)

// Score is a priority of the kind that can be learned from a log: a sum of terms, each times its
// weight, with the highest sum first. Weights may be below 0. No term depends on the size of the
// machine, so they keep their meaning on another one.
type Score struct {
	Age     float64 // for each hour since the job became eligible
	LogAge  float64 // for each doubling of 1 + those hours
	Size    float64 // for each processor
	LogSize float64 // for each doubling of the processors
	LogTime float64 // for each doubling of the requested time
	// Usage is for each doubling of 1 + the processors that the job's user has held on average,
	// with the past fading by HalfLife.
	Usage    float64
	HalfLife job.Time

	// These are added for the jobs of a queue, a partition or a QOS, by its name.
	Queues, Partitions, QOS map[string]float64
}

func (s *Score) validate(other *Multifactor) error {
	if s == nil {
		return nil
	}
	weights := []float64{s.Age, s.LogAge, s.Size, s.LogSize, s.LogTime, s.Usage}
	for _, byName := range []map[string]float64{s.Queues, s.Partitions, s.QOS} {
		weights = slices.AppendSeq(weights, maps.Values(byName))
	}
	switch {
	case other != nil:
		return errors.New("the priority may be multifactor or a score, but not both")
	case !areAmounts(math.Abs(slices.Min(weights)), math.Abs(slices.Max(weights))):
		return errors.New("a weight of the score is not a number, or is far too large")
	case !areTimes(s.HalfLife) || s.Usage != 0 && s.HalfLife < job.Second:
		return errors.New("a score that weighs usage needs a half-life of at least 1 s")
	}
	return nil
}

// scorePeriod is the least time between two ratings of the whole queue.
const scorePeriod = 5 * job.Minute

// score is the priority that [Score] describes. A task's key is minus its score at the last
// rating, and its tieKey is minus the terms that do not change.
type score struct {
	*engine
	weights *Score
	rated   job.Time
	users   map[job.Name]*recentUse
}

// recentUse follows du/dt = (procs − u)·ln 2/half-life, which has a closed form while procs stays.
type recentUse struct {
	procs, mean float64
	since       job.Time

	term  float64 // of the score, at rated
	rated job.Time
}

func newScore(e *engine, weights *Score) *score {
	return &score{engine: e, weights: weights, rated: e.now, users: map[job.Name]*recentUse{}}
}

func (s *score) next() job.Time  { return never }
func (s *score) started(t *task) { s.charge(t.user, t.size.procs) }
func (s *score) ended(t *task)   { s.charge(t.user, -t.size.procs) }

func (s *score) advance() bool {
	if s.now < s.rated+scorePeriod {
		return false
	}
	s.rated = s.now
	for _, t := range s.queue {
		s.rate(t)
	}
	return true
}

func (s *score) enqueued(t *task) {
	w := s.weights
	fixed := w.Size*t.size.procs + w.LogSize*math.Log2(t.size.procs) + w.LogTime*math.Log2(t.length.Seconds())
	fixed += w.Queues[s.names.Text(t.queue)] + w.Partitions[t.ownerKey.partition] + w.QOS[s.names.Text(t.qos)]
	t.tieKey = -fixed
	s.rate(t)
}

func (s *score) rate(t *task) {
	w := s.weights
	hours := float64(max(s.rated-t.eligible, 0)) / float64(job.Hour)
	t.key = t.tieKey - w.Age*hours
	if w.LogAge != 0 {
		t.key -= w.LogAge * math.Log2(1+hours)
	}
	if w.Usage == 0 {
		return
	}

	use := s.users[t.user]
	if use == nil {
		return
	}
	if use.rated != s.rated {
		s.fade(use)
		use.term = w.Usage * math.Log2(1+use.mean)
		use.rated = s.rated
	}
	t.key -= use.term
}

func (s *score) charge(user job.Name, procs float64) {
	if s.weights.Usage == 0 {
		return
	}
	use := s.users[user]
	if use == nil {
		use = &recentUse{since: s.now}
		s.users[user] = use
	}
	s.fade(use)
	use.procs += procs
}

func (s *score) fade(use *recentUse) {
	kept := math.Exp2(float64(use.since-s.now) / float64(s.weights.HalfLife))
	use.mean = use.procs + (use.mean-use.procs)*kept
	use.since = s.now
}
