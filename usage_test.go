package main

import (
	"encoding/json"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"tracekit/internal/testkit/testenv"
)

func TestUsageAgreesWithSreport(t *testing.T) {
	testenv.Program(t, "slurmdbd")
	t.Setenv("ACCT", "1")
	t.Setenv("TZ", "UTC")
	startSlurm(t)
	t.Chdir(t.TempDir())
	const layout = "2006-01-02T15:04:05"
	from := time.Now().UTC().Truncate(time.Hour)
	start := from.Format(layout)
	end := from.Add(2 * time.Hour).Format(layout)

	output(t, "sacctmgr", "-i", "add", "account", "physics,chem")
	output(t, "sacctmgr", "-i", "add", "user", "root", "account=physics,chem")
	output(t, "sbatch", "-A", "physics", "-c", "3", "--wrap", "sleep 3")
	output(t, "sbatch", "-A", "chem", "-c", "2", "--wrap", "sleep 2; false")
	output(t, "sbatch", "-A", "chem", "--array", "1-2", "--wrap", "sleep 4")
	held := output(t, "sbatch", "--parsable", "-A", "physics", "--hold", "--wrap", "true")
	output(t, "scancel", strings.TrimSpace(held))
	ended := func() int {
		return strings.Count(output(t, "sacct", "-aXn", "-S", start, "-E", end, "-s", "CD,F"), "\n")
	}
	for deadline := time.Now().Add(2 * time.Minute); ended() < 4; time.Sleep(time.Second / 2) {
		if time.Now().After(deadline) {
			t.Fatal("the jobs have not ended")
		}
	}

	output(t, "sacctmgr", "-i", "rollup", start, end) // or sreport would know nothing until the hour is over
	report := output(t, "sreport", "-nP", "-t", "seconds", "cluster", "AccountUtilizationByUser",
		"start="+start, "end="+end, "format=Accounts,Login,Used")
	t.Log(report)

	log := output(t, "sacct", "-aXDP", "-S", start, "-o", "JobID,Account,Submit,Start,End,AllocCPUS,State")
	if err := os.WriteFile("jobs.txt", []byte(log), 0o600); err != nil {
		t.Fatal(err)
	}
	var usage struct {
		Rows []struct {
			Account   string
			CoreHours float64 `json:"core_hours"`
		}
	}
	printed := output(t, "tracekit", "usage", "jobs.txt", "--by=account", "--json")
	if err := json.Unmarshal([]byte(printed), &usage); err != nil || len(usage.Rows) != 2 {
		t.Fatal(err, printed)
	}
	for _, row := range usage.Rows {
		seconds := int(math.Round(3600 * row.CoreHours))
		if line := row.Account + "||" + strconv.Itoa(seconds) + "\n"; seconds == 0 || !strings.Contains(report, line) {
			t.Errorf("sreport has no line %q", line)
		}
	}
}
