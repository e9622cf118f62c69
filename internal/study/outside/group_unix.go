//go:build unix

package outside

import (
	"context"
	"os/exec"
	"syscall"
)

func shellCommand(ctx context.Context, line string) *exec.Cmd {
	return exec.CommandContext(ctx, "/bin/sh", "-c", line)
}

// startGroup starts the command in a process group of its own, and returns what kills that group.
func startGroup(command *exec.Cmd) (killAll func(), err error) {
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	killAll = func() {
		_ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL) // it fails only if all are gone
	}
	return killAll, command.Start()
}
