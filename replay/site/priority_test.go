package site_test

import (
	"math"
	"slices"
	"testing"

	"tracekit/job"
	"tracekit/replay"
	"tracekit/replay/site"
)

// prioritiesAt gives each job's priority at an instant, if the jobs that are submitted before
// that start at once. Periods end at 0, 300, 600 s and so on.
func prioritiesAt(t *testing.T, s site.Site, weights site.Multifactor, instant int, jobs []spec) []float64 {
	t.Helper()
	weights.Period = 5 * job.Minute
	weights.MaxAge = seconds(1000)
	s.Multifactor = &weights

	unstarted := tableOf(t, jobs)
	table := unstarted.Empty()
	table.Header = job.Header{{Key: "UnixStartTime", Value: "1709251200"}} // 1 March 2024, 00:00 UTC
	for _, original := range unstarted.All() {
		j := *original
		if j.Submit < seconds(instant) {
			j.Wait = 0
		}
		if err := table.Add(&j); err != nil {
			t.Fatal(err)
		}
	}
	w, err := replay.NewWorkload(table, replay.Options{Procs: s.TotalProcs()})
	if err != nil {
		t.Fatal(err)
	}
	priorities, err := site.PrioritiesAt(w, &s, 0, func(*job.Job) job.Time { return seconds(instant) })
	if err != nil {
		t.Fatal(err)
	}
	return priorities
}

func TestFactors(t *testing.T) {
	s := site.Site{
		Nodes:      []site.NodeClass{{Name: "n", Count: 4, Procs: 4, Memory: 1000, GPUs: 2}},
		Partitions: []site.Partition{{Name: "low", Default: true, Priority: 1}, {Name: "high", Priority: 4}},
		QOS:        []site.QOS{{Name: "normal", Priority: 2}, {Name: "high", Priority: 10}},
		Accounts: []site.Account{
			{Name: "a", Users: []site.User{{Name: "ana", Priority: 3}, {Name: "ben", Priority: 6}}},
		},
	}
	j := spec{run: 120, procs: 2, nodes: 1, gpus: 1, memory: 1000, qos: "normal"}
	nice := j
	nice.options = "nice=100"

	for name, c := range map[string]struct {
		weights site.Multifactor
		job     spec
		instant int
		want    float64
	}{
		"age":               {site.Multifactor{Age: 1000}, j, 250, 250},
		"age, at most 1":    {site.Multifactor{Age: 1000}, j, 5000, 1000},
		"size":              {site.Multifactor{Size: 1000}, j, 0, 187}, // (1/4 + 2/16) / 2
		"small first":       {site.Multifactor{Size: 1000, FavorSmall: true}, j, 0, 812},
		"size over time":    {site.Multifactor{Size: 1000, SizeOverTime: true}, j, 0, 125}, // 1/4 over 2 minutes
		"partition":         {site.Multifactor{Partition: 1000}, j, 0, 250},
		"QOS":               {site.Multifactor{QOS: 1000}, j, 0, 200},
		"association":       {site.Multifactor{Association: 1000}, j, 0, 500},
		"partition, as is":  {site.Multifactor{Partition: 1000, RawPartition: true}, j, 0, 1000},
		"QOS, as is":        {site.Multifactor{QOS: 1000, RawQOS: true}, j, 0, 2000},
		"association as is": {site.Multifactor{Association: 1000, RawAssociation: true}, j, 0, 3000},
		"resources":         {site.Multifactor{Procs: 8, Memory: 40, GPUs: 800, Nodes: 4000}, j, 0, 1111},
		"less nice":         {site.Multifactor{QOS: 1000}, nice, 0, 100},
		"at least 1":        {site.Multifactor{}, nice, 0, 1},
	} {
		if got := prioritiesAt(t, s, c.weights, c.instant, []spec{c.job})[0]; got != c.want {
			t.Errorf("%s: got %g, want %g", name, got, c.want)
		}
	}
}

