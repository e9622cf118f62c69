package jobtable

import (
	"errors"
	"fmt"
	"math"
	"strconv"

	"tracekit/internal/files/lines"
	"tracekit/internal/logs/columnar"
	"tracekit/job"
)

// errNumber is the end of a sentence that starts with the cell's text.
var errNumber = errors.New("is not a number")

// parseNumber reads a number in the log's notation. whole says that the number is a count.
func (p *row) parseNumber(text string, whole bool) (float64, error) {
	if len(text) < 16 && isDigits(text) {
		n, err := strconv.ParseInt(text, 10, 64)
		return float64(n), err
	}

	v, err := p.style.numbers.Parse(text, lines.Hints{Count: whole, PointMayGroup: p.Delimiter == ';'})
	if errors.Is(err, lines.ErrUnclearMark) {
		return 0, ambiguous{error: err}
	}
	return v, err
}

// known reports whether v is not negative. A negative value other than −1 is counted as a problem.
func (p *row) known(v float64) bool {
	if v < 0 && v != job.Unknown {
		p.record.AddProblem(job.Negative)
	}
	return v >= 0
}

// number returns a field that is not negative, or else job.Unknown.
func (p *row) number(f field) float64 {
	v := p.cell(f)
	var err error
	switch {
	case v.Kind == columnar.Null:
		return job.Unknown
	case v.Kind == columnar.Text:
		v.Float, err = p.parseNumber(v.Text, f == fProcs || f == fRequestedProcs)
	case v.Kind != columnar.Float || math.IsInf(v.Float, 0):
		err = errNumber
	}
	if err != nil {
		p.fail(f, err)
	}
	if err != nil || !p.known(v.Float) {
		return job.Unknown
	}
	return v.Float
}

func (p *row) count(f field) int32 {
	var v float64
	var scaled bool
	if p.slurm {
		v, scaled = slurmCount(p.raw(f).Text)
	}
	if !scaled {
		v = p.number(f)
	}
	switch {
	case v > math.MaxInt32:
		p.fail(f, fmt.Errorf("is out of range: the most is %d", math.MaxInt32))
	case v != math.Trunc(v):
		p.fail(f, errors.New("is not a whole number"))
	default:
		return int32(v)
	}
	return job.Unknown
}

func isDigits(text string) bool {
	for i := range len(text) {
		if text[i]-'0' > 9 {
			return false
		}
	}
	return text != ""
}

// atoi returns the value of a few digits, or −1 if text holds something else.
func atoi(text string) int {
	n := 0
	for i := range len(text) {
		if text[i]-'0' > 9 || i > 8 {
			return -1
		}
		n = 10*n + int(text[i]-'0')
	}
	return n
}
