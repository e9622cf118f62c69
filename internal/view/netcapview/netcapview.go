// Package netcapview shows the results of the netcap commands.
package netcapview

import (
	"fmt"
	"math"
	"time"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/netcap"
)

// maxListed is how many rows a list for people has. JSON and CSV have all.
const maxListed = 2000

// listed returns the part of a list that people are shown.
func listed[T any](list []T) []T { return list[:min(len(list), maxListed)] }

// noteUnlisted ends a list that stopped at maxListed.
func noteUnlisted(d *table.Doc, total int, noun string) {
	if total > maxListed {
		more := units.Plural(total-maxListed, "more "+noun)
		d.Paragraph(fmt.Sprintf("There are %s; --format csv lists them all.", more))
	}
}

// Warnings puts warnings into words. The list is never nil.
func Warnings(warnings []netcap.Warning) []string {
	texts := make([]string, len(warnings))
	for i, w := range warnings {
		texts[i] = w.String()
	}
	return texts
}

func nanosecondsCell(t int64) table.Cell { return table.Number(fmt.Sprint(t)) }

func instantCell(t int64) table.Cell {
	return table.Number(time.Unix(0, t).UTC().Format("2006-01-02 15:04:05.000"))
}

func ageCell(seconds float64) table.Cell {
	return table.Number(units.Duration(math.Round(10*seconds) / 10))
}

func countCell(n int) table.Cell { return table.Number(units.Count(n)) }

func chanceCell(p float64) table.Cell { return table.Number(units.Chance(p)) }

func percentCell(share float64) table.Cell { return table.Number(units.Percent(share)) }

// loadCell shows a CPU load, which is in percent.
func loadCell(percent float64) table.Cell { return percentCell(percent / 100) }

func digitsCell(v float64, digits int) table.Cell { return table.Number(units.Significant(v, digits)) }
