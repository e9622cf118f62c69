package agreement

import (
	"fmt"
	"time"

	"tracekit/job"
)

// Month holds the jobs submitted in a month of the log's zone, such as "2023-01". A log without
// dates has periods of 30 days from its first submit, such as "days 31–60".
type Month struct {
	Name string
	Waits
}

// calendar sums waits by month. The jobs must come in arrival order.
type calendar struct {
	table *job.Table
	names []string
	sums  []sums
	end   job.Time // of the last month
}

// at returns the sums of the month of a submit time.
func (c *calendar) at(submit job.Time) *sums {
	if len(c.sums) == 0 || submit >= c.end {
		c.beginMonth(submit)
	}
	return &c.sums[len(c.sums)-1]
}

func (c *calendar) beginMonth(submit job.Time) {
	c.sums = append(c.sums, sums{})
	if date, dated := c.table.Date(submit); dated {
		next := time.Date(date.Year(), date.Month()+1, 1, 0, 0, 0, 0, date.Location())
		c.names = append(c.names, date.Format("2006-01"))
		c.end = submit + job.Time(next.UnixMilli()-date.UnixMilli())
		return
	}

	const days = 30
	first := c.table.At(0).Submit
	period := (submit - first) / (days * job.Day)
	c.names = append(c.names, fmt.Sprintf("days %d–%d", int(days*period+1), int(days*period+days)))
	c.end = first + (period+1)*days*job.Day
}

func (c *calendar) means() []Month {
	months := make([]Month, len(c.sums))
	for i := range months {
		months[i] = Month{Name: c.names[i], Waits: c.sums[i].means()}
	}
	return months
}
