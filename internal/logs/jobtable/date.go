package jobtable

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"tracekit/internal/logs/columnar"
	"tracekit/job"
)

var errDate = errors.New("is not a date and time such as 2024-03-13T09:30:00, or a number of seconds")

// timeOfDay captures hours, minutes, seconds, AM or PM, a zone's name, an offset,
// and the year as C's ctime has it.
var timeOfDay = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(
		`(?i)^(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?[\s\x{202f}]*(?:([ap])\.?m\.?)?\s*([a-z]{1,5})?\s*([-+]\d\d(?::?\d\d)?)?(?:\s+(\d{4}))?$`,
	)
})

// splitClock returns what [timeOfDay] captures. It takes the short way with the forms of
// spreadsheets: 9:30, 09:30:00 and 9:30:00 AM.
func splitClock(clock string) (m [8]string, ok bool) {
	digits, half, _ := strings.Cut(clock, " ")
	hour, rest, _ := strings.Cut(digits, ":")
	minute, second, exact := strings.Cut(rest, ":")
	if len(hour) <= 2 && isDigits(hour) && len(minute) == 2 && isDigits(minute) &&
		(!exact || len(second) == 2 && isDigits(second)) &&
		(half == "" || half == "AM" || half == "PM") {
		return [8]string{clock, hour, minute, second, strings.TrimSuffix(half, "M")}, true
	}
	return m, copy(m[:], timeOfDay().FindStringSubmatch(clock)) > 0
}

// parseInstant reads a number or a date. Its error reads on from the text.
func (p *row) parseInstant(text string) (columnar.Value, error) {
	if v, ok := parseISO(text); ok {
		return v, nil
	}
	date, clock := text, "0:00"
	if colon := strings.IndexByte(text, ':'); colon >= 0 {
		date = strings.TrimRightFunc(text[:colon], unicode.IsDigit)
		date, clock = strings.TrimSuffix(date, "T"), text[len(date):]
	} else if v, err := p.parseNumber(text, false); err == nil || isUndecided(err) {
		if mantissa, _, short := strings.Cut(text, "E+"); short && v > 1e8 && len(mantissa) < 9 {
			err = errors.New(
				"has lost its last digits in a spreadsheet; format the cells as plain numbers, and save again",
			)
		}
		return columnar.Number(v), err
	}
	m, ok := splitClock(clock)
	if !ok || len(text) > 80 {
		return columnar.Value{}, errDate
	}
	hour, minute := atoi(m[1]), atoi(m[2])
	seconds, _ := strconv.ParseFloat("0"+strings.Replace(m[3], ",", ".", 1), 64)
	if hour > 23 || minute > 59 || seconds >= 61 || m[4] != "" && hour > 12 {
		return columnar.Value{}, errDate
	}
	if m[4] != "" {
		hour %= 12
		if strings.EqualFold(m[4], "p") {
			hour += 12
		}
	}
	if m[7] != "" {
		date += " " + m[7]
	}
	day, err := p.knownDay(date)
	if err != nil {
		return columnar.Value{}, err
	}
	if m[3] == "" {
		p.record.AddProblem(job.NoSeconds)
	}
	v := columnar.Value{Kind: columnar.LocalTime, Float: float64(day+int64(3600*hour+60*minute)) + seconds}
	// Other names of zones, such as CST, stand for several.
	if zone := strings.ToUpper(m[5]); zone == "Z" || zone == "UTC" || zone == "GMT" || m[6] != "" {
		v.Kind = columnar.Timestamp
	}
	if offset := m[6]; offset != "" {
		east := float64(3600*atoi(offset[1:3]) + 60*atoi(strings.TrimPrefix(offset[3:], ":")))
		if offset[0] == '-' {
			east = -east
		}
		v.Float -= east
	}
	return v, nil
}

