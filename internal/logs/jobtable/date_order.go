package jobtable

import (
	"errors"
	"fmt"
	"strings"
)

// dateOrders is a set of the orders in which the three numbers of a date can stand.
type dateOrders uint8

const (
	dayFirst dateOrders = 1 << iota
	monthFirst
	yearFirst
	anyOrder = dayFirst | monthFirst | yearFirst
)

var orderInfo = [...]struct {
	order            dateOrders
	name, words      string
	year, month, day int // which of the three numbers each is
}{
	{order: dayFirst, name: "dmy", words: "day-first", year: 2, month: 1, day: 0},
	{order: monthFirst, name: "mdy", words: "month-first", year: 2, month: 0, day: 1},
	{order: yearFirst, name: "ymd", words: "year-first", year: 0, month: 1, day: 2},
}

// ordersNamed returns the order of a name such as "dmy", or all orders for "".
func ordersNamed(name string) dateOrders {
	for _, info := range orderInfo {
		if info.name == name {
			return info.order
		}
	}
	return anyOrder
}

// describe returns the orders as in "dmy or mdy", and as in "day-first or month-first".
func (o dateOrders) describe() (names, words string) {
	var nameList, wordList []string
	for _, info := range orderInfo {
		if o&info.order != 0 {
			nameList = append(nameList, info.name)
			wordList = append(wordList, info.words)
		}
	}
	return strings.Join(nameList, " or "), strings.Join(wordList, " or ")
}

// unclearOrder is the error of a date that is another day in each of these orders.
type unclearOrder dateOrders

func (u unclearOrder) Error() string {
	names, words := dateOrders(u).describe()
	return fmt.Sprintf("is ambiguous: it could be %s, and no other row decides it; pass --date-order %s", words, names)
}

// orderedDay reads a date of three numbers, such as 03/04/2024 or 24-03-14. Each date rules out,
// for the whole log, the orders in which it is no date: 25/03/2024 leaves only day-first. A date
// is ambiguous as long as the orders that are left give different days.
func (p *row) orderedDay(numbers [3]string) (int64, error) {
	var possible dateOrders
	var days []int64 // in the orders that are left
	for _, info := range orderInfo {
		day, ok := midnight(fullYear(numbers[info.year]), atoi(numbers[info.month]), atoi(numbers[info.day]))
		if !ok {
			continue
		}
		possible |= info.order
		if p.style.orders&info.order != 0 && (days == nil || day != days[0]) {
			days = append(days, day)
		}
	}

	switch {
	case possible == 0:
		return 0, errDate
	case days == nil:
		_, own := possible.describe()
		_, others := p.style.orders.describe()
		return 0, errors.New("is " + own + ", but the log's dates are " + others)
	}
	p.style.orders &= possible
	if len(days) > 1 {
		return 0, ambiguous{error: unclearOrder(p.style.orders)}
	}
	return days[0], nil
}
