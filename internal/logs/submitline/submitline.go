// Package submitline reads the command that submitted a job to Slurm: sbatch, srun or salloc.
//
// Slurm records the command's arguments with a space between them and without their quotes, so
// the line is cut at spaces. Options that stand in the script, after #SBATCH, are not recorded.
package submitline

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Request is what a command asks of the scheduler, beyond resources.
type Request struct {
	Dependency  string // as in job.Details
	Begin       string // see [Delay] and [Date]
	Reservation string
	ArrayLimit  int32    // 0 for none
	Options     []string // the words of job.Details.Options
}

// Add adds an option, such as exclusive or nice=5, in place of any with the same name.
func (r *Request) Add(option string) {
	name, _, _ := strings.Cut(option, "=")
	r.remove(name)
	r.Options = append(r.Options, option)
}

func (r *Request) remove(name string) {
	r.Options = slices.DeleteFunc(r.Options, func(option string) bool {
		return option == name || strings.HasPrefix(option, name+"=")
	})
}

// Parse reads the options that stand before the script or the program.
func Parse(line string) Request {
	var r Request
	words := strings.Fields(line)
	if len(words) == 0 {
		return r
	}
	command := path.Base(words[0])
	if command == "srun" || command == "salloc" {
		r.Add("interactive")
	}

	for words = words[1:]; len(words) > 0; {
		word := words[0]
		words = words[1:]
		switch {
		case word == ":": // the options of a further component follow
			r.Add("hetjob")
			return r
		case word == "--" || !strings.HasPrefix(word, "-"):
			return r
		case word == "--wrap" || strings.HasPrefix(word, "--wrap="):
			r.readAfterWrap(words)
			return r
		case strings.HasPrefix(word, "--"):
			words = r.readLong(word[2:], words)
		default:
			words = r.readShort(command, word[1:], words)
		}
	}
	return r
}

// readAfterWrap reads the words after --wrap. Nothing shows where the wrapped command ends, so
// only options that no other program is likely to have are taken for those of sbatch.
func (r *Request) readAfterWrap(words []string) {
	for i, word := range words {
		if name, _, _ := strings.Cut(word, "="); name == "--dependency" || name == "--array" {
			r.readLong(word[2:], words[i+1:])
		}
	}
}

// readLong reads an option that began with two dashes, and returns the words after its value.
func (r *Request) readLong(option string, words []string) []string {
	name, value, hasValue := strings.Cut(option, "=")
	name = fullName(name)
	if !hasValue && !slices.Contains(standAlone, name) && len(words) > 0 && !strings.HasPrefix(words[0], "--") {
		value = words[0]
		words = words[1:]
	}
	r.set(name, value)
	return words
}

// readShort reads options of one letter, as in -Hdafterok:1, and returns the words after them.
func (r *Request) readShort(command, letters string, words []string) []string {
	for i, letter := range []byte(letters) {
		if strings.IndexByte(standAloneLetters, letter) >= 0 || letter == 'W' && command == "sbatch" {
			r.set(longNames[letter], "")
			continue
		}

		value := letters[i+1:]
		if value == "" && strings.IndexByte(optionalValueLetters, letter) < 0 && len(words) > 0 {
			value = words[0]
			words = words[1:]
		}
		r.set(longNames[letter], value)
		break
	}
	return words
}

func (r *Request) set(name, value string) {
	value = strings.Trim(value, `"'`)
	switch name {
	case "dependency":
		r.Dependency = dependency(value)
	case "begin":
		r.Begin = value
	case "reservation":
		r.Reservation = value
	case "array":
		_, limit, _ := strings.Cut(value, "%")
		if n, err := strconv.ParseInt(limit, 10, 32); err == nil && n > 0 {
			r.ArrayLimit = int32(n)
		}
	case "partition":
		r.remove(name)
		if strings.Contains(value, ",") {
			r.Add("partition=" + value)
		}
	case "nice":
		r.remove(name)
		if n, err := strconv.Atoi(cmp.Or(value, "100")); err == nil && n != 0 {
			r.Add("nice=" + strconv.Itoa(n))
		}
	case "exclusive": // with a value, such as user, the job still shares its nodes with some others
		r.Add(strings.TrimSuffix("exclusive="+value, "="))
	case "nodefile":
		r.Add("nodelist")
	case "bbf":
		r.Add("bb")
	case "constraint", "prefer", "licenses", "switches", "contiguous", "time-min", "deadline", "nodelist", "exclude",
		"oversubscribe", "bb":
		r.Add(name)
	}
}

// dependency returns the value of --dependency in full. A bare ID stands for afterany.
func dependency(value string) string {
	switch {
	case value == "" || value == "0":
		return ""
	case value[0] >= '0' && value[0] <= '9':
		return "afterany:" + strings.ReplaceAll(value, ",", ":")
	case strings.HasPrefix(value, "after") || strings.HasPrefix(value, "singleton"):
		return value
	}
	return ""
}
