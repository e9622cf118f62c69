// Package sweep runs every combination of some settings, with repeats, and keeps
// what is finished in a folder, so that it can be resumed and shared out.
package sweep

import (
	"fmt"
	"strings"

	"tracekit/internal/render/units"
)

// Limits on a sweep.
const (
	MaxCells   = 10_000
	MaxReplays = 1_000_000
)

// Plan is all that describes a sweep. It is stored, and a folder serves only the plan
// that it was made for.
type Plan struct {
	// Settings has whatever, beyond the cells, changes a result, by the name of its
	// flag. A file is given by a digest of its content.
	Settings map[string]string `json:"settings"`
	Cells    []Cell            `json:"cells"`
	Repeats  int               `json:"repeats"`
	Seed     uint64            `json:"seed"`
}

// Cell is one combination of settings. A value that does not apply is 0.
type Cell struct {
	Beta    float64 `json:"beta"`
	X0      float64 `json:"x0"`
	MeanGap float64 `json:"mean_gap"`
	Load    float64 `json:"load"` // the offered load, on average over repeats
	Procs   int     `json:"procs"`
	Policy  string  `json:"policy"`
}

func (c Cell) String() string {
	var parts []string
	if c.Beta > 0 {
		parts = append(parts, "β "+units.Short(c.Beta))
	}
	if c.Load > 0 {
		parts = append(parts, "load "+units.Short(c.Load))
	}
	return strings.Join(append(parts, units.Plural(c.Procs, "processor"), c.Policy), ", ")
}

// SeedOf returns the seed of a repeat, from 0. All cells share it. That of the first
// is the sweep's own, so that it can be redone with generate and replay.
func (p *Plan) SeedOf(repeat int) uint64 {
	return (p.Seed + uint64(repeat)*0x9e3779b97f4a7) % (1 << 53)
}

// repeatsPerPiece is how many repeats of a cell are stored together.
const repeatsPerPiece = 10

// Piece is the unit that is stored and shared out: some repeats of one cell.
type Piece struct {
	Cell       int
	First, End int // the repeats, from 0
}

// Pieces returns all pieces, cell by cell.
func (p *Plan) Pieces() []Piece {
	var pieces []Piece
	for cell := range p.Cells {
		for first := 0; first < p.Repeats; first += repeatsPerPiece {
			pieces = append(pieces, Piece{Cell: cell, First: first, End: min(first+repeatsPerPiece, p.Repeats)})
		}
	}
	return pieces
}

// Describe names a piece for the user.
func (p *Plan) Describe(piece Piece) string {
	text := fmt.Sprintf("cell %d (%s)", piece.Cell+1, p.Cells[piece.Cell])
	if piece.End-piece.First < p.Repeats {
		text += fmt.Sprintf(" repeats %d–%d", piece.First+1, piece.End)
	}
	return text
}

// Shard is one of N parts of a sweep. An Index of N is the same part as 0, so parts
// may be counted from 0 or from 1.
type Shard struct {
	Index, N int
}

// Has reports whether the i-th piece belongs to the shard. All belong to the zero value.
func (s Shard) Has(i int) bool { return s.N == 0 || i%s.N == s.Index%s.N }
