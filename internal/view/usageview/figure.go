package usageview

import (
	"cmp"
	"fmt"
	"image/color"
	"maps"
	"math"
	"slices"

	"tracekit/internal/render/words"
	"tracekit/job"
	"tracekit/plots"
)

// Figure draws the use over time if a field is a period, and else the core-hours of the first field's
// names. The first of the other fields splits each bar.
func (v Answer) Figure() (plots.Figure, error) {
	if !(v.Total.CoreHours > 0) {
		return plots.Figure{}, fmt.Errorf("%w, as no job has core-hours", plots.ErrNoData)
	}
	if v.PeriodField() >= 0 {
		return v.timeFigure(), nil
	}
	return v.barFigure(), nil
}

// others stands for the names that a figure has no room for.
const others = "all others"

// leaders returns the labels under field i with the most core-hours, and gives each row its index among
// them. Those of the first field keep the order of the rows. If there are too many, the last is others.
func (v Answer) leaders(i, most int) (labels []string, indexOf func(*row) int) {
	if i >= len(v.By) {
		return []string{""}, func(*row) int { return 0 }
	}
	hours := map[string]float64{}
	var names []string
	for _, r := range v.Rows {
		if _, seen := hours[r.Names[i]]; !seen {
			names = append(names, r.Names[i])
		}
		hours[r.Names[i]] += r.CoreHours
	}

	ranked := slices.Clone(names)
	slices.SortStableFunc(ranked, func(a, b string) int { return cmp.Compare(hours[b], hours[a]) })
	if i > 0 {
		names = slices.Clone(ranked)
	}
	crowded := len(names) > most
	if crowded {
		names = slices.DeleteFunc(names, func(name string) bool { return !slices.Contains(ranked[:most-1], name) })
	}
	for _, name := range names {
		labels = append(labels, shorten(label(name)))
	}
	if crowded {
		labels = append(labels, others)
	}
	return labels, func(r *row) int {
		if index := slices.Index(names, r.Names[i]); index >= 0 {
			return index
		}
		return len(names)
	}
}

// shorten keeps both ends of a name that would leave no room for the bars.
func shorten(name string) string {
	const end = 9
	if runes := []rune(name); len(runes) > 2*end+1 {
		return string(runes[:end]) + "…" + string(runes[len(runes)-end:])
	}
	return name
}

// layers returns an empty series for each part of a bar, if field i splits the bars.
func (v Answer) layers(i int) (series []plots.Series, indexOf func(*row) int) {
	colors := []color.Color{plots.Palette(0), plots.Palette(5), plots.Palette(2), plots.Palette(6), plots.Palette(1),
		color.Gray{Y: 0xC8}}
	labels, indexOf := v.leaders(i, len(colors))
	for k, name := range labels {
		if name != "" && name != others {
			name = words.Titled(v.By[i], name)
		}
		series = append(series, plots.Series{Name: name, Mark: plots.Boxes, Color: colors[k]})
	}
	return series, indexOf
}

// barFigure has a horizontal bar for each name, with the first at the top.
func (v Answer) barFigure() plots.Figure {
	const (
		mostBars  = 12
		halfWidth = 0.35
	)
	labels, barOf := v.leaders(0, mostBars)
	series, layerOf := v.layers(1)
	hours := make([][mostBars]float64, len(series))
	for i := range v.Rows {
		hours[layerOf(&v.Rows[i])][barOf(&v.Rows[i])] += v.Rows[i].CoreHours
	}

	for bar := range labels {
		y := float64(len(labels) - 1 - bar)
		left := 0.0
		for k := range series {
			addBox(&series[k], left, left+hours[k][bar], y-halfWidth, y+halfWidth)
			left += hours[k][bar]
		}
	}
	slices.Reverse(labels)
	y := plots.Axis{Label: words.Capitalize(v.By[0]), Categories: labels}
	x := plots.Axis{Label: "Core-hours", Min: new(0.0)}
	return plots.Figure{X: x, Panels: []plots.Panel{{Y: y, Series: series}}}
}