// One processor is busy until 400 s. A small job waits from 0 s, and gains 1 a second. A later
// job has 350 for its QOS, and so leads until the small one's priority has passed that.
func TestPriorityStandsStillBetweenPeriods(t *testing.T) {
	with := func(change func(*site.Multifactor)) site.Site {
		weights := &site.Multifactor{Age: 1000, MaxAge: seconds(1000), QOS: 350, Period: seconds(300)}
		change(weights)
		return site.Site{Procs: 1, QOS: []site.QOS{{Name: "high", Priority: 1}}, Multifactor: weights}
	}
	often := func(m *site.Multifactor) { m.Period = seconds(10) }
	jobs := []spec{{run: 400, user: "cho"}, {run: 10}, {at: 390, run: 10, qos: "high", user: "ben"}}
	held := slices.Clone(jobs)
	held[1].begin = 200
	two := []spec{{run: 400, user: "cho"}, {run: 10}, {run: 10}, {at: 390, run: 10, qos: "high", user: "ben"}}

	checkExamples(t, map[string]example{
		"as of 300 s":              {with(func(*site.Multifactor) {}), jobs, "0 410 400"},
		"as of 400 s":              {with(often), jobs, "0 400 410"},
		"age counts from eligible": {with(often), held, "0 410 400"},
		"or from submit": {with(func(m *site.Multifactor) {
			often(m)
			m.AgeFromSubmit = true
		}), held, "0 400 410"},
		"all jobs of a user age": {with(often), two, "0 400 410 420"},
		"or only so many": {with(func(m *site.Multifactor) {
			often(m)
			m.MaxAgingJobs = 1
		}), two, "0 400 420 410"},
	})
}

// ranks returns the rank of each user under Fair Tree, in the order in which they are listed.
func ranks(t *testing.T, s site.Site, weights site.Multifactor, instant int, earlier ...spec) []float64 {
	t.Helper()
	s.Procs = 64
	jobs := slices.Clone(earlier)
	for _, a := range s.Accounts {
		for _, u := range a.Users {
			jobs = append(jobs, spec{at: instant, run: 1, account: a.Name, user: u.Name})
		}
	}
	weights.FairShare = 1000 * float64(len(jobs)-len(earlier))
	list := prioritiesAt(t, s, weights, instant, jobs)[len(earlier):]
	for i := range list {
		list[i] = math.Round(list[i] / 1000)
	}
	return list
}

