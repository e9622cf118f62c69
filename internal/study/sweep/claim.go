package sweep

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"tracekit/internal/files/lock"
	"tracekit/internal/files/outfile"
)

// A run holds one lock in lockFolder, whose name says which pieces it works on.
const (
	lockFolder = ".locks"

	wholeClaim = "all"            // a run of all pieces
	arrayClaim = "array"          // a run that waits for a job array, whose tasks claim their shards
	shardClaim = "shard-%d-of-%d" // from 0

	// turnLock is held for a moment, by a run that makes its claim or writes the manifest.
	turnLock = "turn"
)

// Claim keeps other runs from the pieces of a shard, or of the whole sweep, until the lock is
// released. It fails if another run has any of them, or if they could not be stored.
func (s *State) Claim(ctx context.Context, shard Shard) (lock.Lock, error) {
	if shard.N == 0 {
		return s.claim(ctx, wholeClaim, anyClaim)
	}
	name := fmt.Sprintf(shardClaim, shard.Index%shard.N, shard.N)
	return s.claim(ctx, name, func(claim string) bool {
		var other Shard
		_, err := fmt.Sscanf(claim, shardClaim, &other.Index, &other.N)
		return claim == wholeClaim || err == nil && shard.overlaps(other)
	})
}

// ClaimForArray is like a Claim of the whole sweep, but lets shards in afterwards.
func (s *State) ClaimForArray(ctx context.Context) (lock.Lock, error) {
	return s.claim(ctx, arrayClaim, anyClaim)
}

func anyClaim(name string) bool { return name != turnLock }

// overlaps reports whether two shards can have a piece in common, as 0/2 and 2/4 do. That is
// when their indexes are equal modulo the greatest common divisor of their N.
func (s Shard) overlaps(other Shard) bool {
	divisor, rest := s.N, other.N
	for rest != 0 {
		divisor, rest = rest, divisor%rest
	}
	return (s.Index-other.Index)%divisor == 0
}

// claim takes the named lock, unless one that conflicts with it is held.
func (s *State) claim(ctx context.Context, name string, conflicts func(name string) bool) (lock.Lock, error) {
	if s.folder == nil {
		return lock.Lock{}, nil
	}
	dir := s.folder.dir
	if err := outfile.CheckFolder(dir); err != nil {
		return lock.Lock{}, err
	}
	turn, err := awaitTurn(ctx, dir)
	if err != nil || turn == (lock.Lock{}) {
		return turn, err
	}
	defer turn.Release()

	claims, err := os.ReadDir(filepath.Join(dir, lockFolder))
	if err != nil {
		return lock.Lock{}, err
	}
	for _, other := range claims {
		if !conflicts(other.Name()) {
			continue
		}
		unused, err := tryClaim(dir, other.Name())
		if err != nil {
			return lock.Lock{}, err
		}
		unused.Release()
	}
	return tryClaim(dir, name)
}

func tryClaim(dir, name string) (lock.Lock, error) {
	claim, err := lock.Try(filepath.Join(dir, lockFolder, name))
	if errors.Is(err, lock.ErrHeld) {
		return claim, fmt.Errorf("%s is in use by another sweep, which works on the same pieces; "+
			"wait for it to end, or choose another folder", dir)
	}
	return claim, err
}

// awaitTurn makes the folders that are missing, and takes turnLock.
//
// Some clusters mount their file system without locks. It then returns the zero Lock, and the
// sweep goes on: two runs of a piece store the same bytes, and a piece of another plan is refused.
func awaitTurn(ctx context.Context, dir string) (lock.Lock, error) {
	if err := os.MkdirAll(filepath.Join(dir, lockFolder), 0o777); err != nil {
		return lock.Lock{}, err
	}
	turn, err := lock.Wait(ctx, filepath.Join(dir, lockFolder, turnLock))
	if errors.Is(err, errors.ErrUnsupported) {
		return lock.Lock{}, nil
	}
	return turn, err
}
