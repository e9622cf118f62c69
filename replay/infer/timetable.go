package infer

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"tracekit/job"
	"tracekit/replay/site"
)

const hoursPerWeek = 7 * 24

// Timetable is a rule that long jobs do not start in some hours of each week, such as by day. The
// site has an outage of those jobs for each such time. Its evidence is the jobs that came in those
// hours, had room at once, and did not start within the hour.
type Timetable struct {
	MinTime job.Time // the least requested time of the jobs that it stops
	// Closed is by hour from Monday's midnight, in the log's time zone. In a log without dates, the
	// week begins at 0 on its clock.
	Closed   [hoursPerWeek]bool
	Evidence Evidence
}

const (
	commonTimes = 30 // the requested times that are tried as the bound of a timetable
	// Scores are in units of one user who was kept waiting in one hour.
	timetableChangeCost = 4.0
	leastTimetableScore = 25.0
)

// visit is a user's start, or missed chance on arrival, in one hour.
type visit struct {
	*record
	hourOfWeek int
	missed     float64 // how surely it could have started; 0 for a start
}

// findTimetables takes the best timetable, and then seeks a stricter one for longer jobs.
func (h *history) findTimetables() []Timetable {
	bounds := h.commonRequestedTimes()
	visits := h.findVisits(slices.Min(bounds))
	var timetables []Timetable
	for {
		var best Timetable
		bestScore := leastTimetableScore
		for _, bound := range bounds {
			if t, score := fitTimetable(visits, bound+job.Second); score > bestScore {
				best, bestScore = t, score
			}
		}
		if best.MinTime == 0 {
			return timetables
		}

		var missed []*record
		visits = slices.DeleteFunc(visits, func(v visit) bool {
			isClosed := v.length >= best.MinTime && best.Closed[v.hourOfWeek]
			if isClosed && v.missed > 0 {
				missed = append(missed, v.record)
			}
			return isClosed
		})
		best.Evidence = evidenceOf(missed)
		if best.Evidence.Users < leastVoters {
			return timetables
		}
		h.addOutages(h.outagesOf(best))
		timetables = append(timetables, best)
	}
}

// commonRequestedTimes goes by how many users request each. A site's bounds are among those.
func (h *history) commonRequestedTimes() []job.Time {
	seen := map[[2]int64]bool{}
	users := map[job.Time]int{}
	for i := range h.jobs {
		j := &h.jobs[i]
		if key := [2]int64{int64(j.person), int64(j.length)}; !seen[key] {
			seen[key] = true
			users[j.length]++
		}
	}
	times := slices.Sorted(maps.Keys(users))
	slices.SortStableFunc(times, func(a, b job.Time) int { return cmp.Compare(users[b], users[a]) })
	return times[:min(len(times), commonTimes)]
}

// findVisits looks at the jobs above a requested time. Of those that a user submits in a row, with
// the same request and in the same hour, the first stands for all.
func (h *history) findVisits(above job.Time) []visit {
	var visits []visit
	last := map[person]*record{}
	for _, j := range h.byReady {
		previous := last[j.person]
		if j.length <= above || previous != nil && previous.length == j.length && j.ready < previous.ready+job.Hour {
			continue
		}
		last[j.person] = j

		visits = append(visits, visit{record: j, hourOfWeek: h.hourOfWeek(j.start)})
		if j.start < j.ready+job.Hour {
			continue
		}
		if _, missed := h.lastChance(j, j.ready, j.ready+job.Hour, h.leastChance()); missed {
			visits = append(visits, visit{record: j, hourOfWeek: h.hourOfWeek(j.ready), missed: 1})
		} else if h.couldStart(j, j.ready) {
			visits = append(visits, visit{record: j, hourOfWeek: h.hourOfWeek(j.ready), missed: doubtfulWeight})
		}
	}
	return visits
}

func (h *history) hourOfWeek(t job.Time) int {
	date, dated := h.date(t)
	if !dated {
		return int(t / job.Hour % hoursPerWeek)
	}
	return int(date.Weekday()+7-time.Monday)%7*24 + date.Hour()
}

// fitTimetable closes the hours in which more jobs were kept waiting than started. The working
// days get the same hours, unless hours of their own fit better.
func fitTimetable(visits []visit, minTime job.Time) (t Timetable, score float64) {
	const workingDays = 5
	var byHourOfWeek [hoursPerWeek]float64
	for _, v := range visits {
		switch {
		case v.length < minTime:
		case v.missed > 0:
			byHourOfWeek[v.hourOfWeek] += v.missed
		default:
			byHourOfWeek[v.hourOfWeek]--
		}
	}
	var byHourOfDay [24]float64
	for hour, gain := range byHourOfWeek[:workingDays*24] {
		byHourOfDay[hour%24] += gain
	}

	closed, score := closeHours(byHourOfWeek[:])
	if daily, dailyScore := closeHours(byHourOfDay[:]); dailyScore >= score {
		closed = slices.Repeat(daily, workingDays)
		score = dailyScore
	}
	t.MinTime = minTime
	copy(t.Closed[:], closed)
	return t, score
}

// closeHours returns the runs of hours with the most gain, less a cost for each change. The hours
// are a ring. It is cut at the hour that is most surely open, which stays open.
func closeHours(gains []float64) (closed []bool, score float64) {
	cut := slices.Index(gains, slices.Min(gains))
	var scores [][]float64
	for i := 1; i < len(gains); i++ {
		scores = append(scores, []float64{gains[(cut+i)%len(gains)], 0})
	}

	closed = make([]bool, len(gains))
	wasClosed := false
	for i, state := range bestPath(scores, timetableChangeCost) {
		isClosed := state == 0
		closed[(cut+i+1)%len(gains)] = isClosed
		if isClosed {
			score += scores[i][0]
		}
		if isClosed != wasClosed {
			score -= timetableChangeCost
		}
		wasClosed = isClosed
	}
	return closed, score
}

// outagesOf covers all the log's submits, also those that [Options.Before] hides.
func (h *history) outagesOf(t Timetable) []site.Outage {
	const step = job.Hour / 4 // every time zone is a whole number of these from any other
	first, last := h.table.Span()
	if date, dated := h.date(first); dated {
		first -= job.Time(date.UnixMilli()) % step
	} else {
		first -= first % step
	}

	var outages []site.Outage
	jobs := &site.Filter{MinTime: t.MinTime}
	wasClosed := false
	for at := first; at <= last || wasClosed; at += step {
		isClosed := t.Closed[h.hourOfWeek(max(at, 0))]
		switch {
		case isClosed && !wasClosed:
			outages = append(outages, site.Outage{Start: h.moment(max(at, 0)), Jobs: jobs})
		case wasClosed && !isClosed:
			outages[len(outages)-1].End = h.moment(at)
		}
		wasClosed = isClosed
	}
	return outages
}
