package site_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"tracekit/job"
	"tracekit/replay/site"
)

// drawValue gives v any value of its type. A moment keeps its side of the year 2000, or of 10⁹ ms, so
// that an end stays after its start.
func drawValue(t *rapid.T, path string, v reflect.Value) {
	switch v.Interface().(type) {
	case site.Moment:
		isEnd := strings.HasSuffix(path, ".End") || strings.HasSuffix(path, ".To")
		v.Set(reflect.ValueOf(drawMoment(t, isEnd)))
	case job.Time:
		unit := rapid.SampledFrom([]job.Time{1, job.Second, job.Hour, job.Day}).Draw(t, "unit")
		v.SetInt(int64(unit) * rapid.Int64Range(0, int64(job.MaxTime/unit)).Draw(t, path))
	case int:
		v.SetInt(int64(rapid.Int32Min(0).Draw(t, path)))
	case float64:
		v.SetFloat(rapid.OneOf(rapid.Float64Range(1e-9, 1e18), rapid.Just(0.0), rapid.Just(1.0)).Draw(t, path))
	case map[string]float64:
		byName := rapid.MapOfN(rapid.String(), rapid.Float64Range(1e-9, 1e9), 1, 3)
		v.Set(reflect.ValueOf(byName.Draw(t, path)))
	case bool:
		v.SetBool(rapid.Bool().Draw(t, path))
	case string:
		v.SetString(rapid.String().Draw(t, path))
	}
}

func drawMoment(t *rapid.T, isEnd bool) site.Moment {
	const half = 1_000_000_000
	milliseconds := rapid.Int64Range(0, half-1).Draw(t, "moment")
	year := 1990
	if isEnd {
		milliseconds += half
		year = 2010
	}
	zone := time.FixedZone("", 900*rapid.IntRange(-48, 48).Draw(t, "zone"))
	date := time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(milliseconds) * time.Millisecond)
	kinds := []site.Moment{{Clock: job.Time(milliseconds)}, {Date: date, Local: true}, {Date: date.In(zone)}}
	return rapid.SampledFrom(kinds).Draw(t, "kind")
}

// The sites are the stored ones, with any of their values drawn anew, as long as they stay valid.
func TestReadUndoesWrite(t *testing.T) {
	texts := storedFiles(t)
	rapid.Check(t, func(t *rapid.T) {
		s := mustRead(t, rapid.SampledFrom(texts).Draw(t, "file"))
		isPool := len(s.Nodes) == 0
		visitValues(reflect.ValueOf(s), "Site", func(path string, v reflect.Value) {
			ignored := v.IsZero() && (strings.Count(path, ".") == 1 || strings.HasPrefix(path, "Site.Scheduler."))
			if ignored && !isPool || path == "Site.Scheduler.Policy" {
				return
			}
			original := reflect.ValueOf(v.Interface())
			drawValue(t, path, v)
			if s.Validate() != nil {
				v.Set(original)
			}
		})

		got := mustRead(t, textOf(t, s))
		for _, limits := range [][]site.Limit{s.Limits, got.Limits} { // their order means nothing
			slices.SortFunc(limits, func(a, b site.Limit) int {
				return strings.Compare(fmt.Sprint(a.Per, a.Resource), fmt.Sprint(b.Per, b.Resource))
			})
		}
		if difference := cmp.Diff(s, got); difference != "" {
			t.Fatal(difference)
		}
	})
}