// parseISO is the short way for 2024-03-13T09:30:00, and for that with an offset.
func parseISO(s string) (columnar.Value, bool) {
	if len(s) < 19 || s[4] != '-' || s[7] != '-' || s[10] != 'T' && s[10] != ' ' || s[13] != ':' || s[16] != ':' {
		return columnar.Value{}, false
	}
	if len(s) > 19 {
		t, err := time.Parse(time.RFC3339, s[:10]+"T"+s[11:])
		return columnar.Value{
			Kind:  columnar.Timestamp,
			Float: float64(t.Unix()) + float64(t.Nanosecond())/1e9,
		}, err == nil
	}
	day, ok := midnight(atoi(s[:4]), atoi(s[5:7]), atoi(s[8:10]))
	hour := atoi(s[11:13])
	minute := atoi(s[14:16])
	second := atoi(s[17:])
	ok = ok && min(hour, minute, second) >= 0 && hour < 24 && max(minute, second) < 60
	return columnar.Value{Kind: columnar.LocalTime, Float: float64(day + int64(3600*hour+60*minute+second))}, ok
}

// midnight returns the seconds from 1970 to the start of a day, if there is one such.
func midnight(year, month, day int) (int64, bool) {
	t := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	return t.Unix(), year > 0 && month >= 1 && month <= 12 && t.Day() == day
}

// knownDay is parseDay with a memory, as a log has many rows for each day.
func (p *row) knownDay(text string) (int64, error) {
	const most = 10_000
	if day, ok := p.days[text]; ok {
		return day, nil
	}
	day, err := p.parseDay(text)
	if err == nil && len(p.days) < most {
		p.days[strings.Clone(text)] = day
	}
	return day, err
}

// parseDay reads a date without a time.
func (p *row) parseDay(text string) (int64, error) {
	var numbers []string
	month := 0
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if digits := strings.TrimRight(word, "stndrh"); isDigits(digits) {
			numbers = append(numbers, digits)
		} else if m := calendarWord(word); m < 0 || m > 0 && month > 0 {
			return 0, errDate
		} else if m > 0 {
			month = m
		}
	}
	var year, day int
	switch {
	case month > 0 && len(numbers) == 2 && len(numbers[0]) == 4:
		year = atoi(numbers[0])
		day = atoi(numbers[1])
	case month > 0 && len(numbers) == 2:
		day = atoi(numbers[0])
		year = fullYear(numbers[1])
	case month > 0 || len(numbers) != 3:
		return 0, errDate
	case len(numbers[0]) == 4:
		year = atoi(numbers[0])
		month = atoi(numbers[1])
		day = atoi(numbers[2])
	default:
		return p.eitherWay(atoi(numbers[0]), atoi(numbers[1]), fullYear(numbers[2]))
	}
	seconds, ok := midnight(year, month, day)
	if !ok {
		return 0, errDate
	}
	return seconds, nil
}

// eitherWay reads a date whose day and month are a and b, in some order.
func (p *row) eitherWay(a, b, year int) (int64, error) {
	dayFirst, mayBeDayFirst := midnight(year, b, a)
	monthFirst, mayBeMonthFirst := midnight(year, a, b)
	switch first := &p.style.first; {
	case !mayBeDayFirst && !mayBeMonthFirst:
		return 0, errDate
	case a == b:
		return dayFirst, nil
	case *first == 0 && mayBeDayFirst && mayBeMonthFirst:
		return 0, undecided{
			errors.New(
				"is ambiguous: it could be day-first or month-first, and no other row tells; pass --date-order dmy or mdy",
			),
		}
	case mayBeDayFirst && *first != 'm':
		*first = 'd'
		return dayFirst, nil
	case mayBeMonthFirst && *first != 'd':
		*first = 'm'
		return monthFirst, nil
	case mayBeDayFirst:
		return 0, errors.New("is day-first, but the log's dates are month-first")
	}
	return 0, errors.New("is month-first, but the log's dates are day-first")
}

func fullYear(digits string) int {
	switch year := atoi(digits); {
	case len(digits) == 4:
		return year
	case len(digits) != 2:
		return -1
	case year < 69: // as POSIX has it
		return 2000 + year
	default:
		return 1900 + year
	}
}

// calendarWord returns the number of a month's name, 0 for a weekday's, and else −1.
func calendarWord(word string) int {
	for n := 1; n <= 12 && len(word) >= 3; n++ {
		if strings.HasPrefix(strings.ToLower(time.Month(n).String()), word) {
			return n
		}
		if strings.HasPrefix(strings.ToLower(time.Weekday(n%7).String()), word) {
			return 0
		}
	}
	return -1
}
