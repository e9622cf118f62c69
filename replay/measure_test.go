package replay_test

import (
	"testing"

	"tracekit/internal/testkit/testenv"
	"tracekit/replay"
)

func TestMeasures(t *testing.T) {
	// They run in [0,20], [20,25], [25,65] and [100,110]. The third is killed, and the last denied.
	w := workloadOf(t, 4, jobsOf(
		[5]int{0, 4, 20, 20, none},
		[5]int{0, 2, 5, 9, none},
		[5]int{10, 3, 99, 40, none},
		[5]int{100, 1, 10, 10, none},
		[5]int{100, 5, 1, 1, none},
	))
	s := mustRun(t, w, replay.Policy{})

	m := s.Measure(replay.Trim{})
	if m.Jobs != 4 || m.Killed != 1 || m.Denied != 1 {
		t.Errorf("%d jobs, %d killed, %d denied", m.Jobs, m.Killed, m.Denied)
	}

	trimmed := s.Measure(replay.Trim{WarmUp: 0.4, CoolDown: 0.4})
	wait, idle, denied := m.Loss(replay.Weights{Wait: 1, Idle: 2, Denied: 10})
	for what, pair := range map[string][2]float64{
		"mean wait":           {m.Wait.Mean, 35.0 / 4},
		"median wait":         {m.Wait.Median, 7.5},
		"95th percentile":     {m.Wait.P95, 15 + 0.85*5},
		"largest EF":          {m.ExpansionFactor.Max, 5},
		"largest slowdown":    {m.BoundedSlowdown.Max, 2.5},
		"utilization":         {m.Utilization, 220.0 / 440},
		"loss":                {wait + idle + denied, 35.0/75 + 1 + 2},
		"offered load":        {w.Load(), 220.0 / 400},
		"trimmed wait":        {trimmed.Wait.Mean, 15},
		"trimmed utilization": {trimmed.Utilization, (40 + 10 + 120) / 360.0},
	} {
		testenv.Close(t, what, pair[0], pair[1], 1e-12)
	}
}

func TestAnInterruptionIsWaitAndARestartIsNoWork(t *testing.T) {
	// The first job runs in [0,5] and [15,32], of which 2 s are its restart.
	p := preempting(t, "mlifo")
	p.RestartCost = seconds(2)
	w := workloadOf(t, 1, jobsOf([5]int{0, 1, 20, 20, none}, [5]int{5, 1, 10, 10, none}))
	m := mustRun(t, w, p).Measure(replay.Trim{})

	testenv.Close(t, "interruptions", float64(m.Preemptions), 1, 0)
	testenv.Close(t, "largest wait", m.Wait.Max, 10, 0)
	testenv.Close(t, "largest EF", m.ExpansionFactor.Max, 1.5, 0)
	testenv.Close(t, "utilization", m.Utilization, 30.0/32, 1e-12)
}
