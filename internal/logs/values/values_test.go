package values_test

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"testing"

	"tracekit/internal/logs/values"
)

func TestRead(t *testing.T) {
	for text, want := range map[string]string{
		"1\n2.5\n1e3\n":                          "[1 2.5 1000] []",
		"\ufeffgap\r\n\"1\"\r\n\r\n2 # b\r\n":    "[1 2] [{title 1 1} {no-value 1 3}]",
		"0 0 1\n20 100":                          "[0 0 1 20 100] []",
		"1, 2, 300":                              "[1 2 300] []",
		"1,2,30":                                 "[1 2 30] []",
		"1;2;\n3,\n":                             "[1 2 3] []",
		"1,5\n2,7\n":                             `line 1: "1,5" has a comma`,
		"1\n2 1,5\n":                             `line 2: "1,5" has a comma`,
		"1\n1,5\n":                               "[1 1.5] []",
		"1,234,567\n":                            "has a comma",
		"7\n1 234\n":                             "line 2 could be one number",
		"1 10\n2 20\n3 30\n":                     "a table of 2 columns",
		"1\nNaN\n":                               "[1] [{no-value 1 2}]",
		"NA\n1\n":                                "[1] [{no-value 1 1}]",
		"x\n\"\"\n1\n\n2\n\n\n":                  "[1 2] [{title 1 1} {no-value 2 2}]",
		"1\n#N/A\nnull\n<NA>\n-nan\nNone\n\\N\n": "[1] [{no-value 6 2}]",
		"1,,,2,NA,30,":                           "[1 2 30] [{no-value 3 1}]",
		"1; ;2":                                  "[1 2] [{no-value 1 1}]",
		"1 NA\n2 20\nNA 30\n":                    "a table of 2 columns",
		"NaN\nNaN\n":                             "holds no numbers",
		"1\nInf\n":                               `line 2: "Inf" is not a number`,
		"996\n9.947\n56\n2.217\n":                `line 2: "9.947" has a mark that could stand for decimals`,
		"996\n9,947\n":                           `line 2: "9,947" has a mark`,
		"996\n9.947\n0.5\n":                      "[996 9.947 0.5] []",
		"996\n9.947\n1.234.567\n":                "[996 9947 1.234567e+06] []",
		"996\n9.947\n0,5\n1,125\n":               "[996 9947 0.5 1.125] []",
		"9.947\n2.217\n":                         "[9.947 2.217] [{unclear-mark 2 1}]",
		"1\n#DIV/0!\n":                           `line 2: "#DIV/0!" is not a number`,
		"1\n-2\n":                                "is negative",
		"1e999\n":                                "is out of range",
		"# nothing\n":                            "holds no numbers",
		"\x00\x01":                               "binary",
	} {
		numbers, problems, err := values.Read(strings.NewReader(text), false)
		if got := fmt.Sprint(numbers, problems, err); !strings.Contains(got, want) {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte("gap\n1, 2;3\n4.5e1 # c\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		numbers, _, _ := values.Read(bytes.NewReader(data), true)
		for _, v := range numbers {
			if !(v >= 0) || math.IsInf(v, 0) {
				t.Fatalf("read %v", v)
			}
		}
	})
}
