package logstat

import (
	"context"
	"math"
	"slices"

	"tracekit/internal/stats"
	"tracekit/job"
)

// ForecastCheck scores forecasts on the later half of a log's jobs. Each tenth of those jobs gets the
// forecast that could be made at its first submit, from the jobs that had started by then.
// If the log is too short for that, Jobs is 0 and the rest are NaN.
type ForecastCheck struct {
	Jobs int
	// WithinMedian and WithinP90 are the shares of the jobs that waited no longer than that.
	WithinMedian, WithinP90 float64
	// Loss is the mean quantile loss of P90, on the logarithm of the wait plus a minute.
	Loss float64
	// PlainWithinP90 and PlainLoss score the trivial answer: one 90% quantile for all jobs.
	PlainWithinP90, PlainLoss float64
}

const (
	promised     = 0.9  // the share of jobs that P90 is to cover
	highestLevel = 0.98 // above it, the one longest wait of a small class would decide
	stages       = 20   // of equally many jobs, in a backtest
)

// rank is the share of the earlier waits in a job's class that were shorter than its own.
type rank struct {
	share float64
	known job.Time // from the job's start on
}

// backtest goes through the jobs stage by stage. It returns the ranks of all that had a forecast.
func backtest(ctx context.Context, jobs []observation) (ForecastCheck, []rank, error) {
	var check ForecastCheck
	var ranks []rank
	for stage := 2; stage < stages; stage++ {
		if err := ctx.Err(); err != nil {
			return check, nil, err
		}
		from := len(jobs) * stage / stages
		to := len(jobs) * (stage + 1) / stages
		now := jobs[from].submit
		recent := recentWaits(jobs[:from], now)
		if len(recent[anyJob]) < fewestSimilar {
			continue
		}

		level := levelAt(ranks, now)
		plain := stats.Quantile(recent[anyJob], promised)
		for _, j := range jobs[from:to] {
			waits := recent[recent.narrowest(j.class)]
			shorter, _ := slices.BinarySearch(waits, j.wait())
			ranks = append(ranks, rank{share: float64(shorter) / float64(len(waits)), known: j.start})
			if stage >= stages/2 {
				check.add(j.wait(), stats.Quantile(waits, 0.5), stats.Quantile(waits, level), plain)
			}
		}
	}
	return check.means(), ranks, nil
}

// levelAt returns the quantile that would have covered the promised share of the jobs that had
// started by a moment. Where so many waits are tied that a lower one would, the promised one stays.
func levelAt(ranks []rank, now job.Time) float64 {
	var shares []float64
	for _, r := range ranks {
		if r.known < now {
			shares = append(shares, r.share)
		}
	}
	if len(shares) < fewestSimilar {
		return promised
	}
	slices.Sort(shares)
	if level := stats.Quantile(shares, promised); level > 0.5 {
		return min(level, highestLevel)
	}
	return promised
}

// add counts a job. The fields hold sums until means divides them.
func (c *ForecastCheck) add(wait, median, p90, plain float64) {
	c.Jobs++
	if wait <= median {
		c.WithinMedian++
	}
	if wait <= p90 {
		c.WithinP90++
	}
	if wait <= plain {
		c.PlainWithinP90++
	}
	c.Loss += quantileLoss(wait, p90)
	c.PlainLoss += quantileLoss(wait, plain)
}

func (c ForecastCheck) means() ForecastCheck {
	for _, sum := range []*float64{&c.WithinMedian, &c.WithinP90, &c.Loss, &c.PlainWithinP90, &c.PlainLoss} {
		*sum /= float64(c.Jobs)
	}
	return c
}

// quantileLoss is least, on average, for the true quantile. The minute keeps seconds from counting.
func quantileLoss(wait, forecast float64) float64 {
	miss := math.Log((wait + 60) / (forecast + 60))
	return max(promised*miss, (promised-1)*miss)
}
