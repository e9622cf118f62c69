package netcap_test

import (
	"net/netip"
	"slices"
	"strings"
	"testing"

	"tracekit/netcap"
)

const labelsHeader = "node,start,end,cpu_percent\n"

func TestLabelsAsTheyAreSaved(t *testing.T) {
	want := []netcap.Label{
		{Node: netip.MustParseAddr("192.0.2.1"), Start: 1710320400_123456000, End: 1710320401e9, CPU: 81.5},
	}
	for _, text := range []string{
		labelsHeader + "192.0.2.1,1710320400.123456,1710320401,81.5",
		"\ufeffTrials of March\r\n\r\n CPU %;Note;End;Start;Node\r\n;;;;\r\n" +
			"81,5 %;\"a;b\";1710320401;1710320400,123456;192.0.2.1;\r\n",
		"node\tstart\tend\tCPU Percent\r# a comment\r" +
			"::ffff:192.0.2.1\t2024-03-13T09:00:00.123456Z\t2024-03-13t10:00:01+01:00\t81.5\r",
		labelsHeader + labelsHeader +
			`"192.0.2.1", "2024-03-13T04:00:00,123456000-0500", 2024-03-13 11:00:01+02, "81,5"`,
		labelsHeader + "192.0.2.1,1.710320400123456001e+09,2024-03-13 09:00:01 UTC,8.15e1",
	} {
		if got, err := netcap.ReadLabels(strings.NewReader(text)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %+v, error %v", text, got, err)
		}
	}
}

func TestLabelRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"192.0.2.1,1,2,3":               "start the file with the line node,start,end,cpu_percent",
		"\x00\x01":                      "binary",
		labelsHeader:                    "no labels",
		"end," + labelsHeader:           "line 1: two columns are named end",
		labelsHeader + "n01,1,2,3":      `line 2: node "n01" is not an IP address`,
		labelsHeader + "::1,1,2":        "line 2: cpu_percent is empty",
		labelsHeader + "::1,1,2,81,5":   "there are 5 fields",
		labelsHeader + "::1,1,2,400":    "from 0 to 100",
		labelsHeader + "::1,2,2,3":      "does not end after",
		labelsHeader + "::1,1,2,\"3":    "line 2: extraneous or missing \"",
		labelsHeader + "::1,1,1.8E+9,3": "all their digits",

		labelsHeader + "::1,1,1710320400123,3":       "milliseconds",
		labelsHeader + "::1,1,2024-03-13 09:00:00,3": "has no time zone",
		labelsHeader + "::1,1,03/04/2024 09:00Z,3":   "is not a time",
		labelsHeader + "::1,1,3,3\n::1,2,4,3":        "two labels of ::1 overlap",

		"class," + labelsHeader + "a,::1,1,2,3\nb,::1,2,4,3": `classes "a" and "b"`,
	} {
		_, err := netcap.ReadLabels(strings.NewReader(text))
		wantError(t, err, want)
	}
}

func FuzzReadLabels(f *testing.F) {
	f.Add(labelsHeader + "192.0.2.1,1710320400.5,2024-03-13T10:00:01+0100,81.5\n")
	f.Add("class;node;start;end;cpu %\n\"a\";::1;1,5;2.000000000000e0;3%\n")
	f.Fuzz(func(t *testing.T, text string) {
		labels, _ := netcap.ReadLabels(strings.NewReader(text))
		for _, l := range labels {
			if !l.Node.IsValid() || l.Start < 0 || l.End <= l.Start || !(l.CPU >= 0 && l.CPU <= 100) {
				t.Errorf("got %+v", l)
			}
		}
	})
}
