package logstat_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"tracekit/internal/testkit/testenv"
	"tracekit/job"
	"tracekit/logstat"
	"tracekit/trace"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func modernLog(t *testing.T, name string) *job.Table {
	t.Helper()
	table, err := trace.Open(t.Context(), testenv.Data(t, "logs", "modern", name+".csv.xz"), trace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return table
}

// fatal is what testing.T and rapid.T share.
type fatal interface{ Fatal(...any) }

func measureUsage(t fatal, table *job.Table, o logstat.UsageOptions) *logstat.Usage {
	u, err := logstat.MeasureUsage(context.Background(), table, o)
	if err != nil {
		t.Fatal(err)
	}
	return u
}

// The right values were computed with pandas.
func TestTheUsageOfTheta(t *testing.T) {
	u := measureUsage(t, modernLog(t, "theta-2023"), logstat.UsageOptions{By: []string{"month"}, Procs: 4392 * 64})
	var got []string
	for _, row := range u.Rows[2:8] {
		got = append(got, fmt.Sprintf("%s %.1f", row.Names[0], 100*row.Utilization))
	}
	want := []string{"2023-01 84.3", "2023-02 88.9", "2023-03 88.1", "2023-04 86.4", "2023-05 53.8", "2023-06 89.9"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	testenv.Close(t, "the mean wait", u.Total.Waits.Mean, 28801, 2e-5)
	testenv.Close(t, "the share of the limit", u.Total.LimitUsed, 0.39, 0.01)
}

func TestTheUsageOfGraham(t *testing.T) {
	log := modernLog(t, "graham-2021-05")
	for field, rows := range map[string]int{"partition": 39, "account": 433} {
		u := measureUsage(t, log, logstat.UsageOptions{By: []string{field}})
		testenv.Close(t, "the core-hours", u.Total.CoreHours, 3_083_341, 2e-7)
		testenv.Close(t, "the GPU-hours", u.Total.GPUHours, 49_148, 2e-5)
		const inStateTimeout = 4108
		if len(u.Rows) != rows || u.Total.Jobs != 72_460 || u.Total.TimedOut != inStateTimeout {
			t.Errorf("by %s: %d rows, and the total %+v", field, len(u.Rows), u.Total)
		}
	}
}

const quarterHour = 15 * job.Minute

// drawLog returns jobs whose times are whole quarters of an hour, from a date before a change of
// the clock or of the year. São Paulo's clocks skipped midnight on 4 November 2018.
func drawLog(t *rapid.T) *job.Table {
	table := new(job.Table)
	start := rapid.SampledFrom([]string{"1541030400", "1546041600", "1553731200"}).Draw(t, "start")
	zone := rapid.SampledFrom([]string{"UTC", "America/Sao_Paulo", "Europe/Berlin", "Asia/Kathmandu"}).Draw(t, "zone")
	table.Header = table.Header.With("UnixStartTime", start).With("TimeZoneString", zone).With("MaxProcs", "50")

	draw := func(most int) int { return rapid.IntRange(0, most).Draw(t, "value") }
	for range 1 + draw(20) {
		j := job.New()
		j.Submit = job.Time(draw(600)) * quarterHour
		j.Wait = job.Time(draw(200)) * quarterHour
		j.Run = job.Time(draw(400)) * quarterHour
		j.Procs = int32(1 + draw(7))
		j.User = job.Name(draw(3) - 1)
		d := job.NewDetails()
		d.GPUs = int32(draw(2))
		if err := table.AddWithDetails(&j, &d); err != nil {
			t.Fatal(err)
		}
	}
	return table
}

func periodName(date time.Time, unit string) string {
	year, week := date.ISOWeek()
	return map[string]string{
		"year":    date.Format("2006"),
		"quarter": fmt.Sprint(date.Year(), "-Q", (int(date.Month())-1)/3+1),
		"month":   date.Format("2006-01"),
		"week":    fmt.Sprintf("%d-W%02d", year, week),
		"day":     date.Format("2006-01-02"),
	}[unit]
}

// slowUsage asks for the date of each quarter of an hour that a job ran. It returns the jobs, the sum
// of their waits, the core-hours and the GPU-hours, by period and user.
func slowUsage(table *job.Table, unit string, s job.Selection) map[string][4]float64 {
	sums := map[string][4]float64{}
	add := func(j *job.Job, at job.Time, index int, value float64) {
		if at < s.From || s.To > 0 && at >= s.To {
			return
		}
		date, _ := table.Date(at)
		key := periodName(date, unit) + "/" + table.Names().Text(j.User)
		sum := sums[key]
		sum[index] += value
		sums[key] = sum
	}
	for _, j := range table.All() {
		add(j, j.Submit, 0, 1)
		add(j, j.Submit, 1, j.Wait.Seconds())
		for at := j.Start(); at < j.Start()+j.Run; at += quarterHour {
			add(j, at, 2, float64(j.Procs)/4)
			add(j, at, 3, float64(table.Details(j).GPUs)/4)
		}
	}
	return sums
}

func TestUsageEqualsASlowCount(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		table := drawLog(t)
		unit := rapid.SampledFrom(logstat.UsageFields()[:5]).Draw(t, "unit")
		var s job.Selection
		if rapid.Bool().Draw(t, "bounded") {
			s.From = table.At(0).Submit
			s.To = s.From + job.Time(rapid.IntRange(1, 500).Draw(t, "length"))*quarterHour
		}

		want := slowUsage(table, unit, s)
		u := measureUsage(t, table, logstat.UsageOptions{By: []string{unit, "user"}, Selection: s})
		if len(u.Rows) != len(want) {
			t.Fatalf("%d rows, want %v", len(u.Rows), want)
		}
		for _, row := range u.Rows {
			got := [4]float64{float64(row.Jobs), 0, row.CoreHours, row.GPUHours}
			if row.Jobs > 0 {
				got[1] = math.Round(row.Waits.Mean * float64(row.Jobs))
			}
			if key := strings.Join(row.Names, "/"); got != want[key] {
				t.Fatalf("%s has %v, want %v", key, got, want[key])
			}
		}
	})
}

