package site

import (
	"math"

	"tracekit/job"
	"tracekit/replay"
)

// These were chosen on KTH-SP2 alone.
const (
	learnedQuantile = 0.4 // the share of jobs that should end within their estimates
	learningRate    = 0.1
	newestWeight    = 0.2 // of the newest job in a running mean
)

// Learned returns a predictor that learns from each job as it ends, and starts out with the
// requested times. It is a linear quantile regression of log(run time / requested time), trained by
// AdaGrad. Its features are the request, and the run times of the user's earlier jobs: of all of
// them, and of those with the same request.
func Learned() Predictor {
	return &learned{users: map[job.Name]*pastRuns{}, kinds: map[jobKind]*pastRuns{}, pending: map[int]features{}}
}

type learned struct {
	weights features
	squares features // the sum of each weight's squared gradients

	users   map[job.Name]*pastRuns
	kinds   map[jobKind]*pastRuns
	pending map[int]features // of the jobs that have not ended, as they were on arrival
}

type features [13]float64

// jobKind is what a user's repeated jobs have in common.
type jobKind struct {
	user      job.Name
	procs     int
	requested job.Time
}

func kindOf(r replay.Request) jobKind {
	return jobKind{user: r.User, procs: r.Procs, requested: r.Requested}
}

// pastRuns sums up jobs that have ended. Run times are the logarithms of seconds.
type pastRuns struct {
	last  [3]float64 // the latest first
	usage float64    // the running mean of log(run time / requested time)
}

// with adds a job. The first one fills all places, so p may be nil.
func (p *pastRuns) with(run, requested float64) *pastRuns {
	if p == nil {
		return &pastRuns{last: [3]float64{run, run, run}, usage: run - requested}
	}
	p.last = [3]float64{run, p.last[0], p.last[1]}
	p.usage += newestWeight * (run - requested - p.usage)
	return p
}

// features gives run times against the request, which none can exceed.
func (p *pastRuns) features(requested float64) [5]float64 {
	if p == nil {
		return [5]float64{}
	}
	return [5]float64{
		1,
		min(p.last[0]-requested, 0),
		min(p.last[1]-requested, 0),
		min(p.last[0], p.last[1], p.last[2], requested) - requested,
		p.usage,
	}
}

func logSeconds(t job.Time) float64 { return math.Log(max(t.Seconds(), 1)) }

func (l *learned) Predict(r replay.Request) job.Time {
	requested := logSeconds(r.Requested)
	ofUser := l.users[r.User].features(requested)
	ofKind := l.kinds[kindOf(r)].features(requested)

	x := features{1, requested - logSeconds(job.Hour), math.Log(float64(r.Procs))}
	copy(x[3:], ofUser[:])
	copy(x[3+len(ofUser):], ofKind[:])
	l.pending[r.Index] = x

	share := math.Exp(min(l.logShare(x), 0))
	return job.Time(math.Ceil(share*r.Requested.Seconds())) * job.Second
}

// logShare is the model's value of log(run time / requested time).
func (l *learned) logShare(x features) float64 {
	var sum float64
	for i := range x {
		sum += l.weights[i] * x[i]
	}
	return sum
}

func (l *learned) Ended(r replay.Request, ran job.Time) {
	run := logSeconds(ran)
	requested := logSeconds(r.Requested)
	l.train(l.pending[r.Index], run-requested)
	delete(l.pending, r.Index)

	if r.User != job.Unknown {
		l.users[r.User] = l.users[r.User].with(run, requested)
		l.kinds[kindOf(r)] = l.kinds[kindOf(r)].with(run, requested)
	}
}

// train takes one step down the slope of the pinball loss, whose minimum is at the quantile.
func (l *learned) train(x features, logShare float64) {
	slope := -learnedQuantile
	if l.logShare(x) > logShare {
		slope = 1 - learnedQuantile
	}
	for i := range x {
		gradient := slope * x[i]
		l.squares[i] += gradient * gradient
		l.weights[i] -= learningRate * gradient / math.Sqrt(1+l.squares[i])
	}
}
