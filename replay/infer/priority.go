package infer

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"tracekit/job"
	"tracekit/replay/site"
)

// Priority is the evidence for the order of the queue.
type Priority struct {
	// Choices counts the moments at which the scheduler started some jobs and left others, any of
	// which could have started.
	Choices int
	// Arrival and Score are the shares of those in which the first job by arrival, and by the
	// learned score, did start. The site has the score only if it is clearly better.
	Arrival, Score float64
}

const (
	leastChoices = 30
	// leastGain is what a term must add to the log-likelihood of the choices.
	leastGain = 6.0
	// mostClasses is how many queues, partitions or QOS get a weight of their own.
	mostClasses = 8
)

// term is one part of a [site.Score].
type term struct {
	value func(j *record, now job.Time) float64 // called with times that never go back
	set   func(s *site.Score, weight float64)
	// sign, if not 0, is that which the weight must have. No scheduler punishes waiting or rewards use.
	sign float64
	// rivals, if not empty, names terms of which only the best is taken.
	rivals   string
	isCurved bool // whether it is the logarithm of another term
}

func (h *history) findPriority() Priority {
	choices := h.findChoices()
	p := Priority{Choices: len(choices)}
	if len(choices) == 0 {
		return p
	}
	var byArrival hits
	for _, c := range choices {
		byArrival = append(byArrival, c.started[0])
	}
	p.Arrival = byArrival.share()
	if len(choices) < leastChoices {
		return p
	}

	terms := h.terms(choices)
	m := newLogit(choices, terms)
	// Most schedulers add up plain terms. Logarithms of age and size fit stray choices more easily,
	// but go wrong for the oldest and widest jobs, which few choices show.
	best := selectTerms(m, terms, func(t term) bool { return !t.isCurved })
	if curved := selectTerms(m, terms, func(term) bool { return true }); m.hits(curved).clearlyBeat(m.hits(best)) {
		best = curved
	}
	byScore := m.hits(best)
	p.Score = byScore.share()
	if !byScore.clearlyBeat(byArrival) {
		return p
	}

	h.site.Score = new(site.Score)
	for i, k := range best.terms {
		terms[k].set(h.site.Score, threeDigits(best.weights[i]/m.scales[k]))
	}
	return p
}

// selectTerms adds the most promising term, for as long as one gains enough.
func selectTerms(m *logit, terms []term, isAllowed func(term) bool) fitted {
	best := m.fit(nil, nil)
	var left []int
	for k, t := range terms {
		if isAllowed(t) {
			left = append(left, k)
		}
	}
	for len(left) > 0 {
		promise := m.promise(best)
		slices.SortStableFunc(left, func(a, b int) int { return cmp.Compare(promise[b], promise[a]) })
		k := left[0]
		left = left[1:]
		if promise[k] < leastGain/4 {
			break
		}

		tried := m.fit(append(slices.Clone(best.terms), k), append(slices.Clone(best.weights), 0))
		if tried.logLikelihood >= best.logLikelihood+leastGain && hasRightSigns(tried, terms) {
			best = tried
			left = slices.DeleteFunc(left, func(other int) bool {
				return terms[k].rivals != "" && terms[other].rivals == terms[k].rivals
			})
		}
	}

	// The likelihood has a second peak where the order is strict, and the rest of the choices stray.
	strict := slices.Clone(best.weights)
	floats.Scale(20, strict)
	if tried := m.fit(best.terms, strict); tried.logLikelihood > best.logLikelihood && hasRightSigns(tried, terms) {
		return tried
	}
	return best
}

func hasRightSigns(f fitted, terms []term) bool {
	for i, k := range f.terms {
		if terms[k].sign*f.weights[i] < 0 {
			return false
		}
	}
	return true
}

func threeDigits(x float64) float64 {
	if x == 0 {
		return 0
	}
	scale := math.Pow(10, 2-math.Floor(math.Log10(math.Abs(x))))
	return math.Round(x*scale) / scale
}