func TestFairTree(t *testing.T) {
	user := func(name string, shares, usage float64) site.User {
		return site.User{Name: name, Shares: shares, Usage: usage}
	}
	account := func(name string, shares float64, users ...site.User) site.Account {
		return site.Account{Name: name, Shares: shares, Users: users}
	}
	passing := account("b", 0, user("cho", 1, 10), user("dev", 1, 90))
	passing.PassUp = true

	for name, c := range map[string]struct {
		accounts []site.Account
		want     []float64
	}{
		"all users of a better account go first": {[]site.Account{
			account("a", 3, user("ana", 1, 99), user("ben", 1, 1)),
			account("b", 1, user("cho", 1, 0), user("dev", 1, 50)),
		}, []float64{3, 4, 2, 1}},
		"shares count against usage": {[]site.Account{
			account("a", 1, user("ana", 4, 30), user("ben", 1, 10)),
		}, []float64{2, 1}},
		"tied users share the higher rank": {[]site.Account{
			account("a", 1, user("ana", 1, 0), user("ben", 1, 0), user("cho", 1, 5)),
		}, []float64{3, 3, 1}},
		"tied accounts pool their children": {[]site.Account{
			account("a", 1, user("ana", 1, 10), user("ben", 1, 90)),
			account("b", 1, user("cho", 1, 40), user("dev", 1, 60)),
		}, []float64{4, 1, 3, 2}},
		"a user tied with an account shares the rank of its best": {[]site.Account{
			account("root", 1, user("ana", 1, 100)),
			account("b", 1, user("cho", 1, 40), user("dev", 1, 60)),
		}, []float64{3, 3, 1}},
		"an account can pass its children up": {[]site.Account{
			account("a", 1, user("ana", 1, 50)), passing,
		}, []float64{2, 3, 1}},
	} {
		if got := ranks(t, site.Site{Accounts: c.accounts}, site.Multifactor{}, 0); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

// Ana's usage is bracketed by Ben's, which is given as a little less, and then a little more.
func TestUsage(t *testing.T) {
	const halfLife = 3600
	d := 1 - 0.693/halfLife
	decayed := func(s float64) float64 { return math.Pow(d, s) }
	period := 300 * decayed(300)
	first := spec{run: 1, account: "a", qos: "free"} // starts the clock

	for name, c := range map[string]struct {
		job     spec
		instant int
		want    float64 // as of the last period
	}{
		"a running job": {spec{at: 100, run: 999, procs: 2}, 310, 2 * 200 * decayed(200)},
		"over many periods": {spec{run: 9999}, 1200,
			period * (1 + decayed(300) + decayed(600) + decayed(900))},
		"a job that ends":               {spec{run: 400}, 600, (period + 100*decayed(100)) * decayed(300)},
		"shows only at the next period": {spec{run: 400}, 599, period},
		"the usage factor":              {spec{run: 999, qos: "half"}, 300, period / 2},
		"billing weights":               {spec{run: 999, procs: 2, gpus: 1, partition: "sum"}, 300, 12 * period},
		"the largest term":              {spec{run: 999, procs: 2, gpus: 1, partition: "max"}, 300, 10 * period},
	} {
		c.job.account = "a"
		bensDecay := decayed(float64(c.instant/300+1) * 300)
		for _, factor := range []float64{0.9999, 1.0001} {
			users := []site.User{{Name: "ana", Shares: 1}, {Name: "ben", Shares: 1, Usage: c.want * factor / bensDecay}}
			s := site.Site{
				GPUs:     1,
				Accounts: []site.Account{{Name: "a", Shares: 1, Users: users}},
				QOS:      []site.QOS{{Name: "half", UsageFactor: 0.5}, {Name: "free"}},
				Partitions: []site.Partition{
					{Name: "sum", Billing: site.Billing{Procs: 1, GPUs: 10}},
					{Name: "max", Billing: site.Billing{Procs: 1, GPUs: 10, Largest: true}},
				},
			}
			got := ranks(t, s, site.Multifactor{HalfLife: seconds(halfLife)}, c.instant, first, c.job)
			if anaLeads := got[0] > got[1]; anaLeads != (factor > 1) {
				t.Errorf("%s: against %g of her expected usage, the ranks are %v", name, factor, got)
			}
		}
	}
}

func TestUsageIsResetOrWarmedUp(t *testing.T) {
	users := []site.User{{Name: "ana", Shares: 1}, {Name: "ben", Shares: 1}}
	s := site.Site{Accounts: []site.Account{{Name: "a", Shares: 1, Users: users}}}
	const day = 86400
	for reset, midnight := range map[string]int{
		"daily": day, "weekly": 2 * day, "monthly": 31 * day, "quarterly": 31 * day, "yearly": 306 * day,
	} {
		weights := site.Multifactor{Reset: reset}
		before := ranks(t, s, weights, midnight-1, spec{run: 100, account: "a"})
		after := ranks(t, s, weights, midnight, spec{run: 100, account: "a"})
		if !slices.Equal(before, []float64{1, 2}) || !slices.Equal(after, []float64{2, 2}) {
			t.Errorf("%s: the ranks are %v before the reset, and %v after it", reset, before, after)
		}
	}

	s.Procs = 8
	jobs := []spec{{run: 100, procs: 8, account: "a"}, {run: 100, account: "a", user: "ben"}}
	got := prioritiesAt(t, s, site.Multifactor{FairShare: 2, WarmUp: job.Hour}, 0, jobs)
	if !slices.Equal(got, []float64{1, 2}) {
		t.Errorf("after a warm-up, the priorities are %v", got)
	}
}
