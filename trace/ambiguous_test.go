package trace_test

import (
	"path/filepath"
	"strings"
	"testing"

	"tracekit/internal/testkit/testenv"
	"tracekit/job"
	"tracekit/trace"
)

func TestOrdersOfDates(t *testing.T) {
	const morning = "1710408600" // 14 March 2024, 09:30 UTC
	const midnight = "1710374400"
	for _, c := range []struct{ cells, order, submit, fail string }{
		{cells: "24-03-14 09:30:00", fail: "year-first, and no other row decides it; pass --date-order dmy or ymd"},
		{cells: "24/03/14 09:30:00", fail: "--date-order dmy or ymd"},
		{cells: "10.03.12", fail: "--date-order dmy or mdy or ymd"},
		{cells: "24-03-14 09:30:00", order: "ymd", submit: morning},
		{cells: "14.03.24 09:30:00", order: "dmy", submit: morning},
		{cells: "24-Mar-14 09:30:00", order: "ymd", submit: morning},
		{cells: "24/03/14 09:30:00\n24/4/1", submit: morning},
		{cells: "14/03/24 09:30:00\n1/4/24", submit: morning},
		{cells: "14/03/24 09:30:00\n15/03/2024", submit: morning},
		{cells: "14/03/2024", order: "ymd", fail: "is day-first, but the log's dates are year-first"},

		{cells: "20240314", fail: "could be dates or seconds; pass --date-order ymd"},
		{cells: "14032024\n1042024", fail: "--date-order dmy"},
		{cells: "240314\n240315\n240401", fail: "could be dates or seconds"},
		{cells: "2024031409", fail: "could be dates or seconds"},
		{cells: "20240314093000", fail: "looks like a date and time; pass --date-order ymd"},
		{cells: "20240314", order: "ymd", submit: midnight},
		{cells: "240314", order: "ymd", submit: midnight},
		{cells: "03142024", order: "mdy", submit: midnight},
		{cells: "202403140930", order: "ymd", submit: morning},
		{cells: "20240314093000", order: "ymd", submit: morning},
		{cells: "20240314T103000+0100", submit: morning},
		{cells: "20240314 09:30:00", submit: morning},
		{cells: "20240314\n20240399", submit: "20240314"},
		{cells: "20240314\n20240399", order: "ymd", fail: "1 of the times are dates"},
		{cells: "1710202409", order: "dmy", submit: "1710202409"},
	} {
		t.Run(c.cells+" "+c.order, func(t *testing.T) {
			text := "submit,run\n" + strings.ReplaceAll(c.cells+"\n", "\n", ",60\n")
			table, err := trace.Read(t.Context(), strings.NewReader(text), trace.Options{DateOrder: c.order})
			if c.fail != "" {
				fails(t, err, c.fail)
				return
			}
			must(t, err)
			equal(t, c.submit, strings.Fields(brief(table))[0])
		})
	}

	seconds := trace.Options{Columns: map[string]string{"submit": "submit:s"}}
	equal(t, 20240314*job.Second, read(t, "submit\n20240314\n", seconds).At(0).Submit)
}

func TestRunTimesOfYearsNeedAUnit(t *testing.T) {
	const text = "submit,run\n0,3663000000\n"
	check(t, []sample{
		{name: "no unit", text: text, fail: "--column run=NAME:us"},
		{
			name:    "a unit",
			text:    text,
			options: trace.Options{Columns: map[string]string{"run": "run:us"}},
			jobs:    "0 -1 3663 -1 -1",
		},
	})
}

func TestFoldersAsColumns(t *testing.T) {
	folder := folderOf(t, map[string]string{
		"user=a%2Fb/_x=1/procs=4/0.csv":         "submit,start,end\n1,1,61\n",
		"user=bo/run=2/0.csv":                   "submit,start,end\n2,2,62\n",
		"user=cy/1.csv":                         "submit,owner\n3,own\n",
		"user=dee/1.csv":                        "submit;run\n4;1.500\n5;0,5\n",
		"user=__HIVE_DEFAULT_PARTITION__/0.csv": "submit\n0\n",
	})
	table, err := trace.Open(t.Context(), folder, trace.Options{})
	must(t, err)
	const want = "0 -1 -1 -1 -1\n1 0 60 4 -1 a/b\n2 0 60 -1 -1 bo\n3 -1 -1 -1 -1 own\n" +
		"4 -1 1500 -1 -1 dee\n5 -1 0.5 -1 -1 dee\n"
	equal(t, want, brief(table))

	chosen := trace.Options{Columns: map[string]string{"requested_time": "run:min"}}
	table, err = trace.Open(t.Context(), filepath.Join(folder, "user=bo"), chosen)
	must(t, err)
	equal(t, "2 0 60 -1 120 bo\n", brief(table))

	table, err = trace.Open(t.Context(), folderOf(t, map[string]string{"queue=a/log": line}), trace.Options{})
	must(t, err)
	if !strings.Contains(strings.Join(table.Notes, "\n"), "queue=") {
		t.Errorf("the notes are %q", table.Notes)
	}
}

func openFault(t *testing.T, name string, options trace.Options) (*job.Table, error) {
	t.Helper()
	return trace.Open(t.Context(), testenv.Data(t, "faults", name), options)
}

func TestStoredTablesOfOtherPrograms(t *testing.T) {
	type sums struct{ Jobs, Run, Procs, OnGPU int }
	for name, want := range map[string]sums{
		"spark_interval.parquet":  {Jobs: 200, Run: 748995, Procs: 800},
		"int96_no_zone.parquet":   {Jobs: 200, Run: 748995, Procs: 800, OnGPU: 100},
		"hive":                    {Jobs: 200, Run: 748995, Procs: 800, OnGPU: 100},
		"duckdb_interval.parquet": {Jobs: 3, Run: 18, Procs: 3},
		"unused_int128.parquet":   {Jobs: 2, Run: 11, Procs: 2},
	} {
		table, err := openFault(t, name, trace.Options{})
		must(t, err)
		got := sums{Jobs: table.Len()}
		for _, j := range table.All() {
			got.Run += int(j.Run / job.Second)
			got.Procs += int(j.Procs)
			if table.Names().Text(j.Partition) == "gpu" {
				got.OnGPU++
			}
		}
		equal(t, want, got)
	}

	_, err := openFault(t, "unused_int128.parquet", trace.Options{Columns: map[string]string{"wait": "extra"}})
	fails(t, err, `"extra" has the type int128`)
}

func TestInt96IsLocalUnlessItsWriterSaysUTC(t *testing.T) {
	const wall = 1710000283 * job.Second // 9 March 2024, 16:04:43
	for name, want := range map[string]job.Time{
		"int96_no_zone.parquet":  wall - 9*job.Hour,
		"spark_interval.parquet": wall,
	} {
		table, err := openFault(t, name, trace.Options{Zone: zone(t, "Asia/Tokyo")})
		must(t, err)
		equal(t, want, table.At(0).Submit)
	}
}

func TestReportedDatesNeedTheirOrder(t *testing.T) {
	for name, days := range map[string]job.Time{"year_first.csv": 2, "compact_dates.csv": 28} {
		_, err := openFault(t, name, trace.Options{})
		fails(t, err, "--date-order")

		table, err := openFault(t, name, trace.Options{DateOrder: "ymd"})
		must(t, err)
		equal(t, days*job.Day, table.At(2).Submit-table.At(0).Submit)
	}
}
