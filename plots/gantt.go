package plots

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"tracekit/internal/render/units"
	"tracekit/job"
	"tracekit/replay"
)

// maxBoxes is the most runs of jobs in one panel of a Gantt chart, far beyond what
// a reader can tell apart.
const maxBoxes = 50_000

// waitClasses shade the jobs. They darken in order, in colour as in grey.
var waitClasses = []struct {
	name  string
	upTo  job.Time
	color uint32
}{
	{name: "No wait", upTo: 0, color: 0xC6DBEF},
	{name: "Waited up to 1 h", upTo: job.Hour, color: 0x6BAED6},
	{name: "Waited up to 1 d", upTo: job.Day, color: 0x2171B5},
	{name: "Waited over 1 d", upTo: math.MaxInt64, color: 0x08306B},
}

func (r Replay) gantt(from, to float64) (Figure, error) {
	f := Figure{X: r.X}
	used := make([]bool, len(waitClasses))
	for _, run := range r.Runs {
		s := run.Schedule
		segments := r.segments(s, from, to)
		if len(segments) > maxBoxes {
			return f, fmt.Errorf("%s jobs run in that period, and a Gantt chart holds %s; choose a shorter one",
				units.Count(len(segments)), units.Count(maxBoxes))
		}
		p := Panel{Title: run.Name, Y: Axis{Label: "Processors", Ticks: Counts, Min: new(0.0)}}
		for _, class := range waitClasses {
			p.Series = append(p.Series, Series{Name: class.name, Mark: Boxes, Color: rgb(class.color)})
		}
		top := s.Workload.Procs()
		assignProcessors(segments, top)
		for _, segment := range segments {
			class := 0
			for s.Results[segment.job].Wait > waitClasses[class].upTo {
				class++
			}
			boxes := &p.Series[class]
			id := s.Workload.Table().Names().Text(s.Job(segment.job).Source.ID)
			for _, lane := range segment.lanes {
				boxes.add(segment.start, float64(lane.hi))
				boxes.End = append(boxes.End, segment.end)
				boxes.Low = append(boxes.Low, float64(lane.lo))
				boxes.Labels = append(boxes.Labels, id)
				top = max(top, lane.hi)
				used[class] = true
			}
		}
		p.Y.Max = new(float64(top))
		f.Panels = append(f.Panels, p)
	}
	if !slices.Contains(used, true) {
		return f, fmt.Errorf("%w, as no job runs in that period", ErrNoData)
	}
	for class := len(used) - 1; class >= 0; class-- {
		for i := range f.Panels {
			if p := &f.Panels[i]; !used[class] {
				p.Series = slices.Delete(p.Series, class, class+1)
			}
		}
	}
	return f, nil
}

// segment is the part within the period of a time for which a job ran without a break.
type segment struct {
	job, procs int
	start, end float64
	lanes      []lane
}

// lane is the processors from lo, and below hi.
type lane struct{ lo, hi int }

// segments returns them by start. Of equals the longest is first, so it lies lowest.
func (r Replay) segments(s *replay.Schedule, from, to float64) []segment {
	at := r.clock()
	var segments []segment
	for i := range s.Results {
		for start, end := range s.Stretches(i) {
			start := max(from, at(start))
			end := min(to, at(end))
			if start < end {
				segments = append(segments, segment{job: i, procs: s.Job(i).Procs, start: start, end: end})
			}
		}
	}
	slices.SortStableFunc(segments, func(a, b segment) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end))
	})
	return segments
}

// assignProcessors gives each segment processors to be drawn on, since a schedule only counts
// them. A recorded schedule may use more than the machine has, and then spills over it.
func assignProcessors(segments []segment, procs int) {
	byEnd := make([]*segment, len(segments))
	for i := range segments {
		byEnd[i] = &segments[i]
	}
	slices.SortStableFunc(byEnd, func(a, b *segment) int { return cmp.Compare(a.end, b.end) })
	free := freeLanes{{lo: 0, hi: procs}}
	for i := range segments {
		s := &segments[i]
		for ; byEnd[0].end <= s.start; byEnd = byEnd[1:] {
			for _, l := range byEnd[0].lanes {
				free.give(l)
			}
		}
		if lacking := s.procs - free.total(); lacking > 0 {
			free.give(lane{lo: procs, hi: procs + lacking})
			procs += lacking
		}
		s.lanes = free.take(s.procs)
	}
}

// freeLanes are in order, and do not touch.
type freeLanes []lane

func (f freeLanes) total() (n int) {
	for _, l := range f {
		n += l.hi - l.lo
	}
	return n
}

// give frees l, and joins it with the free lanes that it touches.
func (f *freeLanes) give(l lane) {
	i, _ := slices.BinarySearchFunc(*f, l, func(a, b lane) int { return cmp.Compare(a.lo, b.lo) })
	end := i
	if end < len(*f) && (*f)[end].lo == l.hi {
		l.hi = (*f)[end].hi
		end++
	}
	if i > 0 && (*f)[i-1].hi == l.lo {
		l.lo = (*f)[i-1].lo
		i--
	}
	*f = slices.Replace(*f, i, end, l)
}

// take returns n processors in few pieces: the lowest lane that holds them, or else
// the widest, and so on.
func (f *freeLanes) take(n int) (taken []lane) {
	for n > 0 {
		best := 0
		for i, l := range *f {
			if l.hi-l.lo > (*f)[best].hi-(*f)[best].lo {
				best = i
			}
			if l.hi-l.lo >= n {
				break
			}
		}
		l := &(*f)[best]
		width := min(n, l.hi-l.lo)
		taken = append(taken, lane{lo: l.lo, hi: l.lo + width})
		l.lo += width
		n -= width
		if l.lo == l.hi {
			*f = slices.Delete(*f, best, best+1)
		}
	}
	return taken
}
