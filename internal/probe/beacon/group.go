package beacon

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Linux shares a CPU among the topmost control groups first, and a thread's class counts only within
// its group. So the beacon yields to every job only if it is in no group, or if its topmost group has
// cpu.idle set. With autogroups on, each login session outside the control groups is a group too.

// ownGroup is the name of the group that the beacon makes if it needs one.
const ownGroup = "tracekit-beacon"

// Placement says how the beacon stands to the jobs of other control groups.
type Placement struct {
	// Group is the folder of the group that it has moved into, or empty.
	Group string
	// Blind says why it does not yield to such jobs. It is empty if it does.
	Blind string

	origin string // the folder of the group that it came from
}

// system is where the kernel's files are.
type system struct{ proc, cgroups string }

func thisSystem() system { return system{proc: "/proc", cgroups: "/sys/fs/cgroup"} }

// place makes the process yield to all jobs if it can. It is an error if the process is in a control
// group that keeps it from that, unless it is to stay in place.
func place(s system, inPlace bool) (Placement, error) {
	h := s.cpuHierarchy()
	contained := s.inContainer()
	ungrouped := !contained && h.isUngrouped()
	if ungrouped && !s.inAutogroup() || !contained && h.topIsIdle() {
		return Placement{}, nil
	}

	var err error
	switch {
	case contained:
		err = errors.New("it runs in a container")
	case inPlace:
		err = errors.New("it is to stay in place")
	default:
		var placement Placement
		placement, err = h.enterIdleGroup()
		if err == nil {
			return placement, nil
		}
	}

	if ungrouped || inPlace {
		return Placement{Blind: err.Error()}, nil
	}
	return Placement{}, fmt.Errorf("the beacon cannot yield to the jobs of other control groups, "+
		"so a busy node would look free: %w; run it as root on the node itself or by its systemd unit, "+
		"or give --in-place if all jobs share its group", err)
}

// leave goes back to the first group. Removing the beacon's own fails while another beacon is in it.
func (p Placement) leave() {
	if p.Group != "" {
		_ = join(p.origin)
		_ = os.Remove(p.Group)
	}
}

// inContainer reports whether the process has a namespace of its own for control groups, which hides
// the topmost ones.
func (s system) inContainer() bool {
	const initial = "cgroup:[4026531835]" // the kernel's PROC_CGROUP_INIT_INO
	namespace, err := os.Readlink(filepath.Join(s.proc, "self/ns/cgroup"))
	return err == nil && namespace != initial
}

func (s system) inAutogroup() bool {
	return readText(s.proc, "sys/kernel/sched_autogroup_enabled") == "1" && readText(s.proc, "self/autogroup") != ""
}

// hierarchy is the tree of control groups that shares out the CPUs.
type hierarchy struct {
	mount string
	own   string // the process's group, such as /system.slice/ssh.service
}

// cpuHierarchy reads lines such as "3:cpu,cpuacct:/a" of version 1, and "0::/a" of version 2.
func (s system) cpuHierarchy() hierarchy {
	h := hierarchy{mount: s.cgroups, own: "/"}
	for line := range strings.SplitSeq(readText(s.proc, "self/cgroup"), "\n") {
		_, rest, _ := strings.Cut(line, ":")
		controllers, path, found := strings.Cut(rest, ":")
		if slices.Contains(strings.Split(controllers, ","), "cpu") {
			return hierarchy{mount: filepath.Join(s.cgroups, controllers), own: path}
		}
		if found && controllers == "" {
			h.own = path
		}
	}
	return h
}

// isUngrouped is also true in any group of version 2, if the CPUs are not shared out by groups.
func (h hierarchy) isUngrouped() bool {
	enabled, err := os.ReadFile(filepath.Join(h.mount, "cgroup.subtree_control"))
	return h.own == "/" || err == nil && !slices.Contains(strings.Fields(string(enabled)), "cpu")
}

func (h hierarchy) topIsIdle() bool {
	top, _, _ := strings.Cut(strings.TrimPrefix(h.own, "/"), "/")
	return readText(h.mount, top, "cpu.idle") == "1"
}

// enterIdleGroup moves the process into a topmost group of its own. It changes no other group.
func (h hierarchy) enterIdleGroup() (Placement, error) {
	p := Placement{Group: filepath.Join(h.mount, ownGroup), origin: filepath.Join(h.mount, h.own)}
	if _, err := os.Stat(filepath.Join(p.origin, "cgroup.procs")); err != nil {
		return p, fmt.Errorf("its control group is not mounted at %s", p.origin)
	}
	if err := os.Mkdir(p.Group, 0o755); err != nil && !errors.Is(err, os.ErrExist) {
		return p, err
	}

	err := writeText(filepath.Join(p.Group, "cpu.idle"), "1")
	if errors.Is(err, os.ErrNotExist) {
		err = errors.New("a new group has no cpu.idle, which takes Linux 5.15 and the cpu controller")
	}
	if err == nil {
		err = join(p.Group)
	}
	if err != nil {
		_ = os.Remove(p.Group)
	}
	return p, err
}

func join(group string) error {
	return writeText(filepath.Join(group, "cgroup.procs"), strconv.Itoa(os.Getpid()))
}

// readText returns "" for a file that cannot be read.
func readText(elements ...string) string {
	text, _ := os.ReadFile(filepath.Join(elements...))
	return strings.TrimSpace(string(text))
}

// writeText writes to a file that the kernel has made.
func writeText(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
