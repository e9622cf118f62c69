package sweep

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"tracekit/internal/files/outfile"
)

// formatVersion is that of a folder: of its sweep.json, and of the pieces beside it.
const formatVersion = 1

const manifestName = "sweep.json"

// Manifest is the content of sweep.json.
type Manifest struct {
	FormatVersion int `json:"format_version"`
	// ID ties the pieces to their plan.
	ID   string `json:"id"`
	Plan Plan   `json:"plan"`
	// About and Options describe the sweep to a reader: in a sentence, and by the flags
	// of the run that began it.
	About   string          `json:"about"`
	Options json.RawMessage `json:"options"`
}

// Folder holds the finished pieces of one sweep, each in a file of its own.
type Folder struct {
	Manifest
	dir string
}

// ErrNoSweep is wrapped by [Open] when a folder holds no sweep.
var ErrNoSweep = errors.New("holds no sweep")

// Open opens the sweep in dir.
func Open(dir string) (*Folder, error) {
	f := &Folder{dir: dir}
	path := filepath.Join(dir, manifestName)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s %w", dir, ErrNoSweep)
	} else if err != nil {
		return nil, err
	}
	err = json.Unmarshal(text, &f.Manifest)
	cells := len(f.Plan.Cells)
	repeats := f.Plan.Repeats
	switch {
	case f.FormatVersion > formatVersion:
		return nil, fmt.Errorf(
			"%s has format version %d, but this tracekit reads up to %d; upgrade it",
			path,
			f.FormatVersion,
			formatVersion,
		)
	case err != nil || f.FormatVersion < 1 || cells < 1 || repeats < 1 || repeats > MaxReplays/cells:
		return nil, fmt.Errorf("%s is damaged, or not from tracekit sweep; choose another folder", path)
	}
	return f, nil
}

// Create opens the sweep in dir if it has the plan of m, and else begins it there.
// A folder with another plan is refused.
func Create(ctx context.Context, dir string, m Manifest) (*Folder, error) {
	f, err := Open(dir)
	if errors.Is(err, ErrNoSweep) {
		plan, _ := json.Marshal(m.Plan) // a fault shows again when it is written
		m.FormatVersion = formatVersion
		m.ID = fmt.Sprintf("%x", sha256.Sum256(plan))
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return nil, err
		}
		err = outfile.Write(ctx, filepath.Join(dir, manifestName), func(w io.Writer) error {
			encoder := json.NewEncoder(w)
			encoder.SetIndent("", "  ")
			return encoder.Encode(m)
		})
		if err != nil {
			return nil, err
		}
		f, err = Open(dir) // another shard may have come between
	}
	if err != nil {
		return nil, err
	}
	if difference := f.Plan.difference(&m.Plan); difference != "" {
		return nil, fmt.Errorf(
			"%s holds a sweep with other settings (%s); choose another folder, or repeat the first command",
			dir,
			difference,
		)
	}
	return f, nil
}

// difference says in what a stored plan differs from a wanted one, or is empty.
func (p *Plan) difference(wanted *Plan) string {
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(p.Settings)), slices.Sorted(maps.Keys(wanted.Settings))) {
		if p.Settings[name] != wanted.Settings[name] {
			return fmt.Sprintf("%s was %q, and is %q", name, p.Settings[name], wanted.Settings[name])
		}
	}
	switch {
	case p.Seed != wanted.Seed:
		return fmt.Sprintf("the seed was %d", p.Seed)
	case p.Repeats != wanted.Repeats:
		return fmt.Sprintf("it has %d repeats", p.Repeats)
	case len(p.Cells) != len(wanted.Cells):
		return fmt.Sprintf("it has %d cells, not %d", len(p.Cells), len(wanted.Cells))
	}
	for i, c := range p.Cells {
		// A fitted law may differ in its last digits between processors.
		if other := wanted.Cells[i]; fmt.Sprintf("%.9g", c.numbers()) != fmt.Sprintf("%.9g", other.numbers()) ||
			c.Policy != other.Policy {
			return fmt.Sprintf("cell %d was %s", i+1, c)
		}
	}
	return ""
}

func (c Cell) numbers() []float64 {
	return []float64{c.Beta, c.X0, c.MeanGap, c.Load, float64(c.Procs)}
}

// storedPiece is the content of a piece's file.
type storedPiece struct {
	FormatVersion int    `json:"format_version"`
	Sweep         string `json:"sweep"`
	Cell          int    `json:"cell"`
	First         int    `json:"first_repeat"`
	Outcome
}

func (f *Folder) path(p Piece) string {
	return filepath.Join(f.dir, fmt.Sprintf("cell-%05d-from-%d.json", p.Cell+1, p.First+1))
}

// Save stores a piece, whole or not at all.
func (f *Folder) Save(ctx context.Context, p Piece, o Outcome) error {
	return outfile.Write(ctx, f.path(p), func(w io.Writer) error {
		return json.NewEncoder(w).Encode(
			storedPiece{FormatVersion: formatVersion, Sweep: f.ID, Cell: p.Cell + 1, First: p.First + 1, Outcome: o},
		)
	})
}

// Load returns a stored piece, and reports whether there is one.
func (f *Folder) Load(p Piece) (Outcome, bool, error) {
	text, err := os.ReadFile(f.path(p))
	if errors.Is(err, fs.ErrNotExist) {
		return Outcome{}, false, nil
	} else if err != nil {
		return Outcome{}, false, err
	}
	var s storedPiece
	whole := json.Unmarshal(text, &s) == nil && s.Sweep == f.ID && s.Cell == p.Cell+1 && s.First == p.First+1 &&
		len(s.Measures) > 0
	for _, values := range s.Measures {
		whole = whole && len(values) == p.End-p.First
	}
	if !whole {
		return Outcome{}, false, fmt.Errorf(
			"%s is damaged, or from another sweep; delete it, and run the sweep again to redo it",
			f.path(p),
		)
	}
	return s.Outcome, true, nil
}
