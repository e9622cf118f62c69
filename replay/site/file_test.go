package site_test

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tracekit/job"
	"tracekit/replay/site"
)

// storedFiles returns the texts of the files in testdata, which have every key between them. No
// single file can, since a pool has no nodes.
func storedFiles(t testing.TB) []string {
	paths, err := filepath.Glob("testdata/v1-*.toml")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no stored files: %v", err)
	}
	var texts []string
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, string(text))
	}
	return texts
}

// isPlain tells the types whose parts have no keys of their own.
func isPlain(t reflect.Type) bool {
	nests := t.Kind() == reflect.Struct || t.Kind() == reflect.Slice || t.Kind() == reflect.Pointer
	return !nests || t == reflect.TypeFor[site.Moment]()
}

// visitValues calls visit for each plain value under v, with its path of fields.
func visitValues(v reflect.Value, path string, visit func(path string, v reflect.Value)) {
	switch {
	case isPlain(v.Type()):
		visit(path, v)
	case v.Kind() == reflect.Struct:
		for field, value := range v.Fields() {
			visitValues(value, path+"."+field.Name, visit)
		}
	case v.Kind() == reflect.Slice:
		for i := range v.Len() {
			visitValues(v.Index(i), path, visit)
		}
	case !v.IsNil():
		visitValues(v.Elem(), path, visit)
	}
}

// fieldPaths returns the paths that visitValues can reach in a value of type t.
func fieldPaths(t reflect.Type, path string) []string {
	if isPlain(t) {
		return []string{path}
	}
	if t.Kind() != reflect.Struct {
		return fieldPaths(t.Elem(), path)
	}
	var paths []string
	for field := range t.Fields() {
		paths = append(paths, fieldPaths(field.Type, path+"."+field.Name)...)
	}
	return paths
}

func TestStoredFilesAreWrittenAgainAsTheyAre(t *testing.T) {
	for _, text := range storedFiles(t) {
		if difference := cmp.Diff(text, textOf(t, mustRead(t, text))); difference != "" {
			t.Error(difference)
		}
	}
}

// Each value of a stored site is changed in turn. If the text stays the same, the field has no key.
func TestEveryFieldHasAKeyAndAStoredValue(t *testing.T) {
	written := map[string]bool{}
	for _, text := range storedFiles(t) {
		s := mustRead(t, text)
		visitValues(reflect.ValueOf(s), "Site", func(path string, v reflect.Value) {
			original := reflect.ValueOf(v.Interface())
			v.SetZero()
			if original.Kind() == reflect.Bool {
				v.SetBool(!original.Bool())
			}
			var changed strings.Builder
			if err := s.Write(&changed); err != nil || changed.String() != text {
				written[path] = true
			}
			v.Set(original)
		})
	}
	for _, path := range fieldPaths(reflect.TypeFor[site.Site](), "Site") {
		if !written[path] {
			t.Errorf("%s needs a key in file_keys.go, and a value in testdata", path)
		}
	}
}

func TestACloneSharesNothing(t *testing.T) {
	for _, text := range storedFiles(t) {
		s := mustRead(t, text)
		clone := s.Clone()
		if !reflect.DeepEqual(s, clone) {
			t.Errorf("the clone differs: %s", cmp.Diff(s, clone))
		}
		visitValues(reflect.ValueOf(clone), "", func(_ string, v reflect.Value) {
			if v.Kind() == reflect.Map {
				v.Clear()
			}
			v.SetZero()
		})
		if difference := cmp.Diff(mustRead(t, text), s); difference != "" {
			t.Errorf("clearing the clone changed the site: %s", difference)
		}
	}
}

func TestReadFillsInDefaultsAndUnits(t *testing.T) {
	const text = `
		version = 1
		max_procs_per_user = 1_000
		nodes = [{ cores = 16, memory = "1.5 GiB" }]
		partitions = [{ name = 1, nodes = "node", max_time = 90, max_nodes = "none" }]
		qos = [{ name = "normal" }]
		accounts = [{ name = "a", users = ["ada"] }]
		limits = [{ max = "2h", resource = "time", from = "1d" }]
		multifactor.age = 1e3
		scheduler.slurm = {}

		[[outages]]
		start = 2024-03-13
		end = "2024-03-14 09:30+01:00"
		nodes = ["node"]`
	want := &site.Site{
		Nodes:      []site.NodeClass{{Name: "node", Count: 1, Procs: 16, Memory: 1536}},
		Partitions: []site.Partition{{Name: "1", Classes: []string{"node"}, MaxTime: 90 * job.Second}},
		QOS:        []site.QOS{{Name: "normal", UsageFactor: 1}},
		Accounts:   []site.Account{{Name: "a", Shares: 1, Users: []site.User{{Name: "ada", Shares: 1}}}},
		Limits: []site.Limit{
			{Per: site.PerUser, Resource: site.Procs, Max: 1000},
			{Resource: site.Time, Max: 7200, From: site.Moment{Clock: job.Day}},
		},
		Multifactor: &site.Multifactor{Age: 1000, MaxAge: 7 * job.Day, Period: 5 * job.Minute, HalfLife: 7 * job.Day},
		Scheduler:   site.Scheduler{Slurm: site.DefaultSlurm()},
		Outages: []site.Outage{{
			Start: site.Moment{Date: time.Date(2024, 3, 13, 0, 0, 0, 0, time.UTC), Local: true},
			End:   site.Moment{Date: time.Date(2024, 3, 14, 8, 30, 0, 0, time.UTC)},
			Nodes: []site.NodeRange{{Class: "node"}},
		}},
	}
	for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
		if difference := cmp.Diff(want, mustRead(t, saved)); difference != "" {
			t.Error(difference)
		}
	}
}

