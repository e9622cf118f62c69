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

// These errors are the end of a sentence that starts with the cell's text.
var (
	errDate       = errors.New("is not a date and time such as 2024-03-13T09:30:00, or a number of seconds")
	errLostDigits = errors.New(
		"has lost its last digits in a spreadsheet; format the cells as plain numbers, and save again")
)

// clockText holds the parts of a time of day. Those that it lacks are empty.
type clockText struct {
	hour, minute, second string
	half                 string // "a" or "p", in either case
	zone                 string // a name, such as UTC
	offset               string // such as +02:00
	year                 string // which C's ctime writes after the time
}

// clockPattern captures the fields of a [clockText], in order.
var clockPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?` +
		`[\s\x{202f}]*(?:([ap])\.?m\.?)?` +
		`\s*([a-z]{1,5})?` +
		`\s*([-+]\d\d(?::?\d\d)?)?` +
		`(?:\s+(\d{4}))?$`)
})

// splitClock cuts a time of day into its parts. The forms of spreadsheets (9:30, 09:30:00 and
// 9:30:00 AM) are cut without the pattern, which is slow.
func splitClock(text string) (clockText, bool) {
	digits, half, _ := strings.Cut(text, " ")
	hour, rest, _ := strings.Cut(digits, ":")
	minute, second, hasSecond := strings.Cut(rest, ":")
	twoDigits := func(s string) bool { return len(s) == 2 && isDigits(s) }
	simple := len(hour) <= 2 && isDigits(hour) && twoDigits(minute) && (!hasSecond || twoDigits(second))
	if simple && (half == "" || half == "AM" || half == "PM") {
		return clockText{hour: hour, minute: minute, second: second, half: strings.TrimSuffix(half, "M")}, true
	}

	m := clockPattern().FindStringSubmatch(text)
	if m == nil {
		return clockText{}, false
	}
	return clockText{hour: m[1], minute: m[2], second: m[3], half: m[4], zone: m[5], offset: m[6], year: m[7]}, true
}

// sinceMidnight returns the hours and minutes in seconds, and apart from them the seconds.
func (c clockText) sinceMidnight() (whole int64, seconds float64, ok bool) {
	hour := atoi(c.hour)
	minute := atoi(c.minute)
	seconds, _ = strconv.ParseFloat("0"+strings.Replace(c.second, ",", ".", 1), 64)
	if hour > 23 || minute > 59 || seconds >= 61 || c.half != "" && hour > 12 {
		return 0, 0, false
	}

	if c.half != "" {
		hour %= 12
	}
	if strings.EqualFold(c.half, "p") {
		hour += 12
	}
	return int64(3600*hour + 60*minute), seconds, true
}

// secondsEast returns how far the time is ahead of UTC, if it says so. Names of other zones
// than UTC do not say: CST stands for several.
func (c clockText) secondsEast() (east float64, known bool) {
	if c.offset == "" {
		zone := strings.ToUpper(c.zone)
		return 0, zone == "Z" || zone == "UTC" || zone == "GMT"
	}

	hours := atoi(c.offset[1:3])
	minutes := atoi(strings.TrimPrefix(c.offset[3:], ":"))
	east = float64(3600*hours + 60*minutes)
	if c.offset[0] == '-' {
		east = -east
	}
	return east, true
}

// compactPattern captures the date, hour, minute, second and rest of 20240304T093000Z.
var compactPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\d{8})[-T_ ](\d\d)(\d\d)(\d\d)(\D.*)?$`)
})

