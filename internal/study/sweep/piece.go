package sweep

import "slices"

// repeatsPerPiece is how many repeats of a cell are stored together.
const repeatsPerPiece = 10

// Piece is the unit that is stored and shared out: some repeats of one cell.
type Piece struct {
	Index      int // among all pieces of the plan
	Cell       int
	First, End int // the repeats, from 0
}

// Repeats returns how many the piece has.
func (p Piece) Repeats() int { return p.End - p.First }

// Pieces returns all pieces, cell by cell.
func (p *Plan) Pieces() []Piece {
	var pieces []Piece
	for cell := range p.Cells {
		for first := 0; first < p.Repeats; first += repeatsPerPiece {
			end := min(first+repeatsPerPiece, p.Repeats)
			pieces = append(pieces, Piece{Index: len(pieces), Cell: cell, First: first, End: end})
		}
	}
	return pieces
}

// Shard is one of N parts of a sweep. An Index of N is the same part as 0, so parts
// may be counted from 0 or from 1. The zero value is the whole sweep.
type Shard struct {
	Index, N int
}

// Has reports whether a piece belongs to the shard. Pieces are dealt out in turn.
func (s Shard) Has(p Piece) bool { return s.N == 0 || p.Index%s.N == s.Index%s.N }

// ShardsOf returns, in ascending order, which of n shards have any of the pieces.
func ShardsOf(pieces []Piece, n int) []int {
	var shards []int
	for _, p := range pieces {
		shards = append(shards, p.Index%n)
	}
	slices.Sort(shards)
	return slices.Compact(shards)
}
