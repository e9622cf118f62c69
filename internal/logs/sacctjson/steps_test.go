package sacctjson

import (
	"bytes"
	"encoding/json"
	"io"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"
)

// value draws a JSON value, and returns it also with its lists of steps emptied.
func value(t *rapid.T, depth int) (whole, emptied any) {
	word := rapid.SampledFrom(
		[]string{"steps", "steps", "", "step", "steps ", `"steps":[`, `\`, `\"`, "]", "\n  ", `x"steps`},
	)
	switch kind := rapid.IntRange(0, min(depth, 2)).Draw(t, "kind"); kind {
	case 0:
		text := word.Draw(t, "text")
		return text, text
	case 1:
		a, b := []any{}, []any{}
		for range rapid.IntRange(0, 3).Draw(t, "entries") {
			x, y := value(t, depth-1)
			a, b = append(a, x), append(b, y)
		}
		return a, b
	}
	a, b := map[string]any{}, map[string]any{}
	for range rapid.IntRange(0, 3).Draw(t, "members") {
		key := word.Draw(t, "key")
		a[key], b[key] = value(t, depth-1)
		if _, list := a[key].([]any); list && key == "steps" {
			b[key] = []any{}
		}
	}
	return a, b
}

func TestOnlyStepsAreLost(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			whole, want := value(t, 5)
			text, _ := json.MarshalIndent(whole, "", "  ")
			rest, err := io.ReadAll(newStepFilter(iotest.HalfReader(bytes.NewReader(text))))
			var got any
			if err == nil {
				err = json.Unmarshal(rest, &got)
			}
			if err != nil || !reflect.DeepEqual(got, want) ||
				bytes.Count(rest, []byte("\n")) != bytes.Count(text, []byte("\n")) {
				t.Fatalf("%s became %s (%v)", text, rest, err)
			}
		}
	})
}

func TestStepsStopAtTheirLimit(t *testing.T) {
	const limit = 10_000
	text := `{"steps":[` + strings.Repeat("{},\n", limit) + `{}]}`
	_, err := io.ReadAll(&stepFilter{r: iotest.OneByteReader(strings.NewReader(text)), limit: limit})
	if err == nil || !strings.Contains(err.Error(), "longer than the limit") {
		t.Errorf("got the error %v", err)
	}
}
