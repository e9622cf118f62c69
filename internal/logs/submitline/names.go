package submitline

import (
	"slices"
	"strings"
)

// read are the long options that bear on scheduling.
var read = strings.Fields(`array bb bbf begin constraint contiguous deadline dependency exclude exclusive licenses
	nice nodefile nodelist oversubscribe partition prefer reservation switches time-min`)

// standAlone are the long options that never take the next word for their value.
var standAlone = strings.Fields(`bcast bell compress contiguous disable-status exact exclusive get-user-env help hold
	ignore-pbs immediate kill-command kill-on-bad-exit label multi-prog nice no-allocate no-bell no-kill no-requeue
	no-shell oom-kill-step overcommit overlap oversubscribe parsable preserve-env propagate pty quiet
	quit-on-interrupt reboot requeue spread-job stepmgr test-only unbuffered usage use-min-nodes verbose version
	wait x11`)

// The options of one letter that take no value, and those that take one only in the same word.
const (
	standAloneLetters    = "EHOQVXZhlsuv"
	optionalValueLetters = "IKk"
)

var longNames = map[byte]string{
	'a': "array",
	'b': "begin",
	'C': "constraint",
	'd': "dependency",
	'F': "nodefile",
	'L': "licenses",
	'p': "partition",
	's': "oversubscribe",
	'w': "nodelist",
	'x': "exclude",
}

// fullName returns the option that name stands for. Slurm takes any start of a name that fits
// only one option, as --depend does. --time is an option of its own.
func fullName(name string) string {
	if name == "time" || slices.Contains(read, name) {
		return name
	}
	for _, full := range slices.Concat(read, standAlone) {
		if len(name) >= 3 && strings.HasPrefix(full, name) {
			return full
		}
	}
	return name
}

// IsOption reports whether name is one of those in [Request.Options].
func IsOption(name string) bool {
	return slices.Contains(read, name) || name == "interactive" || name == "hetjob" || name == "requeued"
}
