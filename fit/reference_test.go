package fit_test

import (
	"math"
	"os"
	"testing"

	"tracekit/fit"
	"tracekit/internal/logs/values"
	"tracekit/internal/testkit/testenv"
	"tracekit/logstat"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var methods = map[string]fit.Options{
	"interval":          {Resolution: 1},
	"interval-nozero":   {Resolution: 1, DropZeros: true},
	"interval-max10000": {Resolution: 1, Max: 10000},
	"triangular":        {Resolution: 1, Floored: true},
	"continuous":        {DropZeros: true},
}

var logFits = map[[2]string]*fit.Result{}

func fitLog(t *testing.T, log, method string) *fit.Result {
	t.Helper()
	key := [2]string{log, method}
	if logFits[key] == nil {
		gaps := logstat.SampleOf(testenv.Log(t, log), logstat.Gap).Sample
		logFits[key] = mustFit(t, gaps, methods[method])
	}
	return logFits[key]
}

func mustFit(tb testing.TB, s fit.Sample, o fit.Options) *fit.Result {
	tb.Helper()
	r, err := fit.Fit(tb.Context(), s, o)
	if err != nil {
		tb.Fatal(err)
	}
	return r
}

func checkReferenceFit(t *testing.T, row testenv.Row, tolerance float64) {
	t.Helper()
	r := fitLog(t, row["log"], row["method"])
	m := r.Model(row["model"])
	testenv.Close(t, "n", float64(r.N), row.Float("n"), 0)
	testenv.Close(t, "zeros", float64(r.Zeros), row.Float("zeros"), 0)
	testenv.Close(t, "log-likelihood", m.LogLik, row.Float("loglik"), 1e-8)
	if none := row["param1"] == "NA"; none != (m.Params == nil) || none && r.Best != "" {
		t.Fatalf("parameters %v and best %q, want %s", m.Params, r.Best, row["param1"])
	}
	for i, p := range m.Params {
		testenv.Close(t, p.Name, p.Value, row.Float([]string{"param1", "param2"}[i]), tolerance)
	}
}

func TestReferenceFits(t *testing.T) {
	for _, row := range testenv.Rows(t, "reference", "fits.tsv") {
		t.Run(row["log"]+"/"+row["method"]+"/"+row["model"], func(t *testing.T) {
			tolerance := 1e-6
			if row["log"] == "wagap-2013" && row["method"] == "interval-nozero" {
				tolerance = 1e-4 // the reference itself is no better
			}
			checkReferenceFit(t, row, tolerance)
		})
	}
}

func TestReferenceFlooredFits(t *testing.T) {
	for _, row := range testenv.Rows(t, "reference", "fits-floored.tsv") {
		t.Run(row["log"]+"/"+row["model"], func(t *testing.T) { checkReferenceFit(t, row, 1e-5) })
	}
}

var abbreviations = map[string]string{fit.StretchedExponential: "SE", fit.Lognormal: "LN", fit.Exponential: "EXP"}

func TestReferenceErrors(t *testing.T) {
	for _, row := range testenv.Rows(t, "reference", "fit-errors.tsv") {
		t.Run(row["log"], func(t *testing.T) {
			r := fitLog(t, row["log"], "interval")
			beta := r.Model(fit.StretchedExponential).Param("beta")
			t.Logf("block error: %.3f of the reference", beta.SE/row.Float("beta_se_block"))
			testenv.Close(t, "independent error", beta.IndependentSE, row.Float("beta_se_iid"), 1e-3)
			testenv.Close(t, "block error", beta.SE, row.Float("beta_se_block"), 0.2)
			if abbreviations[r.Best] != row["aic_win"] {
				t.Errorf("best is %s, want %s", r.Best, row["aic_win"])
			}
			for name, short := range abbreviations {
				testenv.Close(t, "KS of "+name, r.Model(name).KS, row.Float("ks_"+short), 1e-4)
			}

			// The reference always tests these two, even where another comes second.
			gaps := logstat.SampleOf(testenv.Log(t, row["log"]), logstat.Gap).Sample
			pair := mustFit(
				t,
				gaps,
				fit.Options{Resolution: 1, Models: []string{fit.StretchedExponential, fit.Lognormal}},
			)
			testenv.Close(t, "independent z", pair.Verdict.IndependentZ, math.Abs(row.Float("vuong_iid")), 1e-3)
			testenv.Close(t, "block z", pair.Verdict.Z, math.Abs(row.Float("vuong_block")), 0.2)
		})
	}
}

func TestReferenceTails(t *testing.T) {
	for _, row := range testenv.Rows(t, "reference", "power-law-tails.tsv") {
		t.Run(row["log"], func(t *testing.T) {
			tail := fitLog(t, row["log"], "interval").Tail
			testenv.Close(t, "xmin", tail.Xmin, row.Float("xmin"), 0)
			testenv.Close(t, "tail size", float64(tail.N), row.Float("n_tail"), 0)
			testenv.Close(t, "alpha", tail.Params[0].Value, row.Float("alpha"), 1e-6)
			testenv.Close(t, "KS", tail.KS, row.Float("ks"), 1e-4)
			for _, c := range tail.Rivals {
				column := "z_vs_" + abbreviations[c.Rival]
				if c.SameLimit != (row[column] == "same-limit") ||
					!c.SameLimit && !(math.Abs(c.IndependentZ-row.Float(column)) < 0.011) {
					t.Errorf("%+v, want %s", c, row[column])
				}
			}
		})
	}
}

// The data sets of Clauset, Shalizi and Newman (2009), against their table and plfit.
func TestPublishedPowerLaws(t *testing.T) {
	for _, row := range testenv.Rows(t, "power-law", "expected.tsv") {
		t.Run(row["dataset"]+"/"+row["source"], func(t *testing.T) {
			file, err := os.Open(testenv.Data(t, "power-law", row["dataset"]+".txt"))
			if err != nil {
				t.Fatal(err)
			}
			defer file.Close()
			numbers, _, err := values.Read(file, false)
			if err != nil {
				t.Fatal(err)
			}
			r := mustFit(
				t,
				fit.Sample{Values: numbers},
				fit.Options{Resolution: map[string]float64{"discrete": 1}[row["type"]]},
			)
			testenv.Close(t, "n", float64(r.N), row.Float("n"), 0)
			testenv.Close(t, "tail size", float64(r.Tail.N), row.Float("n_tail"), 0)
			if row["source"] == "paper" { // it rounds
				testenv.Close(t, "xmin", r.Tail.Xmin, row.Float("xmin"), 1e-4)
				half := 0.5 * math.Pow10(2-len(row["alpha"]))
				testenv.Close(t, "alpha", r.Tail.Params[0].Value, row.Float("alpha"), half/row.Float("alpha"))
				return
			}
			testenv.Close(t, "xmin", r.Tail.Xmin, row.Float("xmin"), 0)
			testenv.Close(t, "alpha", r.Tail.Params[0].Value, row.Float("alpha"), 3e-6)
			testenv.Close(t, "KS", r.Tail.KS, row.Float("ks"), 1e-4)
		})
	}
}

// BenchmarkFit covers all that the command does between reading and printing.
func BenchmarkFit(b *testing.B) {
	log := testenv.Log(b, "SDSC-BLUE")
	for b.Loop() {
		gaps := logstat.SampleOf(log, logstat.Gap).Sample
		mustFit(b, gaps, fit.Options{Resolution: logstat.Gap.Resolution(gaps.Values)})
	}
}
