package site

import (
	"math"

	"tracekit/job"
)

// slurm is Slurm's scheduler: a main pass, which never backfills, and a backfill pass.
//
// A pass after which nothing has changed would start nothing, so it is left out. That keeps a
// long quiet time from costing anything.
type slurm struct {
	*engine
	settings *Slurm

	fullPasses clock
	fullDue    job.Time
	shortDue   job.Time
	lastMain   job.Time
	closed     nodeSet
	isClosed   []bool // by partition

	backfill     *slurmBackfill
	backfillFrom job.Time // the earliest instant for the next backfill pass
	backfillDue  job.Time
}

func newSlurm(e *engine, settings *Slurm, firstFull, firstBackfill job.Time) *slurm {
	return &slurm{
		engine:       e,
		settings:     settings,
		fullPasses:   clock{first: firstFull, interval: settings.Interval},
		fullDue:      never,
		shortDue:     never,
		lastMain:     e.now - settings.Delay,
		closed:       e.machine.noNodes(),
		isClosed:     make([]bool, len(e.partitions)),
		backfill:     newSlurmBackfill(e, settings),
		backfillFrom: firstBackfill,
		backfillDue:  never,
	}
}

func (s *slurm) next() job.Time { return min(s.fullDue, s.shortDue, s.backfillDue) }

func (s *slurm) notice(what event) {
	s.noticeChange(s.now)
	isEnd := what == jobEnded || what == jobEndedEarly
	switch {
	case isEnd && s.settings.Epilog, what == submittedInteractively && !s.settings.Defer:
		s.shortDue = s.now
	case what != becameEligible && what != prioritiesChanged:
		lastFull := s.fullPasses.from(s.now) - s.settings.Interval
		served := max(s.lastMain, lastFull) + s.settings.Delay
		s.shortDue = min(s.shortDue, max(served, s.now))
	}
}

// noticeChange makes the timed passes due, at the given instant at the earliest.
func (s *slurm) noticeChange(from job.Time) {
	s.fullDue = s.fullPasses.from(from)
	if s.settings.Backfill {
		s.backfillDue = max(s.backfillFrom, from)
	}
}

func (s *slurm) run() {
	if s.fullDue <= s.now || s.shortDue <= s.now {
		depth := s.settings.QueueDepth
		if s.fullDue <= s.now {
			depth = math.MaxInt
			s.fullDue = never
		}
		s.shortDue = never
		s.lastMain = s.now
		s.mainPass(depth)
		if s.anyStarted {
			s.noticeChange(s.now)
			s.fullDue = s.fullPasses.from(s.now + job.Millisecond)
		}
		s.sweepQueue()
	}

	if s.backfillDue <= s.now {
		s.backfillDue = never
		s.backfillFrom = s.now + s.settings.BackfillInterval
		s.backfill.pass()
		if s.anyStarted {
			s.noticeChange(s.now + job.Millisecond)
		}
		s.sweepQueue()
	}
}

// mainPass starts jobs in order. The first that does not fit closes its partition, and all the
// partition's nodes to other partitions too.
func (s *slurm) mainPass(depth int) {
	clear(s.closed)
	clear(s.isClosed)
	open := len(s.partitions)
	for _, t := range s.queue {
		if depth == 0 || open == 0 || s.machine.idleProcs == 0 {
			return
		}
		reached := t.limitReached(s.now)
		notEligible := reached != nil && reached.isDependency || s.hasStarted(t)
		if notEligible || s.isClosed[t.partition.index] {
			continue
		}
		depth--

		blocks := reached != nil && s.settings.StopAtLimit
		if reached == nil && !t.isShutOut(s.now) && !s.startIfFits(t, s.closed) {
			blocks = t.reservation == nil && s.couldFitBesideOutages(t) && s.settings.isOwedPlace(t, s.now)
		}
		if blocks {
			s.isClosed[t.partition.index] = true
			s.closed.addAll(t.partition.choice(s.machine, "").nodes)
			open--
		}
	}
}

// isOwedPlace reports whether t is old and high enough to keep nodes from later jobs.
func (s *Slurm) isOwedPlace(t *task, now job.Time) bool {
	return now-t.eligible >= s.MinAgeToPlan && (s.MinPriorityToPlan == 0 || -t.key >= s.MinPriorityToPlan)
}
