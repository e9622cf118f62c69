// Package study holds what the experiments below it share. An experiment takes job
// tables and settings, and returns plain values: numbers, and warnings that are typed.
// It makes no sentence; internal/view does.
package study

// Progress is told of each long step of a study, such as "replaying", and of its units of
// work. A total of 0 means that their number is unknown. A nil Progress shows nothing.
type Progress func(activity string, total int64) Tracker

// Tracker follows one step. Add may be called from any goroutine, and Finish more than once.
type Tracker interface {
	Add(units int)
	Finish()
}

// Start begins a step.
func (p Progress) Start(activity string, total int64) Tracker {
	if p == nil {
		return silent{}
	}
	return p(activity, total)
}

type silent struct{}

func (silent) Add(int) {}
func (silent) Finish() {}
