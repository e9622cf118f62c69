package pbs

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"tracekit/internal/files/lines"
	"tracekit/internal/logs/intake"
	"tracekit/internal/logs/jobtable"
	"tracekit/job"
)

// array is what the records say of an array. A task has records of its own only once it starts,
// so the others are known from the Q record of the parent alone. Without that record none are
// added, as they may have run before the log begins.
type array struct {
	parent  *intake.Record // from its Q record, or nil
	indexes string         // such as 1-100:2
	over    bool           // whether the parent has ended or was deleted

	recorded map[int]bool // the tasks that are jobs by their own records
	deleted  map[int]bool
}

// arrayOf returns the array of a parent such as 7[].server or a task such as 7[3].server.
func (r *Reader) arrayOf(e entry) (a *array, number, index string) {
	number, rest, _ := strings.Cut(e.jobNumber(), "[")
	a = r.arrays[number]
	if a == nil {
		a = &array{recorded: map[int]bool{}, deleted: map[int]bool{}}
		r.arrays[strings.Clone(number)] = a
	}
	return a, number, strings.TrimSuffix(rest, "]")
}

// applyToTask notes a record of a task.
func (r *Reader) applyToTask(e entry) {
	a, _, text := r.arrayOf(e)
	index, err := strconv.Atoi(text)
	switch {
	case err != nil:
	case e.kind == deleted || e.kind == aborted:
		a.deleted[index] = true
	default:
		a.recorded[index] = true
	}
}

// applyToParent notes a record of an array's parent, which is no job.
func (r *Reader) applyToParent(e entry, line int) error {
	a, number, _ := r.arrayOf(e)
	switch e.kind {
	case queued:
		return r.queueArray(a, number, e, line)
	case ended:
		r.log.Count(job.NotAJob, line)
		a.over = true
	case deleted, aborted:
		a.over = true
	case moved:
		a.parent = nil
	}
	return nil
}

func (r *Reader) queueArray(a *array, number string, e entry, line int) error {
	attributes := parseAttributes(e.message)
	indexes, _, _ := strings.Cut(attributes.indexes, "%")
	if indexes == "" {
		return nil
	}
	if _, _, ok := jobtable.ParseTasks(indexes); !ok {
		return fmt.Errorf("its array_indices, %s, is not a range of tasks", lines.Quote(indexes))
	}
	parent, err := r.queuedRecord(e, &attributes, line)
	if err != nil {
		return err
	}

	// A second Q record is a move to another queue, unless the IDs have wrapped around since.
	if a.parent != nil && parent.Submitted.At-a.parent.Submitted.At > job.Day && a.over {
		if err := r.addUnstarted(number, a); err != nil {
			return err
		}
		*a = array{recorded: map[int]bool{}, deleted: map[int]bool{}}
	}
	if a.parent == nil {
		a.parent = &parent
		a.indexes = strings.Clone(indexes)
	}
	return nil
}

// finishArrays adds the tasks that never started, of all arrays.
func (r *Reader) finishArrays() error {
	for _, number := range slices.Sorted(maps.Keys(r.arrays)) {
		if err := r.addUnstarted(number, r.arrays[number]); err != nil {
			return err
		}
	}
	return nil
}

// addUnstarted adds a job for each task of a that has no record.
func (r *Reader) addUnstarted(number string, a *array) error {
	if a.parent == nil {
		return nil
	}
	line := int(a.parent.Line)
	tasks, count, _ := jobtable.ParseTasks(a.indexes)
	r.unstarted += max(count-len(a.recorded), 0)
	if r.unstarted > jobtable.MaxTasks || count > jobtable.MaxTasks {
		const tooMany = "over %d million tasks of arrays have no record; check that no files are missing"
		return r.log.FatalAt(line, fmt.Errorf(tooMany, jobtable.MaxTasks/1_000_000))
	}

	for index := range tasks {
		if a.recorded[index] {
			continue
		}
		task := *a.parent
		task.Submitted = r.unix(task.Submitted)
		task.ID = r.log.Table.Names().Intern(number + "[" + strconv.Itoa(index) + "]")
		if a.over || a.deleted[index] {
			task.Status = job.Cancelled
		}
		if err := r.log.Handle(line, r.log.Add(task)); err != nil {
			return err
		}
	}
	return nil
}