func (h *history) terms(choices []choice) []term {
	hours := func(j *record, now job.Time) float64 { return float64(now-j.ready) / float64(job.Hour) }
	terms := []term{
		{
			value: hours,
			set:   func(s *site.Score, weight float64) { s.Age = weight },
			sign:  1,
		},
		{
			value:    func(j *record, now job.Time) float64 { return math.Log2(1 + hours(j, now)) },
			set:      func(s *site.Score, weight float64) { s.LogAge = weight },
			isCurved: true,
			sign:     1,
		},
		{
			value: func(j *record, _ job.Time) float64 { return float64(j.procs) },
			set:   func(s *site.Score, weight float64) { s.Size = weight },
		},
		{
			value:    func(j *record, _ job.Time) float64 { return math.Log2(float64(j.procs)) },
			set:      func(s *site.Score, weight float64) { s.LogSize = weight },
			isCurved: true,
		},
		{
			value: func(j *record, _ job.Time) float64 { return math.Log2(j.length.Seconds()) },
			set:   func(s *site.Score, weight float64) { s.LogTime = weight },
		},
	}
	for _, halfLife := range []job.Time{job.Hour, job.Day, 7 * job.Day, 30 * job.Day} {
		terms = append(terms, h.usageTerm(halfLife))
	}
	return slices.Concat(
		terms,
		h.classTerms(choices, byQueue, func(s *site.Score) *map[string]float64 { return &s.Queues }),
		h.classTerms(choices, byPartition, func(s *site.Score) *map[string]float64 { return &s.Partitions }),
		h.classTerms(choices, byQOS, func(s *site.Score) *map[string]float64 { return &s.QOS }),
	)
}

// usageTerm follows each user's recent use, as [site.Score] defines it.
func (h *history) usageTerm(halfLife job.Time) term {
	type use struct {
		procs, mean float64
		since       job.Time
	}
	users := map[job.Name]use{}
	charge := func(j *record, now job.Time, procs int) float64 {
		u := users[j.names[byUser]]
		mean := u.procs + (u.mean-u.procs)*math.Exp2(float64(u.since-now)/float64(halfLife))
		users[j.names[byUser]] = use{procs: u.procs + float64(procs), mean: mean, since: now}
		return mean
	}

	starts, ends := h.jobs, h.byEnd
	value := func(j *record, now job.Time) float64 {
		for {
			switch {
			case len(starts) > 0 && starts[0].start < min(now, ends[0].end):
				charge(&starts[0], starts[0].start, starts[0].procs)
				starts = starts[1:]
			case len(ends) > 0 && ends[0].end < now:
				charge(ends[0], ends[0].end, -ends[0].procs)
				ends = ends[1:]
			default:
				return math.Log2(1 + charge(j, now, 0))
			}
		}
	}
	set := func(s *site.Score, weight float64) {
		s.Usage = weight
		s.HalfLife = halfLife
	}
	return term{value: value, set: set, sign: -1, rivals: "usage"}
}

// classTerms returns a term for each of the commonest names of a kind.
func (h *history) classTerms(choices []choice, kind label, weights func(*site.Score) *map[string]float64) []term {
	counts := map[job.Name]int{}
	for _, c := range choices {
		for _, j := range c.options {
			counts[j.names[kind]]++
		}
	}
	delete(counts, job.Unknown)
	names := slices.Sorted(maps.Keys(counts))
	slices.SortStableFunc(names, func(a, b job.Name) int { return counts[b] - counts[a] })

	var terms []term
	for _, name := range names[:min(len(names), mostClasses)] {
		value := func(j *record, _ job.Time) float64 {
			if j.names[kind] == name {
				return 1
			}
			return 0
		}
		set := func(s *site.Score, weight float64) {
			if *weights(s) == nil {
				*weights(s) = map[string]float64{}
			}
			(*weights(s))[h.text(name)] = weight
		}
		terms = append(terms, term{value: value, set: set})
	}
	return terms
}