func addBox(s *plots.Series, left, right, bottom, top float64) {
	s.X = append(s.X, left)
	s.End = append(s.End, right)
	s.Low = append(s.Low, bottom)
	s.Y = append(s.Y, top)
}

// timeFigure has a panel for the processors, one for the GPUs if there are any, and one for the waits.
func (v Answer) timeFigure() plots.Figure {
	inUse := func(hours float64, r *row) float64 { return hours * float64(job.Hour) / float64(r.To-r.From) }
	use := plots.Axis{Label: "Utilization", Ticks: plots.Shares}
	useOf := func(r *row) float64 { return r.Utilization }
	if math.IsNaN(v.Total.Utilization) {
		use = plots.Axis{Label: "Processors in use"}
		useOf = func(r *row) float64 { return inUse(r.CoreHours, r) }
	}

	periods := v.rowsByPeriod()
	panels := []plots.Panel{v.stackedPanel(periods, use, useOf)}
	if v.Total.GPUHours > 0 {
		gpusOf := func(r *row) float64 { return inUse(r.GPUHours, r) }
		panels = append(panels, v.stackedPanel(periods, plots.Axis{Label: "GPUs in use"}, gpusOf))
	}
	if v.Total.Waits.Max > 0 {
		panels = append(panels, v.waitPanel(periods))
	}

	x := plots.Axis{Label: "Time", Ticks: plots.Seconds, Min: new(0.0), Max: new(v.x(v.Total.To))}
	x.Origin, _ = v.Log.Date(v.Total.From)
	if x.Origin.IsZero() {
		x.Label = "Time since the period began"
	}
	return plots.Figure{X: x, Panels: panels}
}

func (v Answer) x(at job.Time) float64 { return (at - v.Total.From).Seconds() }

// rowsByPeriod returns the rows of each period, in order of time.
func (v Answer) rowsByPeriod() [][]*row {
	byStart := map[job.Time][]*row{}
	for i := range v.Rows {
		if r := &v.Rows[i]; r.From < r.To {
			byStart[r.From] = append(byStart[r.From], r)
		}
	}
	var periods [][]*row
	for _, start := range slices.Sorted(maps.Keys(byStart)) {
		periods = append(periods, byStart[start])
	}
	return periods
}

func (v Answer) stackedPanel(periods [][]*row, y plots.Axis, valueOf func(*row) float64) plots.Panel {
	splitBy := 0
	if v.PeriodField() == 0 {
		splitBy = 1
	}
	series, layerOf := v.layers(splitBy)
	for _, rows := range periods {
		values := make([]float64, len(series))
		for _, r := range rows {
			values[layerOf(r)] += valueOf(r)
		}
		bottom := 0.0
		for k, value := range values {
			addBox(&series[k], v.x(rows[0].From), v.x(rows[0].To), bottom, bottom+value)
			bottom += value
		}
	}
	slices.Reverse(series) // so that the legend has the order of the stack
	y.Min = new(0.0)
	return plots.Panel{Y: y, Series: series}
}

// waitPanel has a logarithmic axis if one period would flatten the others.
func (v Answer) waitPanel(periods [][]*row) plots.Panel {
	s := plots.Series{Mark: plots.Points, Color: color.Black}
	for _, rows := range periods {
		var sum, jobs float64
		for _, r := range rows {
			if r.Waits.N > 0 {
				sum += r.Waits.Mean * float64(r.Waits.N)
				jobs += float64(r.Waits.N)
			}
		}
		if jobs > 0 {
			s.X = append(s.X, v.x((rows[0].From+rows[0].To)/2))
			s.Y = append(s.Y, sum/jobs)
		}
	}

	y := plots.Axis{Label: "Mean wait", Ticks: plots.Seconds, Min: new(0.0)}
	if slices.Min(s.Y) > 0 && slices.Max(s.Y) > 10*v.Total.Waits.Mean {
		y = plots.Axis{Label: y.Label, Unit: "h", Log: true}
		for i := range s.Y {
			s.Y[i] /= job.Hour.Seconds()
		}
	}
	return plots.Panel{Y: y, Series: []plots.Series{s}}
}
