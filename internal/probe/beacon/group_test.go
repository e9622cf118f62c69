package beacon

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// fakeSystem has the files that "PATH=TEXT" describe, below proc and cgroups.
func fakeSystem(t *testing.T, files ...string) system {
	t.Helper()
	root := t.TempDir()
	for _, file := range files {
		name, text, _ := strings.Cut(file, "=")
		path := filepath.Join(root, name)
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		if err == nil && strings.HasSuffix(name, "ns/cgroup") {
			err = os.Symlink(text, path)
		} else if err == nil {
			err = os.WriteFile(path, []byte(text), 0o644)
		}
		if err != nil {
			t.Skip("this system cannot make the files:", err)
		}
	}
	return system{proc: filepath.Join(root, "proc"), cgroups: filepath.Join(root, "cgroups")}
}

func TestPlacement(t *testing.T) {
	const (
		service    = "proc/self/cgroup=0::/system.slice/a.service\n"
		shared     = "cgroups/cgroup.subtree_control=cpuset cpu memory"
		mounted    = "cgroups/system.slice/a.service/cgroup.procs="
		session    = "proc/self/autogroup=/autogroup-7 nice 0"
		autogroups = "proc/sys/kernel/sched_autogroup_enabled=1"
	)
	for name, c := range map[string]struct {
		files   []string
		inPlace bool
		want    string
	}{
		"in no group": {
			files: []string{"proc/self/cgroup=4:cpuset:/a\n3:cpu,cpuacct:/\n0::/b\n"},
			want:  "yields",
		},
		"no cpu controller": {files: []string{service, "cgroups/cgroup.subtree_control=cpuset"}, want: "yields"},
		"an idle top group": {files: []string{service, shared, "cgroups/system.slice/cpu.idle=1\n"}, want: "yields"},
		"an idle group of version 1": {
			files: []string{"proc/self/cgroup=3:cpu,cpuacct:/a/b\n", "cgroups/cpu,cpuacct/a/cpu.idle=1"},
			want:  "yields",
		},
		"an idle group below a busy one": {
			files: []string{service, shared, "cgroups/system.slice/a.service/cpu.idle=1"},
			want:  "refuses",
		},
		"a login session": {files: []string{"proc/self/cgroup=0::/\n", session, autogroups}, want: "warns"},
		"an old kernel":   {files: []string{service, shared, mounted}, want: "refuses"},
		"told to stay":    {files: []string{service, shared, mounted}, inPlace: true, want: "warns"},
		"a container's root": {
			files: []string{"proc/self/cgroup=0::/\n", "proc/self/ns/cgroup=cgroup:[7]"},
			want:  "refuses",
		},
		"room for a group": {
			files: []string{
				service, shared, mounted, "cgroups/tracekit-beacon/cpu.idle=0", "cgroups/tracekit-beacon/cgroup.procs=",
			},
			want: "moves",
		},
	} {
		p, err := place(fakeSystem(t, c.files...), c.inPlace)
		got := "yields"
		switch {
		case err != nil:
			got = "refuses"
		case p.Blind != "":
			got = "warns"
		case readText(p.Group, "cpu.idle") == "1" && readText(p.Group, "cgroup.procs") == strconv.Itoa(os.Getpid()):
			got = "moves"
		}
		if got != c.want {
			t.Errorf("%s: it %s (%+v, error %v)", name, got, p, err)
		}
	}
}
