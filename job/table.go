package job

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"time"
)

// MaxJobs is the most jobs that a table holds.
const MaxJobs = 50_000_000

// ErrNoJobs is wrapped by a reader's error when a log holds no usable job.
var ErrNoJobs = errors.New("no jobs")

// Rows are kept in pages, so that a growing table is never copied.
const (
	pageBits = 12
	pageSize = 1 << pageBits
	maxSlab  = 32 * pageSize // pages are cut from slabs, which grow to this size
)

// Table is a log in memory: its jobs in file order, and what is known about it.
// Every job in it has a submit time. The zero value is an empty table.
//
// Tables derived from one another share their rows and names. Any number of
// goroutines may read a table that nobody adds to.
type Table struct {
	Format   string   // of the file that was read, such as "swf"
	Header   Header   // what the log says about itself
	Problems Problems // what was skipped or altered in reading; see also [Table.Audit]
	Notes    []string // what else the user should know of the reading
	Files    []File   // those of a log that was read from a folder; see [Table.Locate]

	UnusedColumns []UnusedColumn // those of the file that no field was read from

	names   *Names
	details *detailStore
	pages   [][]Job
	slab    []Job   // room for further pages
	view    []int32 // the rows that a derived table shows; nil for all of them
	size    int
	derived bool // whether the rows belong to another table
}

// UnusedColumn is a column of a log's file that was not read.
type UnusedColumn struct {
	Name  string
	Field string // one that no column gave, and that the name suggests; or empty
}

// File is one of several files that make up a log. Their lines are numbered as
// if the files had been joined.
type File struct {
	Name        string
	LinesBefore int
}

// Locate returns the file that holds a line of the log, and the line's number in
// that file. The name is empty unless the log was read from a folder.
func (t *Table) Locate(line int) (name string, lineInFile int) {
	i, _ := slices.BinarySearchFunc(t.Files, line, func(f File, line int) int {
		return cmp.Compare(f.LinesBefore, line)
	})
	if i == 0 {
		return "", line
	}
	return t.Files[i-1].Name, line - t.Files[i-1].LinesBefore
}

// Names returns the texts of the names in the table's jobs.
func (t *Table) Names() *Names {
	if t.names == nil {
		t.names = new(Names)
	}
	return t.names
}

// Len returns the number of jobs.
func (t *Table) Len() int { return t.size }

// At returns job i, which the caller must not change. Like an index into a slice,
// i must be below [Table.Len].
func (t *Table) At(i int) *Job {
	if t.view != nil {
		i = int(t.view[i])
	}
	return &t.pages[i>>pageBits][i&(pageSize-1)]
}

// All yields each job with its index. The caller must not change them.
func (t *Table) All() iter.Seq2[int, *Job] {
	return func(yield func(int, *Job) bool) {
		for i := range t.size {
			if !yield(i, t.At(i)) {
				return
			}
		}
	}
}

// Add appends a copy of j. A job with no submit time is left out, and counted
// in t.Problems. Add fails on a time outside 0 to [MaxTime], and past [MaxJobs].
func (t *Table) Add(j *Job) error {
	if j.Submit < 0 {
		t.Problems.Add(NoSubmit, int(j.Line))
		return nil
	}
	if min(j.Wait, j.Run, j.CPUTime, j.RequestedTime, j.ThinkTime, j.MaxWait, j.MinDelay) < Unknown ||
		max(j.Submit, j.Wait, j.Run, j.CPUTime, j.RequestedTime, j.ThinkTime, j.MaxWait, j.MinDelay) > MaxTime {
		return fmt.Errorf("a time is out of range: times go from 0 to %g s", MaxTime.Seconds())
	}
	if t.size == MaxJobs {
		return fmt.Errorf("the log has more than %d million jobs, the most that can be held; split it by date",
			MaxJobs/1_000_000)
	}
	if t.derived {
		t.ownRows()
	}
	t.push(j)
	return nil
}

func (t *Table) push(j *Job) {
	if t.size == 0 {
		t.Names() // made now, so that readers never race to make it
	}
	if t.size%pageSize == 0 {
		t.pages = append(t.pages, t.newPage())
	}
	last := &t.pages[len(t.pages)-1]
	*last = append(*last, *j)
	t.size++
}

