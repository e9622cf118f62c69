package replay

import (
	"math"

	"tracekit/job"
)

// Request is what a scheduler knows of a job. The real run time is not part of it.
type Request struct {
	Index     int // in arrival order, from 0
	Submit    job.Time
	First     job.Time // the submit time of the workload's first job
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
// Key is called once for each job, at the instant at which it arrives, in arrival order.
// Under interruption it is called again for running jobs. So an order may keep state, and
// never sees a job early; but such an order serves only one run. A waiting job keeps its key.
//
// A key must not be NaN, and cannot be computed from that of [FairShare].
type Order interface {
	Key(Request) float64
}

// OrderFunc makes an [Order] of a function.
type OrderFunc func(Request) float64

// Key calls f.
func (f OrderFunc) Key(r Request) float64 { return f(r) }

// builtinOrder is an order that [ParsePolicy] knows by name.
type builtinOrder struct {
	name, about string
	key         OrderFunc
	tieBreak    OrderFunc // if not nil, it breaks ties before the arrival does
	constantKey bool      // whether a job keeps its key while it runs
}

func (b *builtinOrder) Key(r Request) float64 { return b.key(r) }

func area(r Request) float64 { return float64(r.Requested) * float64(r.Procs) }

// latestStart is the moment at which the job's allowed wait runs out.
func latestStart(r Request) float64 {
	if r.MaxWait == job.Unknown {
		return math.Inf(1)
	}
	return float64(r.Submit + r.Served + r.MaxWait)
}

// lottery ranks jobs as if they were drawn one by one, with chances in proportion to their
// weights. The key is exponential with the weight as its rate, and the least of such numbers
// is each one with a chance in proportion to its rate.
func lottery(weight OrderFunc) OrderFunc {
	return func(r Request) float64 { return -math.Log(r.Random) / weight(r) }
}

// aged adds to a cost the age term of Carastan-Santos and de Camargo (SC 2017): a weight times
// log₁₀ of the seconds from the first submit, which count as at least 1.
func aged(weight float64, cost func(requested, procs float64) float64) OrderFunc {
	return func(r Request) float64 {
		age := math.Log10(max((r.Submit - r.First).Seconds(), 1))
		// The conversions forbid a fused multiply-add, which some processors round differently.
		return float64(cost(r.Requested.Seconds(), float64(r.Procs))) + float64(weight*age)
	}
}

// byArrival gives all jobs the same key, which leaves them in arrival order.
var byArrival = &builtinOrder{
	name:        "mfifo",
	about:       "earliest arrival first",
	key:         func(Request) float64 { return 0 },
	constantKey: true,
}

// orders lists the orders that have a key. An entry here gives an order its name and its help.
var orders = []*builtinOrder{
	byArrival,
	{
		name:        "mlifo",
		about:       "latest arrival first",
		key:         func(r Request) float64 { return -float64(r.Index) },
		constantKey: true,
	},
	{
		name:        "mrs",
		about:       "a random rank, drawn once per job",
		key:         func(r Request) float64 { return r.Random },
		constantKey: true,
	},
	{
		name:  "ju",
		about: "largest requested time × processors first",
		key:   func(r Request) float64 { return -area(r) },
	},
	{
		name:  "jd",
		about: "smallest requested time × processors first",
		key:   area,
	},
	{
		name:        "pu",
		about:       "most processors first",
		key:         func(r Request) float64 { return -float64(r.Procs) },
		constantKey: true,
	},
	{
		name:        "pd",
		about:       "fewest processors first",
		key:         func(r Request) float64 { return float64(r.Procs) },
		constantKey: true,
	},
	{
		name:  "wtr",
		about: "least allowed wait left first",
		key:   latestStart,
	},
	{
		name:     "itr",
		about:    "the start window that opens first, then the one that closes first",
		key:      func(r Request) float64 { return float64(r.Submit + r.MinDelay) },
		tieBreak: latestStart,
	},
	{
		name:  "sjf",
		about: "shortest requested time first",
		key:   func(r Request) float64 { return float64(r.Requested) },
	},
	{
		name:  "ljf",
		about: "longest requested time first",
		key:   func(r Request) float64 { return -float64(r.Requested) },
	},
	{
		name:        "mrs-procs",
		about:       "mrs, with chances in proportion to processors",
		key:         lottery(func(r Request) float64 { return float64(r.Procs) }),
		constantKey: true,
	},
	{
		name:        "mrs-time",
		about:       "mrs, with chances in proportion to requested time",
		key:         lottery(func(r Request) float64 { return float64(r.Requested) }),
		constantKey: true,
	},
	{
		name:        "mrs-area",
		about:       "mrs, with chances in proportion to requested time × processors",
		key:         lottery(area),
		constantKey: true,
	},
	{
		name:  "saf",
		about: "smallest area first: another name for jd",
		key:   area,
	},
	{
		name:  "f1",
		about: "smallest procs × log10(requested) + 870 log10(submit) first",
		key:   aged(870, func(requested, procs float64) float64 { return procs * math.Log10(requested) }),
	},
	{
		name:  "f2",
		about: "smallest procs × √requested + 25,600 log10(submit) first",
		key:   aged(25_600, func(requested, procs float64) float64 { return procs * math.Sqrt(requested) }),
	},
	{
		name:  "f3",
		about: "smallest procs × requested + 6,860,000 log10(submit) first",
		key:   aged(6_860_000, func(requested, procs float64) float64 { return procs * requested }),
	},
	{
		name:  "f4",
		about: "smallest requested × √procs + 530,000 log10(submit) first",
		key:   aged(530_000, func(requested, procs float64) float64 { return requested * math.Sqrt(procs) }),
	},
}

// randomOf returns the random number of job i, strictly between 0 and 1. It is the
// i-th output of SplitMix64, which needs no earlier one.
func randomOf(seed uint64, i int) float64 {
	mix := func(z uint64) uint64 {
		z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
		z = (z ^ z>>27) * 0x94d049bb133111eb
		return z ^ z>>31
	}
	bits := mix(mix(seed) + uint64(i+1)*0x9e3779b97f4a7c15)
	return (float64(bits>>12) + 0.5) / (1 << 52)
}