func TestReadNamesTheLineAndTheFix(t *testing.T) {
	const (
		pool   = "version = 1\nprocs = 4\n"
		nodes  = "version = 1\n[[nodes]]\nname = 'cpu'\nprocs = 4\n"
		outage = "[[outages]]\nstart = 5\nend = 9\n"
	)
	for text, want := range map[string]string{
		"":                         "starts with the line: version = 1",
		"procs = 4":                "has no version",
		"\nversion = 2\nnew = 1":   "line 2: the file has version 2, .* newer",
		"version = 'one'":          "line 1: .* write version = 1",
		"version = 1":              "no machine; write procs",
		"version = 1\nprocs = 0":   `line 2: procs cannot be "0": write a whole number from 1 up`,
		"version = 1\nprocs = [1]": "line 2: procs: write one value",
		"NodeName=n[1-4] CPUs=8":   "line 1: .*TOML has",

		pool + "procs = 5":                     "line 3: .*already",
		pool + "cores = 5":                     "line 3: procs and cores mean the same",
		pool + "max_job_per_user = 3":          `line 3: unknown key "max_job_per_user"; .* "max_jobs_per_user"`,
		pool + "holds = 'elegible'":            `line 3: .*did you mean "eligible"`,
		pool + "outages = 3":                   `line 3: outages must be a table, written \[\[outages]]`,
		pool + "[[outage]]":                    `line 3: unknown key "outage"; did you mean "outages"`,
		pool + "[[scheduler]]":                 `line 3: .* write \[scheduler]`,
		pool + "[scheduler]\ngrace = 7d":       `line 4: .*quotes`,
		pool + "[scheduler]\npolicy = 'x'":     `line 4: scheduler.policy cannot be "x"`,
		pool + "[multifactor]\nperiod = 0":     "line 4: .* at least 1s",
		pool + "[multifactor]\nage = nan":      "line 4: .* write a number",
		pool + outage + outage + "drian = 1":   `line 9: unknown key "outages.drian"; did you mean "drain"`,
		pool + outage + "holds = 'none'":       "line 6: .* move it to the top",
		pool + outage + "[[outages]]\nend = 1": "line 6: .* needs the key start",

		pool + "[[outages]]\nstart = 5\nend = 5":            "line 5: .* after the start",
		pool + "[[outages]]\nstart = '01/02/2024'\nend = 5": "line 4: .* or a date such as",
		pool + "scheduler = { depth = 3, slurm = {} }":      "no effect",
		pool + "scheduler.policy = 'sjf'\n[multifactor]":    "no effect",
		pool + "[[nodes]]\nprocs = 4":                       "describe a pool",

		nodes + "memory = 64": "line 5: .* with its unit",
		nodes + "[[partitions]]\nname = 'a'\nclasses = ['cpus']": `line 7: .*did you mean "cpu"`,
		nodes + "[[accounts]]\nname = 'a'\nusers = [\n{ name = 'b' },\n{ name = 'c', shares = -1 },\n]": "line 9: " +
			`accounts.users.shares cannot be "-1"`,
	} {
		_, err := site.Read(strings.NewReader(text))
		if err == nil || !regexp.MustCompile(want).MatchString(err.Error()) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestWriteRefusesANameThatItWouldAlter(t *testing.T) {
	s := &site.Site{Procs: 1, QOS: []site.QOS{{Name: "caf\xe9"}}}
	if err := s.Write(new(strings.Builder)); err == nil || !strings.Contains(err.Error(), "UTF-8") {
		t.Errorf("got %v", err)
	}
}

func readManual(t *testing.T) string {
	text, err := os.ReadFile("../../docs/reference/site-file.md")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// A heading of the manual names its tables in backquotes, and each row under it names a key.
func TestTheManualHasEveryKeyOnce(t *testing.T) {
	var documented, tables []string
	code := regexp.MustCompile("`\\[*([a-z_.]+)]*`")
	for line := range strings.Lines(readManual(t)) {
		switch {
		case strings.HasPrefix(line, "## Keys at the top"):
			tables = []string{""}
		case strings.HasPrefix(line, "##"):
			tables = nil
			for _, match := range code.FindAllStringSubmatch(line, -1) {
				tables = append(tables, match[1]+".")
			}
		case strings.HasPrefix(line, "| `"):
			for _, table := range tables {
				for _, match := range code.FindAllStringSubmatch(strings.Split(line, "|")[1], -1) {
					documented = append(documented, table+match[1])
				}
			}
		}
	}

	want := []string{"version"}
	for _, key := range site.Keys() {
		want = append(want, strings.ReplaceAll(key, ".NAME", ""))
	}
	slices.Sort(want)
	slices.Sort(documented)
	if difference := cmp.Diff(want, documented); difference != "" {
		t.Error(difference)
	}
}

func FuzzRead(f *testing.F) {
	for _, text := range append(storedFiles(f), poolText, clusterText) {
		f.Add(text, "procs", "+2")
	}
	f.Add(clusterText, "accounts.physics.users.7.shares", "none")
	f.Fuzz(func(t *testing.T, text, key, value string) {
		s, err := site.Read(strings.NewReader(text))
		if err != nil {
			return
		}
		written := textOf(t, s)
		if again := textOf(t, mustRead(t, written)); again != written {
			t.Fatalf("wrote\n%s\nand then\n%s", written, again)
		}
		if s.Set(key, value) == nil && s.Validate() != nil {
			t.Fatalf("%s=%s left an invalid site", key, value)
		}
	})
}
