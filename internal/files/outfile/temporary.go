package outfile

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"sync"
)

// temporaries are the unfinished files of the whole process.
var temporaries = temporarySet{files: map[*os.File]bool{}}

type temporarySet struct {
	mu        sync.Mutex
	files     map[*os.File]bool
	abandoned bool
}

// Abandon removes the temporary file of each [Write] in progress, and makes all later ones fail.
// It is for a process that is about to exit, and will not run its deferred calls.
func Abandon() {
	temporaries.mu.Lock()
	defer temporaries.mu.Unlock()
	temporaries.abandoned = true
	for file := range temporaries.files {
		file.Close() // Windows cannot remove an open file
		os.RemoveAll(file.Name())
	}
}

func temporaryName() string { return ".tracekit-" + rand.Text() }

func (s *temporarySet) create(folder string) (*os.File, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.abandoned {
		return nil, errors.New("the program is ending")
	}
	file, err := os.OpenFile(filepath.Join(folder, temporaryName()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil {
		s.files[file] = true
	}
	return file, err
}

func (s *temporarySet) remove(file *os.File) {
	s.mu.Lock()
	defer s.mu.Unlock()
	os.RemoveAll(file.Name())
	delete(s.files, file)
}
