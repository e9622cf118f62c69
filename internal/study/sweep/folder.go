package sweep

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"tracekit/internal/files/outfile"
)

// The version of a folder is that of its sweep.json, and of the pieces beside it. Only a sweep at
// a site needs version 2, since a reader of version 1 would not see in what its cells differ. Only
// a resampled one needs version 3, since older readers would give it the wrong kind of interval.
const (
	poolVersion   = 1
	siteVersion   = 2
	formatVersion = 3
)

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
	// Notes say how far a replay at its site can be trusted.
	Notes []string `json:"notes,omitempty"`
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
	path := filepath.Join(dir, manifestName)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s %w", dir, ErrNoSweep)
	}
	if err != nil {
		return nil, err
	}

	var m Manifest
	err = json.Unmarshal(text, &m)
	if m.FormatVersion > formatVersion { // checked first, since a newer format may not parse
		return nil, fmt.Errorf("%s has format version %d, but this tracekit reads up to %d; upgrade it",
			path, m.FormatVersion, formatVersion)
	}
	if err != nil || !m.valid() {
		return nil, fmt.Errorf("%s is damaged, or not from tracekit sweep; choose another folder", path)
	}
	return &Folder{Manifest: m, dir: dir}, nil
}

func (m *Manifest) valid() bool {
	cells, repeats := len(m.Plan.Cells), m.Plan.Repeats
	otherKeys := func(c Cell) bool { return len(c.Set) != len(m.Plan.Cells[0].Set) }
	inRange := m.FormatVersion >= 1 && cells >= 1 && repeats >= 1 && repeats <= MaxReplays/cells
	return inRange && !slices.ContainsFunc(m.Plan.Cells, otherKeys)
}

// CheckFolder fails if a sweep could not be begun in dir. It accepts a folder that holds one,
// which need not be writable if the sweep is finished.
func CheckFolder(dir string) error {
	if _, err := os.Stat(filepath.Join(dir, manifestName)); err == nil {
		return nil
	}
	return outfile.CheckFolder(dir)
}

// Create opens the sweep in dir if it has the plan of m, and else begins it there.
// A folder with another plan is refused.
func Create(ctx context.Context, dir string, m Manifest) (*Folder, error) {
	f, err := Open(dir)
	if errors.Is(err, ErrNoSweep) {
		f, err = begin(ctx, dir, m)
	}
	if err != nil {
		return nil, err
	}

	if difference := f.Plan.difference(&m.Plan); difference != "" {
		return nil, fmt.Errorf("%s holds a sweep with other settings (%s); "+
			"choose another folder, or repeat the first command", dir, difference)
	}
	return f, nil
}

// begin writes the manifest, unless another run is first. It opens the sweep of whichever was.
func begin(ctx context.Context, dir string, m Manifest) (*Folder, error) {
	turn, err := awaitTurn(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer turn.Release()

	if f, err := Open(dir); !errors.Is(err, ErrNoSweep) {
		return f, err
	}
	if err := writeManifest(ctx, dir, m); err != nil {
		return nil, err
	}
	return Open(dir)
}

func writeManifest(ctx context.Context, dir string, m Manifest) error {
	plan, err := json.Marshal(m.Plan)
	if err != nil {
		return err
	}
	switch {
	case m.Plan.Resampled:
		m.FormatVersion = formatVersion
	case m.Plan.AtSite():
		m.FormatVersion = siteVersion
	default:
		m.FormatVersion = poolVersion
	}
	m.ID = fmt.Sprintf("%x", sha256.Sum256(plan))

	return outfile.Write(ctx, filepath.Join(dir, manifestName), func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(m)
	})
}

// storedPiece is the content of a piece's file. Cells and repeats are counted from 1.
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

// save stores a piece, whole or not at all.
func (f *Folder) save(ctx context.Context, p Piece, o Outcome) error {
	stored := storedPiece{FormatVersion: f.FormatVersion, Sweep: f.ID, Cell: p.Cell + 1, First: p.First + 1}
	stored.Outcome = o
	return outfile.Write(ctx, f.path(p), func(w io.Writer) error {
		return json.NewEncoder(w).Encode(stored)
	})
}

// load returns the outcome of a piece, or nil if it is not stored.
func (f *Folder) load(p Piece) (*Outcome, error) {
	path := f.path(p)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}

	var stored storedPiece
	if err := json.Unmarshal(text, &stored); err != nil || !stored.matches(f.ID, p) {
		return nil, fmt.Errorf("%s is damaged, or from another sweep; delete it, and run the sweep again to redo it",
			path)
	}
	return &stored.Outcome, nil
}

// matches reports whether s is the piece p of that sweep, with a value for each repeat.
func (s *storedPiece) matches(sweepID string, p Piece) bool {
	if s.Sweep != sweepID || s.Cell != p.Cell+1 || s.First != p.First+1 {
		return false
	}
	for _, values := range s.Measures {
		if len(values) != p.Repeats() {
			return false
		}
	}
	return len(s.Measures) > 0
}
