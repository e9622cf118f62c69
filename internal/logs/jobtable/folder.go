package jobtable

import (
	"slices"

	"tracekit/internal/logs/columnar"
)

// FolderColumn is a column that the name of a folder holds for all rows below it, as in partition=gpu.
type FolderColumn struct {
	Name  string
	Value columnar.Value
}

// SetFolder gives the tables that follow these columns, after their own.
func (r *Reader) SetFolder(columns []FolderColumn) { r.folder = columns }

// withFolder returns header and the names of the folder's columns that it lacks, and their cells.
func (r *Reader) withFolder(header []string) (names []string, cells []columnar.Value) {
	names = slices.Clip(header)
	for _, c := range slices.Backward(r.folder) { // the innermost folder wins
		if !slices.ContainsFunc(names, func(name string) bool { return Fold(name) == Fold(c.Name) }) {
			names = append(names, c.Name)
			cells = append(cells, c.Value)
		}
	}
	return names, cells
}

// folderMayHold reports whether a folder's name gives the field f without being chosen for it. It
// never replaces a column of the file. Nor does it say when a job ran: run=2 numbers an experiment.
func (l *Layout) folderMayHold(f field) bool {
	return !l.has(f) && !slices.Contains([]field{fWait, fRun, fStart, fEnd}, f)
}
