package explain

import "errors"

// ErrNoneSelected is returned if the log has waits, but the selected jobs have none to explain.
var ErrNoneSelected = errors.New("no selected job has a recorded wait, a run time and a size; select other jobs")

// Note is one of the types in this file.
type Note interface{ note() }

// SizeFromPeak says that nothing states the machine's size, so the recorded peak stands in.
type SizeFromPeak struct{ Procs int }

// PeakAboveSize says that the log has clearly more processors in use than the machine is said to have.
type PeakAboveSize struct{ Peak, Procs int }

// OwnMachine says that the selected partitions or queues are taken as a machine of their own.
type OwnMachine struct{ Procs int }

// NoUsers says that the log names no users, so no limit, priority or chain was sought.
type NoUsers struct{}

// NoRequestedTimes says that run times stand in for the requested times of some jobs.
type NoRequestedTimes struct{}

// LeftOut counts the selected jobs that have no recorded wait, no run time above 0, or no size.
type LeftOut struct{ Jobs int }

func (SizeFromPeak) note()     {}
func (PeakAboveSize) note()    {}
func (OwnMachine) note()       {}
func (NoUsers) note()          {}
func (NoRequestedTimes) note() {}
func (LeftOut) note()          {}
