package outside

import (
	"context"
	"errors"
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

func shellCommand(ctx context.Context, line string) *exec.Cmd {
	command := exec.CommandContext(ctx, "cmd.exe")
	// cmd.exe does not undo the quoting that exec gives to arguments.
	command.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /s /c "` + line + `"`}
	return command
}

// startGroup starts the command in a job object of its own, and returns what kills all in that.
func startGroup(command *exec.Cmd) (killAll func(), err error) {
	group, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	killAll = func() {
		_ = windows.TerminateJobObject(group, 1) // it fails only if all are gone
		_ = windows.CloseHandle(group)
	}
	if err := command.Start(); err != nil {
		killAll()
		return nil, err
	}

	var assignErr error
	err = command.Process.WithHandle(func(process uintptr) {
		assignErr = windows.AssignProcessToJobObject(group, windows.Handle(process))
	})
	if err := errors.Join(err, assignErr); err != nil {
		killAll()
		return nil, errors.Join(err, command.Process.Kill(), command.Wait())
	}
	return killAll, nil
}
