package replayview

import (
	"hash/fnv"
	"image/color"
	"slices"
	"strings"

	"tracekit/plots"
)

// policyColors gives each usual policy, and each order, a colour for all figures. The commonest
// have those of plots.Palette. Most others are from Paul Tol's schemes.
var policyColors = []struct {
	name string
	rgb  uint32
}{
	{name: "easy", rgb: 0x0072B2},
	{name: "fcfs", rgb: 0xD55E00},
	{name: "sjf", rgb: 0x009E73},
	{name: "recorded", rgb: 0x000000},
	{name: "custom", rgb: 0xCC3311},
	{name: "jd", rgb: 0xE69F00},
	{name: "easy-sjbf", rgb: 0x56B4E9},
	{name: "conservative", rgb: 0xCC79A7},
	{name: "fairshare", rgb: 0x882255},
	{name: "easy++", rgb: 0x44AA99},
	{name: "wfp3", rgb: 0x332288},
	{name: "mfifo", rgb: 0x004488},
	{name: "mlifo", rgb: 0x999933},
	{name: "mrs", rgb: 0xAA4499},
	{name: "ju", rgb: 0x661100},
	{name: "pu", rgb: 0xCC6677},
	{name: "pd", rgb: 0x117733},
	{name: "wtr", rgb: 0xEE7733},
	{name: "itr", rgb: 0x6699CC},
	{name: "ljf", rgb: 0x997700},
	{name: "saf", rgb: 0xDDAA33},
	{name: "unicef", rgb: 0x33BBEE},
	{name: "lxf", rgb: 0xEE3377},
	{name: "f1", rgb: 0x66A61E},
	{name: "f2", rgb: 0x7570B3},
	{name: "f3", rgb: 0xA6761D},
	{name: "f4", rgb: 0x225555},
	{name: "site", rgb: 0x228833},
	{name: "baseline", rgb: 0x777777},
	{name: "easy-learned", rgb: 0x1B7837},
	{name: "outside", rgb: 0x762A83},
}

// PolicyStyle returns the colour and the pattern of a policy, which depend on its name alone.
// ORDER+RULE has the colour of its order, and a pattern that differs from rule to rule.
func PolicyStyle(policy string) (c color.Color, pattern int) {
	if c, index, ok := listedColor(policy); ok {
		return c, index + 1
	}
	order, rule, _ := strings.Cut(policy, "+")
	c, index, ok := listedColor(order)
	if !ok {
		digest := fnv.New32a()
		digest.Write([]byte(order))
		sum := digest.Sum32()
		c = rgb(sum & 0xBFBFBF) // never so pale that it is lost on paper
		index = int(sum >> 24)
	}
	rules := []string{"easy", "easy-sjbf", "conservative", "none"} // replan is the order alone
	return c, index + 2 + slices.Index(rules, rule)
}

func listedColor(name string) (c color.Color, index int, ok bool) {
	for i, entry := range policyColors {
		if entry.name == name {
			return rgb(entry.rgb), i, true
		}
	}
	return nil, 0, false
}

func rgb(hex uint32) color.Color {
	return color.RGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 0xFF}
}

// PolicySeries returns an empty series in the style of a policy.
func PolicySeries(policy string, mark plots.Mark) plots.Series {
	s := plots.Series{Name: policy, Mark: mark}
	s.Color, s.Pattern = PolicyStyle(policy)
	return s
}
