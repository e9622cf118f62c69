package sweepcmd

import (
	"fmt"
	"strings"
	"testing"
)

func TestCommasSeparateValuesOutsideBrackets(t *testing.T) {
	for text, want := range map[string]string{
		"k=1":                 `["1"] <nil>`,
		"k= +2, -2 ,none":     `["+2" "-2" "none"] <nil>`,
		"k=[a,b],c,[]":        `["a,b" "c" ""] <nil>`,
		"k=n[1,3],[n[2,4],m]": `["n[1,3]" "n[2,4],m"] <nil>`,
		"k=a=1":               `["a=1"] <nil>`,
		"k=[a=1],[a=2,b]":     `["a=1" "a=2,b"] <nil>`,
		"k=b,a=1":             "one value or several",
		"k=1,":                "missing",
		"k=[1":                "do not match",
		"k=]1[":               "do not match",
		"k":                   "KEY=VALUE",
	} {
		axis, err := parseSetAxis(text)
		if got := fmt.Sprintf("%q %v", axis.Values, err); !strings.Contains(got, want) {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}
