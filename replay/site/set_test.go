package site_test

import (
	"errors"
	"strings"
	"testing"

	"tracekit/replay/site"
)

const (
	poolText = `version = 1
procs = 100
max_jobs_per_user = 3

[[limits]]
per = "association"
resource = "jobs"
max = 2
jobs = { queues = ["1"] }

[[limits]]
per = "group"
resource = "jobs"
max = 9

[[outages]]
start = 10
end = 20
procs = 50
`
	oneClassText = `version = 1

[[nodes]]
count = 4
procs = 16
`
	clusterText = `version = 1

[[nodes]]
name = "cpu"
count = 8
procs = 16

[[nodes]]
name = "a.100"
count = 2
procs = 32
gpus = 4

[[partitions]]
name = "gpu"
classes = ["a.100"]

[scheduler.slurm]

[multifactor]
age = 1000

[[accounts]]
name = "physics"
users = [{ name = "7" }, { name = "ada" }]
`
)

func mustRead(t tester, text string) *site.Site {
	s, err := site.Read(strings.NewReader(text))
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return s
}

func textOf(t tester, s *site.Site) string {
	var text strings.Builder
	if err := s.Write(&text); err != nil {
		t.Fatalf("%v", err)
	}
	return text.String()
}

func TestSetChangesWhatItNamesAndNothingElse(t *testing.T) {
	const (
		queueLimit = "\n[[limits]]\nper = \"association\"\nresource = \"jobs\"\nmax = 2\njobs = { queues = [\"1\"] }\n"
		groupLimit = "\n[[limits]]\nper = \"group\"\nresource = \"jobs\"\nmax = 9\n"
		slurm      = "[scheduler.slurm]\n"
		priority   = "\n[multifactor]\nage = 1000\n"
	)
	for _, c := range []struct {
		text, setting string
		edits         []string // pairs of old and new text
	}{
		{poolText, "procs=120", []string{"= 100", "= 120", "= 50", "= 60"}},
		{poolText, "procs=-99", []string{"= 100", "= 1", "= 50", "= 1"}},
		{poolText, "max_jobs_per_user=none", []string{"max_jobs_per_user = 3\n", "", queueLimit, ""}},
		{poolText, "max_jobs_per_user=5", []string{"= 3", "= 5", queueLimit, ""}},
		{poolText, "max_procs_per_user=none", nil},
		{poolText, "max_gpus_per_user=2", []string{"= 3\n", "= 3\nmax_gpus_per_user = 2\n"}},
		{poolText, "limits=none", []string{"max_jobs_per_user = 3\n", "", queueLimit, "", groupLimit, ""}},
		{poolText, "limits.3=none", []string{groupLimit, ""}},
		{poolText, "limits.2.jobs.queues=a, b", []string{`["1"]`, `["a", "b"]`}},
		{poolText, "outages=none", []string{"\n[[outages]]\nstart = 10\nend = 20\nprocs = 50\n", ""}},
		{poolText, "holds=eligible", []string{"= 3\n", "= 3\nholds = \"eligible\"\n"}},
		{oneClassText, "procs=96", []string{"= 4", "= 6"}},
		{oneClassText, "nodes=+2", []string{"= 4", "= 6"}},
		{oneClassText, "nodes.node.cores=8", []string{"= 16", "= 8"}},
		{oneClassText, "multifactor.size=5", []string{"= 16\n", "= 16\n\n[multifactor]\nsize = 5\n"}},
		{oneClassText, "score.qos.a.b=-2", []string{"= 16\n", "= 16\n\n[score]\nqos = { \"a.b\" = -2 }\n"}},
		{clusterText, "procs=192", nil},
		{clusterText, "nodes.cpu=10", []string{"= 8", "= 10"}},
		{clusterText, "nodes.cpu.count=-2", []string{"= 8", "= 6"}},
		{clusterText, "nodes.a.100=+2", []string{"count = 2", "count = 4"}},
		{clusterText, "nodes.a.100.gpus=8", []string{"gpus = 4", "gpus = 8"}},
		{clusterText, "partitions.gpu.max_time=240m", []string{"100\"]\n", "100\"]\nmax_time = \"4h\"\n"}},
		{clusterText, "multifactor.age=0", []string{"age = 1000\n", ""}},
		{clusterText, "multifactor=none", []string{priority, ""}},
		{clusterText, "scheduler.slurm.backfill=false", []string{slurm, slurm + "backfill = false\n"}},
		{clusterText, "scheduler.policy=fcfs", []string{slurm, "[scheduler]\npolicy = \"fcfs\"\n"}},
		{clusterText, "scheduler.policy=sjf+easy",
			[]string{slurm, "[scheduler]\npolicy = \"sjf+easy\"\n", priority, ""}},
		{clusterText, "accounts.physics.users.7.shares=2", []string{`"7"`, `"7", shares = 2`}},
	} {
		s := mustRead(t, c.text)
		key, value, _ := strings.Cut(c.setting, "=")
		if err := s.Set(key, value); err != nil {
			t.Errorf("%s: %v", c.setting, err)
		}
		if got, want := textOf(t, s), strings.NewReplacer(c.edits...).Replace(c.text); got != want {
			t.Errorf("%s gives\n%s\nwant\n%s", c.setting, got, want)
		}
	}
}

