package jobtable

import (
	"fmt"
	"math"
	"strconv"

	"tracekit/internal/files/lines"
	"tracekit/internal/logs/columnar"
	"tracekit/job"
)

// A compact date has no marks between its parts: 20240304, 240304 or 20240304093000. It is also a
// number of seconds. It is read as a date if the user names the order. Otherwise it is read as
// seconds, and the log is refused if all its submit times could be dates.

// compactDates keeps what the plain numbers in a log's columns of instants have been.
type compactDates struct {
	ruledOut dateOrders // the orders in which some submit time is no date
	submits  int        // submit times that could be dates
	example  float64    // the first of them
	column   string     // where it stands

	dates, seconds int // numbers that were read as each, if the user named the order
}

// compactInstant returns what a plain number in a column of instants stands for.
func (p *row) compactInstant(f field, v columnar.Value) (columnar.Value, error) {
	c := &p.compact
	if c.ruledOut == anyOrder || p.columns[f].unit != 0 || p.ownFormat || v.Float < 0 {
		return v, nil
	}

	if p.log.DateOrder != "" {
		wall, ok := compactDate(v.Float, p.style.orders)
		if ok {
			c.dates++
			if v.Float < 1e12 {
				p.record.AddProblem(job.NoSeconds)
			}
			return columnar.Value{Kind: columnar.LocalTime, Float: wall}, nil
		}
		if v.Float > 0 || f == fSubmit { // a start or an end of 0 stands for never
			c.seconds++
		}
		return v, nil
	}

	if f != fSubmit {
		return v, nil
	}
	for _, info := range orderInfo {
		if _, ok := compactDate(v.Float, info.order); !ok {
			c.ruledOut |= info.order
		}
	}
	if c.submits == 0 {
		c.example = v.Float
		c.column = p.columnName(f)
	}
	c.submits++
	if c.ruledOut != anyOrder && v.Float > job.MaxTime.Seconds() {
		return v, fmt.Errorf("looks like a date and time; %s", c.remedy("ms"))
	}
	return v, nil
}

// check fails if the log's numbers could all be dates, or if only some of them are.
func (c *compactDates) check() error {
	if c.dates > 0 && c.seconds > 0 {
		return fmt.Errorf("%d of the times are dates such as 20240304, and %d are not; correct those, "+
			"or, if all are seconds, leave out --date-order", c.dates, c.seconds)
	}

	// One in thirty numbers of six digits is a date, so it takes a few to show anything.
	enough := c.submits >= 3 || c.submits > 0 && c.example >= 1e6
	if !enough || c.ruledOut == anyOrder {
		return nil
	}
	return fmt.Errorf("in column %s, numbers such as %.0f could be dates or seconds; %s",
		lines.Quote(c.column), c.example, c.remedy("s"))
}

func (c *compactDates) remedy(unit string) string {
	names, _ := (anyOrder &^ c.ruledOut).describe()
	return fmt.Sprintf("pass --date-order %s for dates, or give the unit as in --column submit=NAME:%s", names, unit)
}

// compactDate reads the digits of v as a date from 1970 to 2099 in one order, which hours, minutes
// and seconds may follow. It returns the seconds from 1970 on the wall clock.
func compactDate(v float64, order dateOrders) (float64, bool) {
	if v < 1e4 || v >= 1e14 || v != math.Trunc(v) {
		return 0, false
	}
	digits := strconv.FormatInt(int64(v), 10)
	if len(digits)%2 == 1 {
		digits = "0" + digits // a number loses its first zero
	}
	if len(digits) == 10 && order != yearFirst {
		return 0, false // a Unix time, such as 1710202409
	}

	date := digits[:min(len(digits), 8)]
	year, month, day := splitCompactDate(date, order)
	start, ok := midnight(fullYear(year), atoi(month), atoi(day))
	ok = ok && fullYear(year) >= 1970 && fullYear(year) < 2100 && year != "00" // 10100 is a round number

	clock := digits[len(date):] + "000000"
	hour := atoi(clock[:2])
	minute := atoi(clock[2:4])
	second := atoi(clock[4:6])
	ok = ok && hour < 24 && minute < 60 && second < 60
	return float64(start + int64(3600*hour+60*minute+second)), ok
}

// splitCompactDate takes six or eight digits.
func splitCompactDate(date string, order dateOrders) (year, month, day string) {
	switch order {
	case dayFirst:
		return date[4:], date[2:4], date[:2]
	case monthFirst:
		return date[4:], date[:2], date[2:4]
	}
	n := len(date) - 4 // digits of the year
	return date[:n], date[n : n+2], date[n+2:]
}
