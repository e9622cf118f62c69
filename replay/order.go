package replay

import (
	"math"

	"tracekit/job"
)

// Request is what a scheduler knows of a job. The real run time is not part of it.
type Request struct {
	Index     int // in arrival order, from 0
	Submit    job.Time
	Procs     int
	Requested job.Time // after an interruption, what remains of it
	Served    job.Time // how long the job has run so far
	MaxWait   job.Time // job.Unknown if there is no limit
	MinDelay  job.Time

	// Random lies between 0 and 1. It is drawn once per job, from the policy's seed.
	Random float64

	User, Group, Queue, Partition job.Name
}

// Order ranks the queue. The job with the smallest key goes first, and of equals
// the one that arrived first.
//
// Key is called when a job joins the queue, and under interruption again for
// running jobs. It must depend on nothing but the request, and never be NaN.
type Order interface {
	Key(Request) float64
}

// OrderFunc makes an [Order] of a function.
type OrderFunc func(Request) float64

// Key calls f.
func (f OrderFunc) Key(r Request) float64 { return f(r) }

// builtin is an order of ours.
type builtin struct {
	name, about string
	key         OrderFunc
	second      OrderFunc // if not nil, it breaks ties before the arrival does
	steady      bool      // whether a job keeps its key while it runs
}

func (b *builtin) Key(r Request) float64 { return b.key(r) }

func area(r Request) float64 { return float64(r.Requested) * float64(r.Procs) }

// latestStart is the moment at which the job's allowed wait runs out.
func latestStart(r Request) float64 {
	if r.MaxWait == job.Unknown {
		return math.Inf(1)
	}
	return float64(r.Submit + r.Served + r.MaxWait)
}

// lottery ranks jobs as if they were drawn one by one, with chances in proportion
// to their weights.
func lottery(weight OrderFunc) OrderFunc {
	return func(r Request) float64 { return -math.Log(r.Random) / weight(r) }
}

var orders = []*builtin{
	{
		name:   "mfifo",
		about:  "earliest arrival first",
		key:    func(Request) float64 { return 0 },
		second: nil,
		steady: true,
	},
	{
		name:   "mlifo",
		about:  "latest arrival first",
		key:    func(r Request) float64 { return -float64(r.Index) },
		second: nil,
		steady: true,
	},
	{
		name:   "mrs",
		about:  "a random rank, drawn once per job",
		key:    func(r Request) float64 { return r.Random },
		second: nil,
		steady: true,
	},
	{
		name:   "ju",
		about:  "largest requested time × processors first",
		key:    func(r Request) float64 { return -area(r) },
		second: nil,
		steady: false,
	},
	{name: "jd", about: "smallest requested time × processors first", key: area, second: nil, steady: false},
	{
		name:   "pu",
		about:  "most processors first",
		key:    func(r Request) float64 { return -float64(r.Procs) },
		second: nil,
		steady: true,
	},
	{
		name:   "pd",
		about:  "fewest processors first",
		key:    func(r Request) float64 { return float64(r.Procs) },
		second: nil,
		steady: true,
	},
	{name: "wtr", about: "least allowed wait left first", key: latestStart, second: nil, steady: false},
	{name: "itr", about: "the start window that opens first, then the one that closes first",
		key: func(r Request) float64 { return float64(r.Submit + r.MinDelay) }, second: latestStart, steady: false},
	{
		name:   "sjf",
		about:  "shortest requested time first",
		key:    func(r Request) float64 { return float64(r.Requested) },
		second: nil,
		steady: false,
	},
	{
		name:   "ljf",
		about:  "longest requested time first",
		key:    func(r Request) float64 { return -float64(r.Requested) },
		second: nil,
		steady: false,
	},
	{
		name:   "mrs-procs",
		about:  "mrs, with chances in proportion to processors",
		key:    lottery(func(r Request) float64 { return float64(r.Procs) }),
		second: nil,
		steady: true,
	},
	{
		name:   "mrs-time",
		about:  "mrs, with chances in proportion to requested time",
		key:    lottery(func(r Request) float64 { return float64(r.Requested) }),
		second: nil,
		steady: true,
	},
	{
		name:   "mrs-area",
		about:  "mrs, with chances in proportion to requested time × processors",
		key:    lottery(area),
		second: nil,
		steady: true,
	},
}

// draw returns the random number of job i, strictly between 0 and 1. It is the
// i-th output of SplitMix64, which needs no earlier one.
func draw(seed uint64, i int) float64 {
	mix := func(z uint64) uint64 {
		z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
		z = (z ^ z>>27) * 0x94d049bb133111eb
		return z ^ z>>31
	}
	return (float64(mix(mix(seed)+uint64(i+1)*0x9e3779b97f4a7c15)>>12) + 0.5) / (1 << 52)
}
