package cli

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"tracekit/internal/render/table"
	"tracekit/internal/study/burst"
	"tracekit/job"
	"tracekit/logstat"
)

type summaryJSON struct {
	N      int    `json:"n"`
	Mean   number `json:"mean"`
	Min    number `json:"min"`
	Median number `json:"median"`
	P95    number `json:"p95"`
	Max    number `json:"max"`
}

func summaryToJSON(s logstat.Summary) summaryJSON {
	return summaryJSON{
		N:      s.N,
		Mean:   number(s.Mean),
		Min:    number(s.Min),
		Median: number(s.Median),
		P95:    number(s.P95),
		Max:    number(s.Max),
	}
}

func timestamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format(time.RFC3339Nano)
}

func (r infoResult) writeJSON(e *json.Encoder, p provenance) error {
	for _, l := range r {
		err := e.Encode(struct {
			File         string         `json:"file"`
			Format       string         `json:"format"`
			Computer     optional       `json:"computer"`
			Installation optional       `json:"installation"`
			Procs        number         `json:"procs"`
			PeakProcs    number         `json:"peak_procs"`
			Jobs         int            `json:"jobs"`
			Users        number         `json:"users"`
			FirstSubmit  optional       `json:"first_submit"`
			LastSubmit   optional       `json:"last_submit"`
			Span         number         `json:"span"`
			OfferedLoad  number         `json:"offered_load"`
			MeanGap      number         `json:"mean_gap"`
			ZeroGaps     int            `json:"zero_gaps"`
			Gap          summaryJSON    `json:"gap"`
			Size         summaryJSON    `json:"size"`
			Run          summaryJSON    `json:"run"`
			Wait         summaryJSON    `json:"wait"`
			Burstiness   burstinessJSON `json:"burstiness"`
			Problems     []problemJSON  `json:"problems"`
			provenance
		}{
			File:         l.path,
			Format:       l.format,
			Computer:     optional(l.Computer),
			Installation: optional(l.Installation),
			Procs:        number(l.Procs),
			PeakProcs:    number(l.PeakProcs),
			Jobs:         l.Jobs,
			Users:        number(l.users()),
			FirstSubmit:  optional(timestamp(l.First)),
			LastSubmit:   optional(timestamp(l.Last)),
			Span:         number(l.Span),
			OfferedLoad:  number(l.OfferedLoad),
			MeanGap:      number(l.Gaps.Mean),
			ZeroGaps:     l.ZeroGaps,
			Gap:          summaryToJSON(l.Gaps),
			Size:         summaryToJSON(l.Sizes),
			Run:          summaryToJSON(l.Runs),
			Wait:         summaryToJSON(l.Waits),
			Burstiness:   l.burstiness.json(),
			Problems:     locatedProblemsJSON(l.Problems, l.locate),
			provenance:   p,
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (r infoResult) csv() *table.Table {
	titles := []string{
		"file", "format", "computer", "procs", "peak_procs", "jobs", "users", "first_submit", "last_submit",
		"span", "offered_load", "zero_gaps",
	}
	for _, of := range []string{"gap", "size", "run", "wait"} {
		titles = append(titles, "mean_"+of, "median_"+of, "p95_"+of, "max_"+of)
	}
	titles = append(titles, "problems")
	for _, f := range (burstiness{}).fields() {
		titles = append(titles, f.name)
	}
	t := &table.Table{Columns: table.Columns(0, titles...)}
	for _, l := range r {
		row := []table.Cell{table.Text(l.path), table.Text(l.format), table.Text(l.Computer), table.Float(l.Procs),
			table.Float(l.PeakProcs), table.Int(l.Jobs), table.Float(l.users()), table.Text(timestamp(l.First)),
			table.Text(timestamp(l.Last)), table.Float(l.Span), table.Float(l.OfferedLoad), table.Int(l.ZeroGaps)}
		for _, s := range []logstat.Summary{l.Gaps, l.Sizes, l.Runs, l.Waits} {
			row = append(row, table.Float(s.Mean), table.Float(s.Median), table.Float(s.P95), table.Float(s.Max))
		}
		var problems []string
		for _, p := range l.Problems {
			problems = append(problems, fmt.Sprintf("%s=%d", p.Kind, p.Count))
		}
		row = append(row, table.Text(strings.Join(problems, " ")))
		for _, f := range l.burstiness.fields() {
			row = append(row, table.Float(f.value))
		}
		t.Row(row...)
	}
	return t
}

type burstinessJSON struct {
	Timezone        optional          `json:"timezone"`
	Daily           *cycleJSON        `json:"daily"`
	Weekly          *cycleJSON        `json:"weekly"`
	Autocorrelation []correlationJSON `json:"autocorrelation"`
	Dispersion      []dispersionJSON  `json:"dispersion"`
	FlurryThreshold number            `json:"flurry_threshold"`
	FlurryJobs      number            `json:"flurry_jobs"`
	Flurries        []flurryJSON      `json:"flurries"`
}

type cycleJSON struct {
	Rates []float64 `json:"jobs_per_hour"`
	Low   []float64 `json:"low"`
	High  []float64 `json:"high"`
	Mean  float64   `json:"mean"`
	Clear bool      `json:"clear"`
}

type correlationJSON struct {
	Lag    int     `json:"lag"`
	Value  float64 `json:"correlation"`
	Chance float64 `json:"chance"`
}

type dispersionJSON struct {
	Window  float64    `json:"window"`
	Windows int        `json:"windows"`
	Index   float64    `json:"index"`
	Poisson [2]float64 `json:"poisson"`
}

type flurryJSON struct {
	User   string   `json:"user"`
	Jobs   int      `json:"jobs"`
	Start  float64  `json:"start"`
	Length float64  `json:"length"`
	Date   optional `json:"date"`
}

func cycleToJSON(c burst.Cycle) *cycleJSON {
	if c.Rates == nil {
		return nil
	}
	return new(cycleJSON(c))
}

// ofFlurries returns n, or NaN if flurries cannot be told.
func (b burstiness) ofFlurries(n int) float64 {
	if b.rule.Unknown != nil {
		return math.NaN()
	}
	return float64(n)
}

func (b burstiness) json() burstinessJSON {
	j := burstinessJSON{
		Timezone:        optional(b.zone),
		Daily:           cycleToJSON(b.Daily),
		Weekly:          cycleToJSON(b.Weekly),
		Autocorrelation: []correlationJSON{},
		Dispersion:      []dispersionJSON{},
		FlurryThreshold: number(b.ofFlurries(b.rule.Threshold)),
		FlurryJobs:      number(b.ofFlurries(b.flurryJobs)),
		Flurries:        []flurryJSON{},
	}
	for _, c := range b.Autocorrelation {
		j.Autocorrelation = append(j.Autocorrelation, correlationJSON(c))
	}
	for _, d := range b.Dispersion {
		j.Dispersion = append(
			j.Dispersion,
			dispersionJSON{
				Window:  d.Window.Seconds(),
				Windows: d.Windows,
				Index:   d.Index,
				Poisson: [2]float64{d.Low, d.High},
			},
		)
	}
	for _, f := range b.flurries {
		j.Flurries = append(
			j.Flurries,
			flurryJSON{User: f.user, Jobs: f.jobs, Start: f.start, Length: f.length, Date: optional(timestamp(f.date))},
		)
	}
	return j
}

// fields are the measures that CSV has room for.
func (b burstiness) fields() []field {
	dispersion := func(window job.Time) float64 {
		if i := slices.IndexFunc(b.Dispersion, func(d burst.Dispersion) bool { return d.Window == window }); i >= 0 {
			return b.Dispersion[i].Index
		}
		return math.NaN()
	}
	correlation := math.NaN()
	if len(b.Autocorrelation) > 0 {
		correlation = b.Autocorrelation[0].Value
	}
	return []field{{"dispersion_minute", dispersion(job.Minute)}, {"dispersion_hour", dispersion(job.Hour)},
		{"dispersion_day", dispersion(job.Day)}, {"gap_correlation", correlation},
		{"flurries", b.ofFlurries(len(b.flurries))}, {"flurry_jobs", b.ofFlurries(b.flurryJobs)}}
}