// parseInstant reads a number or a date.
func (p *row) parseInstant(text string) (columnar.Value, error) {
	if v, ok := parseISO(text); ok {
		return v, nil
	}
	if strings.Contains(text, ":") {
		return p.parseDateTime(text)
	}

	v, err := p.parseNumber(text, false)
	if err != nil && !isAmbiguous(err) {
		if m := compactPattern().FindStringSubmatch(text); m != nil {
			text = m[1] + " " + m[2] + ":" + m[3] + ":" + m[4] + m[5]
		}
		return p.parseDateTime(text)
	}
	// A spreadsheet saves the Unix time 1710322200 as it shows it: 1.71E+09.
	if mantissa, _, ok := strings.Cut(text, "E+"); ok && v > 1e8 && len(mantissa) < 9 {
		err = errLostDigits
	}
	return columnar.Number(v), err
}

// parseDateTime reads a date in any usual form, which a time of day may follow.
func (p *row) parseDateTime(text string) (columnar.Value, error) {
	date := text
	timeOfDay := "0:00"
	if colon := strings.IndexByte(text, ':'); colon >= 0 {
		date = strings.TrimRightFunc(text[:colon], unicode.IsDigit)
		timeOfDay = text[len(date):]
		date = strings.TrimSuffix(date, "T")
	}

	clock, ok := splitClock(timeOfDay)
	if !ok || len(text) > 80 {
		return columnar.Value{}, errDate
	}
	whole, seconds, ok := clock.sinceMidnight()
	if !ok {
		return columnar.Value{}, errDate
	}
	if clock.year != "" {
		date += " " + clock.year
	}
	day, err := p.cachedDay(date)
	if err != nil {
		return columnar.Value{}, err
	}

	if clock.second == "" {
		p.record.AddProblem(job.NoSeconds)
	}
	wall := float64(day+whole) + seconds
	if east, known := clock.secondsEast(); known {
		return columnar.Value{Kind: columnar.Timestamp, Float: wall - east}, nil
	}
	return columnar.Value{Kind: columnar.LocalTime, Float: wall}, nil
}

// parseISO is the fast path for 2024-03-13T09:30:00, and for that with an offset.
func parseISO(s string) (columnar.Value, bool) {
	if len(s) < 19 || s[4] != '-' || s[7] != '-' || s[10] != 'T' && s[10] != ' ' || s[13] != ':' || s[16] != ':' {
		return columnar.Value{}, false
	}
	if len(s) > 19 {
		t, err := time.Parse(time.RFC3339, s[:10]+"T"+s[11:])
		seconds := float64(t.Unix()) + float64(t.Nanosecond())/1e9
		return columnar.Value{Kind: columnar.Timestamp, Float: seconds}, err == nil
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

// cachedDay is parseDay with a cache, as a log has many rows for each day.
func (p *row) cachedDay(text string) (int64, error) {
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
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), isSeparator) {
		digits := strings.TrimRight(word, "stndrh") // 1st, 2nd, 3rd, 4th
		if isDigits(digits) {
			numbers = append(numbers, digits)
			continue
		}
		m := calendarWord(word)
		if m < 0 || m > 0 && month > 0 {
			return 0, errDate
		}
		month = max(month, m)
	}
	if month == 0 && len(numbers) == 1 && len(numbers[0]) == 8 {
		numbers = splitCompact(numbers[0])
	}

	var year, day int
	switch {
	// With the name of a month, 14-Mar-24 starts with the day, unless the log is year-first.
	case month > 0 && len(numbers) == 2 && (len(numbers[0]) == 4 || p.style.orders == yearFirst && len(numbers[1]) < 4):
		year = fullYear(numbers[0])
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
		return p.orderedDay([3]string(numbers))
	}
	seconds, ok := midnight(year, month, day)
	if !ok {
		return 0, errDate
	}
	return seconds, nil
}

// splitCompact cuts a date of eight digits in three. In 20240304 the year is first, as the
// digits 03 cannot begin one.
func splitCompact(digits string) []string {
	if century := digits[4:6]; century == "19" || century == "20" {
		return []string{digits[:2], digits[2:4], digits[4:]}
	}
	return []string{digits[:4], digits[4:6], digits[6:]}
}

func fullYear(digits string) int {
	year := atoi(digits)
	switch {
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
