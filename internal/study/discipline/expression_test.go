package discipline

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"tracekit/internal/testkit/testenv"
	"tracekit/job"
	"tracekit/replay"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func keyOf(x *Expression, r replay.Request, wait job.Time) (float64, error) {
	return x.order(new(job.Table).Names())(r, wait)
}

func TestKeys(t *testing.T) {
	r := replay.Request{
		First: 100_000, Submit: 160_000, Requested: 30_000, Procs: 8, Random: 0.25,
		User: 7, Group: 2, Queue: 1, Partition: job.Unknown,
	}
	for text, want := range map[string]float64{
		"wait + requested / 4":                      22.5,
		"now - submit * random":                     60,
		"-(wait / requested)^3 * procs":             -1,
		"log2(procs) + day / hour / minute":         3.4,
		"procs / 16":                                0.5,
		"int(now) % 7":                              5,
		"queue == 1 and group != 1 ? 1 : 2":         1,
		`user in [6, "7"] ? 1 : 2`:                  1,
		`partition == "" ? max(1, wait, procs) : 0`: 15,
		"let area = requested * procs; area":        240,
	} {
		x, err := ParseExpression(text)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		if got, err := keyOf(x, r, 15*job.Second); err != nil || math.Abs(got-want) > 1e-12 {
			t.Errorf("%s gives %g and %v, want %g", text, got, err, want)
		}
	}
}

func TestClosuresEqualTheInterpreter(t *testing.T) {
	for _, text := range []string{
		"wait > 2 ? -1 : requested * procs",
		"-(wait / requested)^3 * procs + now ** 0.5 - random",
		"min(wait, procs) / max(submit, 2) + abs(procs - 3)",
		"floor(wait / 3) + ceil(requested / 3) * round(procs / 2)",
		"sqrt(procs) + exp(wait) * log(requested) - log2(procs) * log10(submit)",
		"wait < procs or not (wait <= requested) && procs >= 2 ? 1 : wait == procs || wait != 1 ? 2 : 3",
		"user == 1 ? 1 : group != 2 ? 2 : queue in [1, 3] ? 3 : partition not in [2] ? 4 : 5",
	} {
		compiled, err := ParseExpression(text)
		if err != nil || compiled.closure == nil {
			t.Fatalf("%s has no closure; error %v", text, err)
		}
		interpreted := *compiled
		interpreted.closure = nil

		rapid.Check(t, func(t *rapid.T) {
			small := func(label string) int { return rapid.IntRange(1, 4).Draw(t, label) }
			r := replay.Request{
				Submit:    job.Time(small("submit")) * job.Second,
				Requested: job.Time(small("requested")) * job.Second,
				Procs:     small("procs"),
				User:      job.Name(small("user")),
				Group:     job.Name(small("group")),
				Queue:     job.Name(small("queue")),
				Partition: job.Name(small("partition")),
				Random:    0.3,
			}
			wait := job.Time(small("wait")-1) * job.Second
			got, _ := keyOf(compiled, r, wait)
			if want, err := keyOf(&interpreted, r, wait); err != nil || got != want {
				t.Fatalf("%s gives %g, want %g; error %v", text, got, want, err)
			}
		})
	}
}

func FuzzExpression(f *testing.F) {
	f.Add("wait > day ? -1 : requested * procs")
	f.Add(`user in [1, "a"] ? log(procs) : 7 % procs`)
	f.Fuzz(func(t *testing.T, text string) {
		x, err := ParseExpression(text)
		if err == nil {
			_, err = keyOf(x, replay.Request{Procs: 1, Requested: job.Second}, 0)
		}
		if err != nil && err.Error() == "" {
			t.Error("an error has no message")
		}
	})
}
