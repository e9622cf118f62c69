// Package lock keeps processes from working on the same files.
//
// The operating system holds a lock, and releases it when its process ends in any way. The empty
// file that it is on stays, and means nothing by itself. Removing it would let two processes lock
// two files of one name.
package lock

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/gofrs/flock"
)

// ErrHeld is wrapped by [Try] if another holder has the lock.
var ErrHeld = errors.New("it is in use")

// Lock is a lock that is held. The zero value holds none.
type Lock struct{ file *flock.Flock }

// Try takes the lock on the file at path, which it makes if that is missing.
func Try(path string) (Lock, error) {
	return take(path, (*flock.Flock).TryLock)
}

// Wait is like [Try], but waits for its turn.
func Wait(ctx context.Context, path string) (Lock, error) {
	const retry = 20 * time.Millisecond
	return take(path, func(file *flock.Flock) (bool, error) { return file.TryLockContext(ctx, retry) })
}

func take(path string, try func(*flock.Flock) (bool, error)) (Lock, error) {
	// NFS locks only a file that is open for writing.
	file := flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
	taken, err := try(file)
	if err == nil && !taken {
		err = ErrHeld
	}
	if err != nil {
		return Lock{}, fmt.Errorf("cannot lock %s: %w", path, err)
	}
	return Lock{file: file}, nil
}

// Release gives the lock up.
func (l Lock) Release() {
	if l.file != nil {
		_ = l.file.Unlock() // at worst, it is held until the process ends
	}
}
