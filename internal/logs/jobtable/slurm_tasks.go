package jobtable

import (
	"cmp"
	"iter"
	"math/big"
	"strings"
)

// MaxTasks is the most jobs that ranges of array tasks may stand for in one log.
// One array of Slurm's has at most 4,000,001.
const MaxTasks = 5_000_000

// ParseTasks reads the indexes of array tasks: a list such as 1,5-9,20-40:4, or a
// bit mask such as 0x3E.
func ParseTasks(text string) (tasks iter.Seq[int], count int, ok bool) {
	type taskRange struct{ from, to, step int }
	var ranges []taskRange
	if digits, isMask := strings.CutPrefix(text, "0x"); isMask {
		mask, ok := new(big.Int).SetString(digits[:min(len(digits), MaxTasks/4)], 16)
		if !ok || len(digits) > MaxTasks/4 || mask.Sign() < 0 {
			return nil, 0, false
		}
		for i := range mask.BitLen() {
			if mask.Bit(i) == 1 {
				ranges = append(ranges, taskRange{from: i, to: i, step: 1})
			}
		}
	} else {
		for entry := range strings.SplitSeq(text, ",") {
			span, step, _ := strings.Cut(entry, ":")
			from, to, _ := strings.Cut(span, "-")
			s := taskRange{from: atoi(from), to: atoi(cmp.Or(to, from)), step: atoi(cmp.Or(step, "1"))}
			if from == "" || s.from < 0 || s.to < s.from || s.step < 1 {
				return nil, 0, false
			}
			ranges = append(ranges, s)
		}
	}
	for _, s := range ranges {
		count = min(count+(s.to-s.from)/s.step+1, MaxTasks+1)
	}
	return func(yield func(int) bool) {
		for _, s := range ranges {
			for task := s.from; task <= s.to; task += s.step {
				if !yield(task) {
					return
				}
			}
		}
	}, count, count > 0
}