func TestSetRefusesAndLeavesTheSiteAlone(t *testing.T) {
	for _, c := range []struct {
		text, setting, want string
		unknown             bool
	}{
		{poolText, "PriorityWeightAge=0", `no key "PriorityWeightAge"`, true},
		{poolText, "max_job_per_user=2", `"max_jobs_per_user"?`, true},
		{poolText, "multifactor.agee=2", `"multifactor.age"?`, true},
		{poolText, "policy=fcfs", `"scheduler.policy"?`, true},
		{poolText, "version=2", `no key "version"`, true},
		{clusterText, "partition.gpu.max_time=1h", `"partitions.gpu.max_time"?`, true},
		{clusterText, "partitions.gpu.maxtime=1h", `"partitions.gpu.max_time"?`, true},
		{clusterText, "partitions.gup.max_time=1h", `did you mean "gpu"?`, false},
		{clusterText, "accounts.physics.users.2.shares=2", `no entry "2"`, false},
		{clusterText, "procs=200", "nodes.cpu=+2", false},
		{clusterText, "nodes=+1", "nodes.cpu=+2", false},
		{clusterText, "nodes.cpu=-9", "only 8", false},
		{clusterText, "nodes.cpu.gpus=+1", "without a sign", false},
		{clusterText, "gpus=4", "for each class", false},
		{clusterText, "scheduler.depth=4", "no effect", false},
		{clusterText, "multifactor=3", "set one of its keys: age", false},
		{oneClassText, "procs=70", "procs=80", false},
		{oneClassText, "nodes=0", "no nodes", false},
		{poolText, "nodes=+2", "set procs", false},
		{poolText, "procs=", "whole number", false},
		{poolText, "procs=0", "at least one", false},
		{poolText, "max_jobs_per_user=0", "from 1 up, or none", false},
		{poolText, "limits.9.max=1", "from 1 to 3", false},
		{poolText, "limits.1.max=none", "write a number", false},
		{poolText, "scheduler.policy=esay", "scheduler.policy cannot be", false},
	} {
		s := mustRead(t, c.text)
		key, value, _ := strings.Cut(c.setting, "=")
		err := s.Set(key, value)
		_, unknown := errors.AsType[*site.UnknownKeyError](err)
		if err == nil || !strings.Contains(err.Error(), c.want) || unknown != c.unknown {
			t.Errorf("%s: got %T %v, want %q", c.setting, err, err, c.want)
		}
		if textOf(t, s) != c.text {
			t.Errorf("%s changed the site", c.setting)
		}
	}
}
