package site

import (
	"math"
	"reflect"
	"slices"

	"tracekit/replay/site/internal/schema"
)

func limitKeys(l *Limit) schema.Keys {
	endsLater := func() error {
		if l.To == (Moment{}) {
			return nil
		}
		return checkOrder(l.From, l.To)
	}
	return schema.Keys{
		schema.Value("per", &l.Per, schema.Choice("all", PerJob, PerUser, PerGroup, PerAccount, PerAssociation)),
		schema.Value("resource", &l.Resource, schema.Choice("", Jobs, Procs, Nodes, GPUs, Memory, Time)).Required(),
		schema.Value("max", &l.Max, l.maxType()).Required(),
		schema.Value("for_procs", &l.ForProcs, countOrNone),
		schema.Section("jobs", &l.Jobs, filterKeys).Inline(),
		schema.Value("from", &l.From, schema.OrNone(moment)),
		schema.Value("to", &l.To, schema.OrNone(moment)).Then(endsLater),
		schema.Value("strict", &l.Strict, schema.Switch),
		schema.Value("kind", &l.Kind, schema.Text),
		schema.Value("level", &l.Level, schema.Count),
	}
}

// maxType gives the maximum the unit of the resource, which is known only once that has been read.
func (l *Limit) maxType() schema.Type[float64] {
	current := func() schema.Type[float64] {
		switch l.Resource {
		case Memory:
			return schema.MemoryAmount
		case Time:
			return schema.Seconds
		}
		return schema.Amount
	}
	return schema.Type[float64]{
		Parse:  func(text string) (float64, error) { return current().Parse(text) },
		Format: func(v float64) (string, error) { return current().Format(v) },
	}
}

func filterKeys(f *Filter) schema.Keys {
	return schema.Keys{
		schema.List("users", &f.Users, schema.Text),
		schema.List("groups", &f.Groups, schema.Text),
		schema.List("queues", &f.Queues, schema.Text),
		schema.List("partitions", &f.Partitions, schema.Text),
		schema.List("qos", &f.QOS, schema.Text),
		schema.List("accounts", &f.Accounts, schema.Text),
		schema.Value("min_procs", &f.MinProcs, countOrNone),
		schema.Value("max_procs", &f.MaxProcs, countOrNone),
		schema.Value("min_time", &f.MinTime, durationOrNone),
		schema.Value("max_time", &f.MaxTime, durationOrNone),
	}
}

// shortLimits holds the values of max_jobs_per_user and its like, with 0 for none.
type shortLimits struct{ jobs, procs, gpus int }

// shortLimitKey is the key that replaces all limits on a user's use of r. A file's [[limits]] are
// read after it, and so stay.
func (s *Site) shortLimitKey(r Resource, most *int) schema.Key {
	replace := func() error {
		s.Limits = slices.DeleteFunc(s.Limits, func(l Limit) bool {
			return l.Resource == r && (l.Per == PerUser || l.Per == PerAssociation)
		})
		if *most > 0 {
			s.Limits = append(s.Limits, Limit{Per: PerUser, Resource: r, Max: float64(*most)})
		}
		return nil
	}
	return schema.Value("max_"+string(r)+"_per_user", most, schema.OrNone(schema.CountFrom(1))).Then(replace)
}

// takeShortLimits removes the limits that a short key can stand for.
func (s *Site) takeShortLimits() shortLimits {
	take := func(r Resource) int {
		for i, l := range s.Limits {
			isCount := l.Max >= 1 && l.Max <= math.MaxInt32 && l.Max == math.Trunc(l.Max)
			if isCount && reflect.DeepEqual(l, Limit{Per: PerUser, Resource: r, Max: l.Max}) {
				s.Limits = slices.Delete(s.Limits, i, i+1)
				return int(l.Max)
			}
		}
		return 0
	}
	return shortLimits{jobs: take(Jobs), procs: take(Procs), gpus: take(GPUs)}
}
