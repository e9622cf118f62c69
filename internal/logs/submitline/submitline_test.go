package submitline

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tracekit/job"
)

var requests = map[string]Request{
	"sbatch -d afterok:1 a.sh":                      {Dependency: "afterok:1"},
	"sbatch -Hdafterok:1 a.sh":                      {Dependency: "afterok:1"},
	"sbatch --parsable --dependency afterok:1 a.sh": {Dependency: "afterok:1"},
	"sbatch --depend=afterany:1?after:2 a.sh":       {Dependency: "afterany:1?after:2"},
	"sbatch -W -d 12 a.sh":                          {Dependency: "afterany:12"},
	"sbatch --dependency= a.sh":                     {},
	"sbatch -J x a.sh -d afterok:1 --exclusive":     {},
	"sbatch --exclusive a.sh --nice":                {Options: []string{"exclusive"}},
	"sbatch --exclusive=user --nice a.sh":           {Options: []string{"exclusive=user", "nice=100"}},
	"sbatch --time 5 --time-min 1 -p a -C x a.sh":   {Options: []string{"time-min", "constraint"}},
	"sbatch -p a,b -p c a.sh":                       {},
	"sbatch -a 0-9%3 --reservation=r -b noon a.sh":  {ArrayLimit: 3, Reservation: "r", Begin: "noon"},
	"/usr/bin/srun -s --pty -w c1 bash -x":          {Options: []string{"interactive", "oversubscribe", "nodelist"}},
	"salloc -N1 : -N2":                              {Options: []string{"interactive", "hetjob"}},
	"sbatch --wrap srun --exclusive a -d 1":         {},
	"sbatch --wrap=sleep 1 --dependency=afterok:4":  {Dependency: "afterok:4"},
}

func TestParse(t *testing.T) {
	for line, want := range requests {
		got := Parse(line)
		if len(got.Options) == 0 {
			got.Options = nil
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: want - and got +\n%s", line, diff)
		}
	}
}

func TestDelay(t *testing.T) {
	for text, want := range map[string]job.Time{
		"now":          0,
		"now+90":       90 * job.Second,
		"now+2hours":   2 * job.Hour,
		"NOW+1minute":  job.Minute,
		"now+hour":     job.Unknown,
		"now+1parsecs": job.Unknown,
		"16":           job.Unknown,
	} {
		if got, _ := Delay(text); got != want {
			t.Errorf("%s: got %d, want %d", text, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for line := range requests {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		for _, option := range Parse(line).Options {
			if name, _, _ := strings.Cut(option, "="); !IsOption(name) || strings.Contains(option, " ") {
				t.Errorf("%q is not an option", option)
			}
		}
	})
}
