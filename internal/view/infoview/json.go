package infoview

import (
	"encoding/json"
	"math"

	"tracekit/internal/study/burst"
	"tracekit/internal/view"
	"tracekit/logstat"
)

type logJSON struct {
	File         string        `json:"file"`
	Format       string        `json:"format"`
	Computer     view.Optional `json:"computer"`
	Installation view.Optional `json:"installation"`
	Procs        view.Number   `json:"procs"`
	PeakProcs    view.Number   `json:"peak_procs"`
	Jobs         int           `json:"jobs"`
	Users        view.Number   `json:"users"`
	FirstSubmit  view.Optional `json:"first_submit"`
	LastSubmit   view.Optional `json:"last_submit"`
	Span         view.Number   `json:"span"`
	OfferedLoad  view.Number   `json:"offered_load"`
	MeanGap      view.Number   `json:"mean_gap"`
	ZeroGaps     int           `json:"zero_gaps"`
	Gap          summaryJSON   `json:"gap"`
	Size         summaryJSON   `json:"size"`
	Run          summaryJSON   `json:"run"`
	Wait         summaryJSON   `json:"wait"`
	Utilization  view.Number   `json:"utilization"`
	WithinGrace  int           `json:"within_grace"`
	totalsJSON
	UnusedColumns []unusedColumnJSON `json:"unused_columns"`
	Burstiness    burstinessJSON     `json:"burstiness"`
	Problems      []view.ProblemJSON `json:"problems"`
	view.Provenance
}

type summaryJSON struct {
	N      int         `json:"n"`
	Mean   view.Number `json:"mean"`
	Min    view.Number `json:"min"`
	Median view.Number `json:"median"`
	P95    view.Number `json:"p95"`
	Max    view.Number `json:"max"`
}

type burstinessJSON struct {
	Timezone        view.Optional     `json:"timezone"`
	Daily           *cycleJSON        `json:"daily"`
	Weekly          *cycleJSON        `json:"weekly"`
	Autocorrelation []correlationJSON `json:"autocorrelation"`
	Dispersion      []dispersionJSON  `json:"dispersion"`
	FlurryThreshold view.Number       `json:"flurry_threshold"`
	FlurryJobs      view.Number       `json:"flurry_jobs"`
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
	User   string        `json:"user"`
	Jobs   int           `json:"jobs"`
	Start  float64       `json:"start"`
	Length float64       `json:"length"`
	Date   view.Optional `json:"date"`
}

// WriteJSON encodes one object for each log.
func (r Result) WriteJSON(e *json.Encoder, p view.Provenance) error {
	for _, l := range r {
		if err := e.Encode(l.json(p)); err != nil {
			return err
		}
	}
	return nil
}

func (l Log) json(p view.Provenance) logJSON {
	return logJSON{
		File:          l.Path,
		Format:        l.Format,
		Computer:      view.Optional(l.Computer),
		Installation:  view.Optional(l.Installation),
		Procs:         view.Number(l.Procs),
		PeakProcs:     view.Number(l.PeakProcs),
		Jobs:          l.Jobs,
		Users:         view.Number(l.usersOrNaN()),
		FirstSubmit:   view.Optional(view.Timestamp(l.First)),
		LastSubmit:    view.Optional(view.Timestamp(l.Last)),
		Span:          view.Number(l.Span),
		OfferedLoad:   view.Number(l.OfferedLoad),
		MeanGap:       view.Number(l.Gaps.Mean),
		ZeroGaps:      l.ZeroGaps,
		Gap:           newSummaryJSON(l.Gaps),
		Size:          newSummaryJSON(l.Sizes),
		Run:           newSummaryJSON(l.Runs),
		Wait:          newSummaryJSON(l.Waits),
		Utilization:   view.Number(l.Usage.Utilization),
		WithinGrace:   l.Totals.WithinGrace,
		totalsJSON:    l.totalsJSON(),
		UnusedColumns: l.unusedColumnsJSON(),
		Burstiness:    l.burstinessJSON(),
		Problems:      view.ProblemsJSON(l.Problems, l.Locate),
		Provenance:    p,
	}
}

func newSummaryJSON(s logstat.Summary) summaryJSON {
	return summaryJSON{
		N:      s.N,
		Mean:   view.Number(s.Mean),
		Min:    view.Number(s.Min),
		Median: view.Number(s.Median),
		P95:    view.Number(s.P95),
		Max:    view.Number(s.Max),
	}
}

func (l Log) burstinessJSON() burstinessJSON {
	b := burstinessJSON{
		Timezone:        view.Optional(l.Zone),
		Daily:           newCycleJSON(l.Daily),
		Weekly:          newCycleJSON(l.Weekly),
		Autocorrelation: make([]correlationJSON, len(l.Autocorrelation)),
		Dispersion:      make([]dispersionJSON, len(l.Dispersion)),
		FlurryThreshold: view.Number(l.flurryCountOrNaN(l.Flurries.Threshold)),
		FlurryJobs:      view.Number(l.flurryCountOrNaN(l.Flurries.Jobs)),
		Flurries:        make([]flurryJSON, len(l.Flurries.List)),
	}
	for i, c := range l.Autocorrelation {
		b.Autocorrelation[i] = correlationJSON{Lag: c.Lag, Value: c.Value, Chance: c.Chance}
	}
	for i, d := range l.Dispersion {
		b.Dispersion[i] = dispersionJSON{
			Window:  d.Window.Seconds(),
			Windows: d.Windows,
			Index:   d.Index,
			Poisson: [2]float64{d.Low, d.High},
		}
	}
	for i, f := range l.Flurries.List {
		b.Flurries[i] = flurryJSON{
			User:   f.User,
			Jobs:   f.Jobs,
			Start:  f.Start,
			Length: f.Length,
			Date:   view.Optional(view.Timestamp(f.Date)),
		}
	}
	return b
}

func newCycleJSON(c burst.Cycle) *cycleJSON {
	if c.Rates == nil {
		return nil
	}
	return &cycleJSON{Rates: c.Rates, Low: c.Low, High: c.High, Mean: c.Mean, Clear: c.Clear}
}

func (l Log) usersOrNaN() float64 {
	if l.Users == 0 {
		return math.NaN()
	}
	return float64(l.Users)
}

// flurryCountOrNaN returns n, unless flurries cannot be found.
func (l Log) flurryCountOrNaN(n int) float64 {
	if l.Flurries.Unknown != nil {
		return math.NaN()
	}
	return float64(n)
}
