package replay

import (
	"math"

	"tracekit/job"
)

// indexedProfile is a profile that finds a hole for a job without passing every step.
//
// It cuts time into periods of a few steps. For each size class and period it keeps an upper bound
// on how long the narrowest job of the class could run, if it started in that period. A search
// skips the periods whose bound is too short. A reservation leaves all bounds true, a release raises
// those that it touches, and a search that enters a period in vain makes its bound exact.
//
// The profile must gain room only through release.
type indexedProfile struct {
	profile
	edges   []job.Time     // period i lasts from edges[i] to edges[i+1]; the last edge is never
	longest [32][]job.Time // by size class and period
	changes int            // that the profile may still have before the periods are cut again
}

// narrowest returns the fewest processors of a size class.
func narrowest(class int) int { return 1 << (class - 1) }

// cut chooses new periods, of which nothing is known yet.
func (p *indexedProfile) cut() {
	// This many steps to a period balance the periods that a search skips against the steps that it passes.
	steps := max(16, int(math.Sqrt(float64(len(p.profile))))/2)

	p.edges = p.edges[:0]
	for i := 0; i < len(p.profile)-1; i += steps {
		p.edges = append(p.edges, p.profile[i].at)
	}
	p.edges = append(p.edges, never)

	machine := p.profile[len(p.profile)-1].procs
	for class := 1; narrowest(class) <= machine; class++ {
		p.longest[class] = p.longest[class][:0]
		for range len(p.edges) - 1 {
			p.longest[class] = append(p.longest[class], never)
		}
	}
	p.changes = 8 * len(p.profile)
}

// firstHole returns the first start, not before from, at which s fits. If there is none before
// limit, it returns never.
func (p *indexedProfile) firstHole(s shape, from, limit job.Time) job.Time {
	if p.changes <= 0 {
		p.cut()
	}

	class := sizeClass(s)
	longest := p.longest[class]
	edges := p.edges[:len(longest)+1]
	for i, bound := range longest {
		if edges[i] >= limit {
			break
		}
		if bound < s.length {
			continue
		}

		end := min(edges[i+1], limit)
		if start := p.earliest(s, max(from, edges[i]), end); start < end {
			return start
		}
		longest[i] = p.longestRoom(narrowest(class), edges[i], edges[i+1])
	}
	return never
}

func (p *indexedProfile) reserve(s shape, start job.Time) {
	p.profile.reserve(s, start)
	p.changes--
}

// release frees procs processors from start, which lies in the step first, to end.
func (p *indexedProfile) release(first int, start, end job.Time, procs int) {
	least := p.addAt(first, start, end, procs) - procs
	p.changes--

	steps := p.profile
	first = p.findNear(first, start)
	most := 0 // processors that are free now, as least were before
	after := first
	for ; steps[after].at < end; after++ {
		most = max(most, steps[after].procs)
	}

	// Only the classes that lacked room somewhere, and have it somewhere now, gain anything.
	// The narrower the class, the further its hole reaches to both sides.
	for class := sizeClass(shape{procs: most}); class > sizeClass(shape{procs: least}); class-- {
		for first > 0 && steps[first-1].procs >= narrowest(class) {
			first--
		}
		for after < len(steps)-1 && steps[after].procs >= narrowest(class) {
			after++
		}
		p.raise(class, steps[first].at, end, steps[after].at)
	}
}

// raise notes that a job of a class that starts from first to last may have room until end.
func (p *indexedProfile) raise(class int, first, last, end job.Time) {
	for i := countUntil(p.edges, first) - 1; p.edges[i] < last; i++ {
		p.longest[class][i] = max(p.longest[class][i], end-max(first, p.edges[i]))
	}
}
