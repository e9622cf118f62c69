package logstat_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"testing"

	"tracekit/fit"
	"tracekit/internal/cli"
	"tracekit/job"
	"tracekit/logstat"
	"tracekit/trace"
)

const samplePath = "../testdata/sample.swf"

func openSample(t *testing.T) *job.Table {
	t.Helper()
	table, err := trace.Open(t.Context(), samplePath, trace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return table
}

// printed runs a command on the sample log, and decodes its JSON.
func printed[T any](t *testing.T, args ...string) T {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if cli.Run(t.Context(), append(args, samplePath, "--json"), nil, &stdout, &stderr) != 0 {
		t.Fatalf("%v: %s", args, &stderr)
	}
	var result T
	if err := json.Unmarshal(stdout.Bytes(), &result); err != nil {
		t.Fatal(err)
	}
	return result
}

func TestFitGivesWhatTheCommandPrints(t *testing.T) {
	type result struct {
		N      int
		Best   string
		Models []struct {
			Name   string
			LogLik float64
			Params map[string]float64
		}
	}
	table := openSample(t)
	for _, q := range logstat.Quantities() {
		want := printed[result](t, "fit", "--of", string(q))
		got, err := logstat.Fit(t.Context(), table, q, fit.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got.N != want.N || got.Best != want.Best || len(want.Models) != 4 {
			t.Errorf("%s: got %d values and %q, want %+v", q, got.N, got.Best, want)
		}
		for _, wanted := range want.Models {
			m := got.Model(wanted.Name)
			if m.Params != nil && m.LogLik != wanted.LogLik {
				t.Errorf("%s, %s: log-likelihood %v, want %v", q, m.Name, m.LogLik, wanted.LogLik)
			}
			for _, p := range m.Params {
				if p.Value != wanted.Params[p.Name] {
					t.Errorf("%s, %s: %s is %v, want %v", q, m.Name, p.Name, p.Value, wanted.Params[p.Name])
				}
			}
		}
	}
}

func TestSummarizeGivesWhatTheCommandPrints(t *testing.T) {
	type result struct {
		Jobs, Users          int
		Span                 float64
		OfferedLoad          float64 `json:"offered_load"`
		Gap, Size, Run, Wait logstat.Summary
	}
	o := logstat.Summarize(openSample(t))
	got := result{
		Jobs:        o.Jobs,
		Users:       o.Users,
		Span:        o.Span,
		OfferedLoad: o.OfferedLoad,
		Gap:         o.Gaps,
		Size:        o.Sizes,
		Run:         o.Runs,
		Wait:        o.Waits,
	}
	if want := printed[result](t, "info"); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAnEmptyTable(t *testing.T) {
	empty := new(job.Table)
	if o := logstat.Summarize(empty); o.Jobs != 0 || o.Gaps.N != 0 || !math.IsNaN(o.OfferedLoad) {
		t.Errorf("got %+v", o)
	}
	for _, q := range logstat.Quantities() {
		if _, err := logstat.Fit(t.Context(), empty, q, fit.Options{}); !errors.Is(err, fit.ErrTooFew) {
			t.Errorf("%s: got %v", q, err)
		}
	}
}

func TestFitRefusesAnUnknownQuantity(t *testing.T) {
	_, err := logstat.Fit(t.Context(), openSample(t), "memory", fit.Options{})
	if err == nil || errors.Is(err, fit.ErrTooFew) {
		t.Errorf("got %v", err)
	}
}