// newPage returns room for the next pageSize rows. A table of n pages gets a slab of n² pages,
// up to maxSlab rows, so a large one needs few allocations.
func (t *Table) newPage() []Job {
	if t.size == 0 {
		return nil // the first grows by itself, which keeps small tables small
	}
	if len(t.slab) == 0 {
		t.slab = newSlab(min(t.size*t.size/pageSize, maxSlab))
	}
	page := t.slab[:0:pageSize]
	t.slab = t.slab[pageSize:]
	return page
}

// ownRows gives a derived table rows of its own, so that it may grow.
func (t *Table) ownRows() {
	shared := *t
	t.pages = nil
	t.view = nil
	t.size = 0
	t.derived = false
	for _, j := range shared.All() {
		t.push(j)
	}
}

// Empty returns a table with t's format, header, problems and names, but no jobs.
func (t *Table) Empty() *Table {
	return &Table{
		Format:   t.Format,
		Header:   slices.Clone(t.Header),
		Problems: slices.Clone(t.Problems),
		Notes:    slices.Clone(t.Notes),
		Files:    slices.Clone(t.Files),

		UnusedColumns: slices.Clone(t.UnusedColumns),

		names:   t.names,
		details: t.details,
	}
}

// derive returns a table of the given jobs of t, or of all if indexes is nil. It takes
// over indexes.
func (t *Table) derive(indexes []int32) *Table {
	d := t.Empty()
	d.pages = t.pages
	d.view = t.view
	d.size = t.size
	d.derived = true
	if indexes == nil {
		return d
	}
	if t.view != nil {
		for k, i := range indexes {
			indexes[k] = t.view[i]
		}
	}
	d.view = indexes
	d.size = len(indexes)
	return d
}

// firstIndexes returns 0 to n − 1, with room for all of t.
func (t *Table) firstIndexes(n int) []int32 {
	indexes := make([]int32, n, t.size)
	for i := range indexes {
		indexes[i] = int32(i)
	}
	return indexes
}

// Filter returns the jobs for which keep is true. It asks in the table's order.
func (t *Table) Filter(keep func(*Job) bool) *Table {
	var indexes []int32 // nil while all are kept
	for i, j := range t.All() {
		kept := keep(j)
		switch {
		case kept && indexes != nil:
			indexes = append(indexes, int32(i))
		case !kept && indexes == nil:
			indexes = t.firstIndexes(i)
		}
	}
	return t.derive(indexes)
}

// ByArrival returns the jobs in submit order, with ties in the table's order.
func (t *Table) ByArrival() *Table {
	var last Time
	for _, j := range t.All() {
		if j.Submit < last {
			indexes := t.firstIndexes(t.size)
			slices.SortFunc(indexes, func(a, b int32) int {
				return cmp.Or(cmp.Compare(t.At(int(a)).Submit, t.At(int(b)).Submit), cmp.Compare(a, b))
			})
			return t.derive(indexes)
		}
		last = j.Submit
	}
	return t.derive(nil)
}

// Span returns the first and the last submit time, or [Unknown] without jobs.
func (t *Table) Span() (first, last Time) {
	if t.size == 0 {
		return Unknown, Unknown
	}
	first = MaxTime
	for _, j := range t.All() {
		first = min(first, j.Submit)
		last = max(last, j.Submit)
	}
	return first, last
}

// minUnixTime is 1 January 1985. No log lasts the 15 years from 1970 to then, so
// later submit times can only be Unix times.
const minUnixTime = 473_385_600 * Second

// Date returns the moment at which the log's clock reads at, in the log's time
// zone. It reports false if at is [Unknown], or the log has no calendar: neither a
// UnixStartTime in its header, nor submit times that are Unix times themselves.
func (t *Table) Date(at Time) (time.Time, bool) {
	if at == Unknown {
		return time.Time{}, false
	}
	if t.size == 0 || t.At(0).Submit < minUnixTime {
		seconds, err := strconv.ParseFloat(t.Header.Get("UnixStartTime"), 64)
		start, ok := FromSeconds(seconds)
		if err != nil || !ok || start == 0 {
			return time.Time{}, false
		}
		at += start
	}
	return time.UnixMilli(int64(at)).In(t.Header.Location()), true
}
