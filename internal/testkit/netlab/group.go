//go:build linux

package netlab

import (
	"errors"
	"os"
	"path/filepath"
)

// Group is the folder of a topmost control group of CPU time, such as a batch system puts its jobs in.
type Group string

// NewGroup makes a group, which must be closed.
func NewGroup() (Group, error) {
	for _, mount := range []string{"/sys/fs/cgroup/cpu", "/sys/fs/cgroup"} { // of version 1 and 2
		if _, err := os.Stat(filepath.Join(mount, "cgroup.procs")); err != nil {
			continue
		}
		folder, err := os.MkdirTemp(mount, "tracekit-jobs-")
		return Group(folder), err
	}
	return "", errors.New("no control groups are mounted")
}

// Wrap returns the arguments that run a command in the group.
func (g Group) Wrap(args ...string) []string {
	return append([]string{"sh", "-c", `echo $$ >"$0/cgroup.procs" && exec "$@"`, string(g)}, args...)
}

// Close removes the group, whose processes must have ended.
func (g Group) Close() error { return os.Remove(string(g)) }