func TestTotalsAgreeHoweverUsageIsCut(t *testing.T) {
	table, err := trace.Open(t.Context(), "../testdata/sacct.txt.gz", trace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	want := measureUsage(t, table, logstat.UsageOptions{Procs: 192}).Total
	if waits := logstat.Summarize(table).Waits; want.Waits != waits {
		t.Errorf("the waits are %v, and in the overview %v", want.Waits, waits)
	}
	for _, field := range logstat.UsageFields() {
		for _, by := range [][]string{{field}, slices.Compact([]string{"account", field})} {
			u := measureUsage(t, table, logstat.UsageOptions{By: by, Procs: 192})
			var jobs, hours, failed, busy float64
			for _, row := range u.Rows {
				jobs += float64(row.Jobs)
				hours += row.CoreHours
				failed += row.FailedCoreHours
				busy += row.Utilization * float64(row.To-row.From) / float64(want.To-want.From)
			}
			what := fmt.Sprint("by ", by, ", the sum of ")
			testenv.Close(t, what+"jobs", jobs, float64(want.Jobs), 0)
			testenv.Close(t, what+"core-hours", hours, want.CoreHours, 1e-12)
			testenv.Close(t, what+"failed core-hours", failed, want.FailedCoreHours, 1e-12)
			testenv.Close(t, what+"utilization", busy, want.Utilization, 1e-12)
			testenv.Close(t, "the 95th percentile", u.Total.Waits.P95, want.Waits.P95, 0)
		}
	}
}

func TestASelectedUserHasTheSameRows(t *testing.T) {
	table := openSample(t)
	o := logstat.UsageOptions{By: []string{"user", "week"}}
	all := measureUsage(t, table, o).Rows
	user := all[len(all)-1].Names[0]
	o.Selection.Users = []string{user}

	want := slices.DeleteFunc(all, func(row logstat.UsageRow) bool { return row.Names[0] != user })
	if got := measureUsage(t, table, o).Rows; fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got\n%v\nwant\n%v", got, want)
	}
}

func TestUsageRefuses(t *testing.T) {
	table := openSample(t)
	five := []string{"user", "group", "qos", "size", "gpus"}
	for _, by := range [][]string{{"usr"}, {"user", "user"}, {"day", "week"}, five} {
		if _, err := logstat.MeasureUsage(t.Context(), table, logstat.UsageOptions{By: by}); err == nil {
			t.Errorf("%q is accepted", by)
		}
	}
	_, err := logstat.MeasureUsage(t.Context(), table.Empty(), logstat.UsageOptions{})
	if !errors.Is(err, job.ErrNoJobs) {
		t.Errorf("without jobs: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := logstat.MeasureUsage(ctx, table, logstat.UsageOptions{}); !errors.Is(err, context.Canceled) {
		t.Errorf("when cancelled: %v", err)
	}
}
