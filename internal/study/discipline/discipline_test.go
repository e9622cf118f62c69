package discipline_test

import (
	"fmt"
	"strings"
	"testing"

	"tracekit/internal/study/discipline"
	"tracekit/job"
	"tracekit/replay"
)

func TestSelectors(t *testing.T) {
	table := &job.Table{Header: job.Header{{Key: "Queue", Value: "2 Express"}}}
	r := replay.Request{
		Procs:     4,
		Requested: job.Hour,
		User:      table.Names().Intern("ada"),
		Queue:     2,
		Group:     1,
		Partition: job.Unknown,
	}
	for text, want := range map[string]bool{
		"queue=2":            true,
		"Queue = express:JD": true,
		"queue=1,3":          false,
		"user=bo, ada":       true,
		"group==1":           true,
		"partition=1":        false,
		"procs<=4":           true,
		"procs<4":            false,
		"width>=4":           true,
		"size=4":             true,
		"length>1h":          false,
		"length>59m":         true,
		"procs<=4&user=bo":   false,
		"procs<=4 && user=ada:wtr,max_wait=3x:min-delay=1m": true,
	} {
		stream, err := discipline.ParseStream(text)
		if err != nil {
			t.Fatal(text, err)
		}
		p, err := discipline.Settings{Streams: []discipline.Stream{stream}}.Policy("easy", table)
		if err != nil || p.Streams[0].Match(r) != want {
			t.Errorf("%s: want %v, error %v", text, want, err)
		}
	}
	for text, want := range map[string]string{
		"":                    "is not a selector",
		"queue":               "is not a selector",
		"procs=<4":            "is not a selector",
		"memory<4":            "the field must be",
		"user<ada":            "only be compared with =",
		"procs<=-1":           "whole number",
		"queue=1,procs<4":     "join conditions with &",
		"length<soon":         "write a duration",
		"queue=1:easy":        "the backfill rule comes from --policy",
		"queue=1:max-wait=-5": "cannot be negative",
		"queue=1:wait=5":      "unknown setting",
		"queue=1:jd:ju":       "given twice",
	} {
		if _, err := discipline.ParseStream(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestStreamsNameJobsAsSelectionsDo(t *testing.T) {
	table := &job.Table{Header: job.Header{{Key: "Queue", Value: "2 Express"}}}
	for _, queue := range []job.Name{1, 2, table.Names().Intern("Long"), job.Unknown} {
		j := job.New()
		j.Submit, j.Queue = 0, queue
		if err := table.Add(&j); err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range []string{"1", "02", "2", "EXPRESS", "Long", "long", "-1", "none"} {
		stream, err := discipline.ParseStream("queue=" + name)
		if err != nil {
			t.Fatal(err)
		}
		p, _ := discipline.Settings{Streams: []discipline.Stream{stream}}.Policy("easy", table)
		matched := table.Filter(func(j *job.Job) bool { return p.Streams[0].Match(replay.Request{Queue: j.Queue}) })
		if selected := table.Select(job.Selection{Queues: []string{name}}); matched.Len() != selected.Len() {
			t.Errorf("%s: the stream has %d jobs, and the selection %d", name, matched.Len(), selected.Len())
		}
	}
}

func TestSharesFiles(t *testing.T) {
	const valid = "\ufeffhalf_life = 60\r\n[groups.a]\r\nShares = 3\r\n" +
		"users = { ada = 0.5 }\r\n[groups.a.groups.b]\r\n"
	for text, want := range map[string]string{
		valid: "{60000 [{a 3 map[ada:0.5] [{b 1 map[] []}]}]} <nil>",

		"":                                           "sets nothing",
		"[groups.a]\nshares = ":                      "line 2",
		"[groups.a]\nshares = \"three\"":             "line 2",
		"[groups.a]\nshare = 3":                      `unknown key "groups.a.share"`,
		"[groups.a]\nshares = 0":                     "a number above 0",
		"[groups.a]\nshares = nan":                   "a number above 0",
		"[groups.a.groups.a]":                        `group "a" is listed twice`,
		"half_life = \"soon\"":                       "must be a duration",
		"[users]\nada = 1":                           "must be in a group",
		"groups.a.users.x = 1\ngroups.b.users.x = 1": `user "x" is listed twice`,
	} {
		shares, err := discipline.ReadShares(strings.NewReader(text))
		if got := fmt.Sprint(shares, err); !strings.Contains(got, want) {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func FuzzParseStream(f *testing.F) {
	f.Add("procs<=4&user=a,b:jd:max-wait=3x")
	f.Fuzz(func(t *testing.T, text string) {
		if stream, err := discipline.ParseStream(text); err == nil {
			p, err := discipline.Settings{Streams: []discipline.Stream{stream}}.Policy("mfifo", new(job.Table))
			if err != nil {
				t.Fatal(err)
			}
			p.Streams[0].Match(replay.Request{})
		}
	})
}
